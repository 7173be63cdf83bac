"""The rows about large suites from nothing, where most of the time is compiling. They need a real GPU and nvcc."""

import json
import os
import shutil
from pathlib import Path

from gpu_rows import bare_nvcc, configure, gpu_cc
from measure import Project, report, report_figure

SUITE = Path(__file__).resolve().parents[2] / "cases"
FILES = 150
KERNELS_A_FILE = 100
HUNT_BATCH = 200
HUNT_SECONDS = 300
BARE_BATCHES = 128

# What the host compiler needs to take the kernels, for the baseline.
HOST_PRELUDE = "#include <cmath>\n#define __global__\nstruct Index { unsigned x; };\nextern Index threadIdx;\n"


def use_shipped_suite(project: Project) -> None:
    configure(project)
    config = json.loads((project.folder / "warpcheck.yaml").read_text())
    project.write("warpcheck.yaml", json.dumps(config | {"cases": str(SUITE)}))


def through_the_jit(project: Project) -> None:
    use_shipped_suite(project)

    def from_nothing(target: str) -> float:
        shutil.rmtree(project.folder / "cache", ignore_errors=True)
        return project.warpcheck("run", "--toolkit", "t0", "--arch", target)

    native = f"sm_{gpu_cc()}"
    report("The shipped suite for `compute_80`, from nothing", from_nothing("compute_80"), native, from_nothing(native))


def busy_cores(project: Project) -> None:
    use_shipped_suite(project)
    share, seconds = project.core_use_while_compiling("run", *(f"--toolkit=t{n}" for n in range(3)))
    report_figure("The shipped suite with three toolkits, from nothing", f"cores {share:.0%} busy for {seconds:.0f} s")


def many_kernels(project: Project) -> None:
    configure(project)
    project.write("bare/prelude.hpp", HOST_PRELUDE)
    for file in range(FILES):
        project.write(
            f"bare/{file}.cu",
            "".join(
                f"__global__ void k{n}(const unsigned* x, unsigned* y) {{\n"
                f"  y[threadIdx.x] = (x[threadIdx.x] ^ {file}) * {2 * n + 3} + (x[threadIdx.x] >> {n % 31});\n}}\n"
                for n in range(KERNELS_A_FILE)
            ),
        )
        project.write(
            f"cases/{file}.yaml",
            f"files: [../bare/{file}.cu]\nparams:\n  n: {list(range(KERNELS_A_FILE))}\n"
            "buffers:\n  x: {type: unsigned, count: 64, random: bits}\n  y: {type: unsigned, count: 64}\n"
            "launch: {kernel: k$n, block: 64, args: [x, y]}\n",
        )
    host = "g++ -x c++ -std=c++17 -O2 -shared -fPIC -include bare/prelude.hpp bare/N.cu -o bare/N.so"
    each_file = f"seq 0 {FILES - 1} | xargs -P {len(os.sched_getaffinity(0))} -I N"
    report(
        f"{FILES} files of {KERNELS_A_FILE} kernels, checked by their CPU run, from nothing",
        project.warpcheck("run", "--toolkit", "t0"),
        "bare parallel nvcc and g++",
        bare_nvcc(project, FILES, gpu_cc()) + project.seconds("sh", "-c", f"{each_file} {host}"),
    )


def hunt(project: Project) -> None:
    # This nvcc keeps each full batch that it can compile, so that the baseline takes the very same kernels.
    project.write(
        "keeper/bin/nvcc",
        f'#!/bin/sh\n{shutil.which("nvcc")} "$@" || exit\n'
        f'for word; do case $word in */kernels.cu) [ "$(grep -c __global__ "$word")" != {HUNT_BATCH} ] ||\n'
        f'  cp "$word" "{project.folder}/kept/$(md5sum <"$word" | cut -c-32)" ;; esac; done\n',
    )
    (project.folder / "keeper/bin/nvcc").chmod(0o755)
    (project.folder / "kept").mkdir()
    project.write("warpcheck.yaml", json.dumps({"toolkits": ["./keeper"]}))
    command = f'"$0" hunt --only scalar --seed 1 --for {HUNT_SECONDS}s || [ $? = 1 ]'
    ours = project.seconds("sh", "-c", command, project.build / "warpcheck")
    (project.folder / "bare").mkdir()
    batches = list((project.folder / "kept").iterdir())
    sample = batches[:BARE_BATCHES]
    for n, batch in enumerate(sample):
        batch.rename(project.folder / f"bare/{n}.cu")
    report(
        f"Hunting in {len(batches) * HUNT_BATCH:,} kernels, with shrinking",
        ours,
        f"bare parallel nvcc, scaled from {len(sample) * HUNT_BATCH:,}",
        bare_nvcc(project, len(sample), gpu_cc()) * len(batches) / len(sample),
    )
