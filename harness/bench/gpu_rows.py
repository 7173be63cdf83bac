"""The rows that need a real GPU and nvcc."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from measure import Project, medians, report, report_figure

PEER = Path(__file__).with_name("cupy_peer.py")
TOOLKITS = 10
SINF_COUNT = 1 << 26

HOST_MAIN = """
int main() {
  const double in[6] = {1, 2, 3, 4, 5, 6};
  double got[6], *out;
  cudaMalloc(&out, sizeof got);
  cudaMemcpyToSymbol(table, in, sizeof in);
  add<<<1, 6>>>(out);
  if (cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (int i = 0; i < 6; ++i) if (got[i] != in[i] + ADDEND) return 1;
}
"""


def small_kernel(n: int) -> str:
    body = f"out[threadIdx.x] = table[threadIdx.x] + {n};"
    return f"__constant__ double table[6];\n__global__ void add(double* out) {{ {body} }}\n"


def write_small_case(project: Project, n: int, comment: str = "") -> None:
    source = small_kernel(n) + comment
    project.write(f"bare/{n}.cu", source)
    rest = (
        "symbols:\n  table: {type: double, values: [1, 2, 3, 4, 5, 6]}\n"
        "buffers:\n  out: {type: double, count: 6}\n"
        "launch: {kernel: add, block: 6, args: [out]}\n"
        f'expect:\n  out: {{expr: "table[i] + {n}"}}\n'
    )
    project.write(f"cases/{n}.yaml", f"files: [../bare/{n}.cu]\n{rest}")
    project.write(f"inline/{n}.yaml", f"source: |\n{textwrap.indent(source, '  ')}\n{rest}")


def configure(project: Project) -> None:
    """Ten toolkits of one nvcc, told apart by a flag, so that each has builds of its own."""
    toolkits = [
        {"name": f"t{n}", "path": shutil.which("nvcc"), "flags": [f"-DTOOLKIT_NUMBER={n}"]} for n in range(TOOLKITS)
    ]
    project.write("warpcheck.yaml", json.dumps({"toolkits": toolkits, "devices": [0]}))


def gpu_cc() -> str:
    query = ["nvidia-smi", "--id=0", "--query-gpu=compute_cap", "--format=csv,noheader"]
    return subprocess.check_output(query, text=True).strip().replace(".", "")


def bare_nvcc(project: Project, count: int, cc: str, cores: str = "") -> float:
    pin = ["taskset", "-c", cores] if cores else []
    jobs = len(cores.split(",")) if cores else len(os.sched_getaffinity(0))
    nvcc = f"nvcc -cubin -gencode arch=compute_{cc},code=sm_{cc} bare/N.cu -o bare/N.cubin"
    command = f"seq 0 {count - 1} | xargs -P {jobs} -I N {nvcc}"
    return project.seconds(*pin, "sh", "-c", command)


def small_cases(project: Project, count: int, rounds: int) -> None:
    configure(project)
    for n in range(count):
        write_small_case(project, n)
    cc = gpu_cc()

    def run_all(folder: str = "cases") -> float:
        return project.warpcheck("run", folder, "--toolkit", "t0")

    def bare(cases: int) -> float:
        return project.seconds(project.build / "bare_driver", "bare", str(cases))

    # Too slow for a median, so the baseline runs on either side.
    before, ours, after = bare_nvcc(project, count, cc), run_all(), bare_nvcc(project, count, cc)
    report(f"{count:,} cases from nothing", ours, "bare parallel nvcc", (before + after) / 2)
    run_all("inline")
    ours, inline, floor = medians(rounds, run_all, lambda: run_all("inline"), lambda: bare(count))
    report(f"{count:,} cases, cached", ours, "bare driver loop", floor)
    report(f"{count:,} cases with inline `source`, cached", inline, "bare driver loop", floor)
    (peer,) = medians(3, lambda: project.seconds(sys.executable, PEER, "small", "bare", str(count)))
    report(f"{count:,} cases, cached", ours, "CuPy and NumPy", peer)
    write_cmake_project(project, count // 10)
    _, testing = bare_cmake(project, cc, "-j8")
    report(f"{count:,} cases, cached", ours, "`ctest -j8`, scaled from a tenth as many", 10 * testing)

    project.warpcheck("run", "0")
    ours, floor = medians(rounds, lambda: project.warpcheck("run", "0"), lambda: bare(1))
    report(f"One cached case among {count:,}, on {TOOLKITS} toolkits", ours, "bare process", floor)

    edits = itertools.count()

    def after_edit() -> float:
        write_small_case(project, 0, f"// edit {next(edits)}")
        return project.warpcheck("run", "0", "--toolkit", "t0")

    ours, floor = medians(rounds, after_edit, lambda: bare_nvcc(project, 1, cc) + bare(1))
    report("One case after an edit", ours, "nvcc, then the bare process", floor)


def write_cmake_project(project: Project, count: int) -> None:
    lists = "cmake_minimum_required(VERSION 3.25)\nproject(peer CUDA)\nenable_testing()\n"
    for n in range(count):
        project.write(f"ctest/{n}.cu", small_kernel(n) + HOST_MAIN.replace("ADDEND", str(n)))
        lists += f"add_executable(t{n} {n}.cu)\nadd_test(t{n} t{n})\n"
    project.write("ctest/CMakeLists.txt", lists)


def bare_cmake(project: Project, cc: str, *ctest_flags: str) -> tuple[float, float]:
    """The times to build and to test that project. It is configured only if it has no build folder yet."""
    building = 0.0
    if not (project.folder / "built").exists():
        building = project.seconds("cmake", "-S", "ctest", "-B", "built", f"-DCMAKE_CUDA_ARCHITECTURES={cc}-real")
    building += project.seconds("cmake", "--build", "built", "-j", str(len(os.sched_getaffinity(0))))
    return building, project.seconds("ctest", "--test-dir", "built", *ctest_flags)


def large_case(project: Project, rounds: int) -> None:
    configure(project)
    seeds = itertools.count()

    def write(count: int, nudge: str = "0") -> None:
        project.write(
            f"cases/sinf-{count}.yaml",
            f"seed: {next(seeds)}\n"
            "source: |\n  __global__ void apply(const float* x, float* y) {\n"
            "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
            f"    y[i] = __int_as_float(__float_as_int(sinf(x[i])) + ({nudge}));\n  }}\n"
            f"buffers:\n  x: {{type: float, count: {count}, random: [-100, 100]}}\n"
            f"  y: {{type: float, count: {count}}}\n"
            f"launch: {{kernel: apply, threads: {count}, block: 256, args: [x, y]}}\n"
            'expect:\n  y: {expr: "sin((double)x[i])", ulp: 3}\n',
        )

    def with_new_inputs(count: int) -> float:
        write(count)
        return project.warpcheck("run", f"sinf-{count}", "--toolkit", "t0")

    write(256)
    project.warpcheck("run")
    # The same case on 256 values is the start-up.
    large, tiny = medians(rounds, lambda: with_new_inputs(SINF_COUNT), lambda: with_new_inputs(256))
    project.seconds(sys.executable, PEER, "sinf", str(SINF_COUNT))
    report(
        "`sinf` on 2^26 floats, with inputs and reference",
        large - tiny,
        "CuPy and NumPy",
        float(project.output().split()[-1]),
    )

    name = f"sinf-{SINF_COUNT}"
    for kind, nudge in (("the same", "0"), ("another", f"i % {TOOLKITS} == TOOLKIT_NUMBER")):
        write(SINF_COUNT, nudge)
        project.warpcheck("run", name)
        every, one = medians(
            rounds, lambda: project.warpcheck("run", name), lambda: project.warpcheck("run", name, "--toolkit", "t0")
        )
        report_figure(
            f"Each further toolkit on that case, with {kind} output",
            f"{4 * SINF_COUNT * (TOOLKITS - 1) / (every - one) / 1e9:.1f} GB/s of output",
        )
