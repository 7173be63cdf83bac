"""The rows that need no GPU. The tests' fake driver stands in for the pool."""

import json
import os
import shutil
from pathlib import Path

from gpu_rows import bare_nvcc, configure, write_small_case
from measure import Project, medians, report, report_figure

KERNELS = Path(__file__).parents[1] / "tests/kit/kernels.cu"


def use_fake_gpus(project: Project, gpus: int) -> None:
    project.write("warpcheck.yaml", json.dumps({"toolkits": [shutil.which("nvcc")], "devices": "gpu"}))
    project.write("cases/kernels.cu", KERNELS.read_text())
    state = project.folder.with_suffix(".state")  # Inside a CMake project, each change would have it built again.
    state.mkdir()
    project.environment |= {
        "LD_LIBRARY_PATH": str(project.build / "fake_driver"),
        "FAKE_GPUS": " ".join(["9.0"] * gpus),
        "FAKE_DRIVER": "999.0",
        "FAKE_STATE": str(state),
    }


def write_copies(project: Project, name: str, kernel: str, instances: int, count: int = 8) -> None:
    project.write(
        f"cases/{name}.yaml",
        f"params:\n  n: {list(range(instances))}\nseed: $n\nfiles: [kernels.cu]\n"
        f"buffers:\n  in: {{type: int, count: {count}, random: bits}}\n  out: {{type: int, count: {count}}}\n"
        f"launch: {{kernel: {kernel}, threads: {count}, block: 8, args: [out, in]}}\n"
        "expect:\n  out: {expr: 'in[i]'}\n",
    )


def bundle(project: Project, count: int) -> None:
    configure(project)
    for n in range(count):
        write_small_case(project, n)
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    ours = project.seconds(
        "taskset",
        "-c",
        cores,
        project.build / "warpcheck",
        "build",
        "--toolkit",
        "t0",
        "--arch",
        "sm_90",
        "--bundle",
        "bundle",
    )
    report(
        f"`build --bundle` of {count} cases on two cores",
        ours,
        "bare parallel nvcc",
        bare_nvcc(project, count, "90", cores),
    )


def pool(project: Project) -> None:
    use_fake_gpus(project, 8)
    write_copies(project, "slow", "slow", 200)
    project.warpcheck("run")
    eight, one = medians(3, lambda: project.warpcheck("run"), lambda: project.warpcheck("run", "--device", "0"))
    report("1,600 kernels of 5 ms on eight fake GPUs", eight, "one GPU, scaled from 200", 8 * one)


def many_results(project: Project) -> None:
    use_fake_gpus(project, 8)
    for n in range(10):
        write_copies(project, f"copies-{n}", "copy", 1250)
    parent, _ = project.peak_megabytes("run")
    few, many = medians(5, lambda: project.warpcheck("run", "copies-0"), lambda: project.warpcheck("run"))
    report("100,000 results on eight fake GPUs", many, "10,000 results", few)
    report_figure("The parent's peak memory in that run", f"{parent:.0f} MB")


def large_cases(project: Project) -> None:
    use_fake_gpus(project, 1)
    for instances in (4, 24):
        write_copies(project, f"large-{instances}", "copy", instances, 1 << 24)
        shutil.rmtree(project.folder / "cache", ignore_errors=True)
        _, together = project.peak_megabytes("run", f"large-{instances}")
        report_figure(f"Peak memory of all processes, {instances} cases of 128 MiB", f"{together:.0f} MB")


def many_names(project: Project) -> None:
    for n in range(10_000):
        project.write(f"cases/case-{n}.yaml", "source: '__global__ void k() {}'\n")

    def choose(count: int) -> float:
        return project.warpcheck("list", *(f"case-{n}" for n in range(count)))

    many, few = medians(5, lambda: choose(10_000), lambda: choose(1000))
    report("Choosing 10,000 cases by name", many, "1,000 of them", few)
