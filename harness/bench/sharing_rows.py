"""The rows about tests that share a GPU, a pool or several CI jobs."""

import functools
import json
import os
import re
import shlex
import shutil
import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gpu_rows import bare_cmake, gpu_cc, small_kernel
from host_rows import use_fake_gpus
from measure import Project, medians, report, report_figure

SLEEPERS = 64
SHARDS = 4
HOGS = 16

HOG = """
#include <cstdio>
#include <unistd.h>
__global__ void touch(char* memory) { *memory = 1; }
int main() {
  size_t free, total;
  char* memory;
  cudaError_t error = cudaMemGetInfo(&free, &total);
  if (!error) error = cudaMalloc(&memory, total / 10 * 3);
  if (!error) {
    touch<<<1, 1>>>(memory);
    error = cudaDeviceSynchronize();
  }
  if (error) puts(cudaGetErrorString(error));
  else sleep(1);
  return error != cudaSuccess;
}
"""


@dataclass(frozen=True)
class Tally:
    passed: int
    failed: int = 0

    def __str__(self) -> str:
        return f"{self.passed:,} passed, {self.failed:,} failed"


def write_suite(project: Project, source: str, commands: list[str]) -> None:
    """A test for each command, in a CMake project that builds the source as `program`."""
    lists = (
        "cmake_minimum_required(VERSION 3.25)\nproject(suite CUDA)\nenable_testing()\nadd_executable(program p.cu)\n"
    )
    lists += "".join(f"add_test(NAME t{n} COMMAND {command})\n" for n, command in enumerate(commands))
    project.write("ctest/p.cu", source)
    project.write("ctest/CMakeLists.txt", lists)
    project.write("cases/ctest.yaml", "program: {cmake: ../ctest}\n")


def our_tally(project: Project, *flags: str) -> Tally:
    """Counts the latest run's results. It reads them back so that the timed run prints what a user's does."""
    query = "SELECT status FROM results WHERE run = (SELECT run FROM runs ORDER BY sequence DESC LIMIT 1)"
    project.warpcheck("sql", query, "--json", *flags)
    statuses = Counter(json.loads(line)["status"] for line in project.output().splitlines())
    return Tally(statuses["pass"], statuses["fail"] + statuses["flaky"] + statuses["error"])


def bare_tally(output: str) -> Tally:
    """Reads what ctest or pytest has printed."""
    if ends := re.findall(r"^\d+% tests passed(?:, (\d+) tests failed)?", output, re.MULTILINE):
        return Tally(len(re.findall(r"Test +#\d+: .* Passed +[\d.]+ sec", output)), int(ends[-1] or 0))
    if ends := re.findall(r"^.*\d+ (?:passed|failed).* in [\d.]+s", output, re.MULTILINE):
        counts = Counter({word: int(count) for count, word in re.findall(r"(\d+) (x?passed|failed|error)", ends[-1])})
        return Tally(counts["passed"] + counts["xpassed"], counts["failed"] + counts["error"])
    raise SystemExit(f"The bare command ran no tests:\n{output[-2000:]}")


def green_run(project: Project, results: int, *words: str) -> float:
    seconds = project.warpcheck("run", *words)
    if (tally := our_tally(project)) != Tally(results):
        raise SystemExit(f"`run {shlex.join(words)}` has {tally}, but should have {Tally(results)}")
    return seconds


def write_sleepers(project: Project, gpus: int, seconds: list[float]) -> None:
    """Leaves the suite built, and with a history."""
    use_fake_gpus(project, gpus)
    write_suite(project, small_kernel(0) + "int main() {}\n", [f"sleep {each:.3f}" for each in seconds])
    green_run(project, len(seconds), "--spread")


def spread(project: Project, rounds: int) -> None:
    write_sleepers(project, 8, [0.5] * SLEEPERS)
    one, each, once = medians(
        rounds,
        lambda: green_run(project, SLEEPERS, "--device", "0"),
        lambda: green_run(project, 8 * SLEEPERS),
        lambda: green_run(project, SLEEPERS, "--spread"),
    )
    report(f"{SLEEPERS} tests of 0.5 s, on each of eight fake GPUs", each, "one GPU", one)
    report("Those tests with `--spread`", once, "one GPU", one)


def shards(project: Project, rounds: int) -> None:
    write_sleepers(project, 1, [0.05 + 2 * (n / SLEEPERS) ** 6 for n in range(SLEEPERS)])
    times = project.folder.with_suffix(".jsonl")  # A new file in the project would have it built again.
    project.warpcheck("export", "--run", "latest", "-o", str(times))
    passes = []

    def shard(number: int) -> float:
        seconds = project.warpcheck("run", "--shard", f"{number}/{SHARDS}", "--times", str(times))
        passes.append(our_tally(project).passed)
        return seconds

    each = medians(rounds, *(functools.partial(shard, n + 1) for n in range(SHARDS)))
    if sum(passes) != rounds * SLEEPERS:
        raise SystemExit(f"The shards passed {passes} tests, but each round should pass {SLEEPERS}")
    report(f"The slowest of {SHARDS} shards of {SLEEPERS} uneven tests", max(each), "the fastest", min(each))


def memory_hogs(project: Project) -> None:
    write_suite(project, HOG, ["program"] * HOGS)
    project.write("warpcheck.yaml", json.dumps({"toolkits": [shutil.which("nvcc")], "devices": [0]}))
    work = f"{HOGS} tests that each take 30% of the GPU's memory"
    _, serial = bare_cmake(project, gpu_cc(), "-j1")
    project.seconds("ctest", "--test-dir", "built", "-j16", may_fail=True)
    crowded = bare_tally(project.output())
    report_figure(f"{work}, under bare `ctest -j16`", f"{'Red' if crowded.failed else 'Green'}: {crowded}")

    # The first timed run finds the project built, but has no history to learn from.
    green_run(project, 1, "--", "-R", "^t0$")
    for file in project.folder.glob("warpcheck.db*"):
        file.unlink()
    for nth in ("first", "second", "third"):
        ours = green_run(project, HOGS, "--parallel", "auto")
        report(f"Those tests, green under `--parallel auto`: the {nth} run", ours, "`ctest -j1`", serial)


def own_project(scratch: Project, folder: Path, bare_command: str, rounds: int) -> None:
    """The user's project keeps its cache, and so its build, but gets a new history."""
    scratch.environment = dict(os.environ)
    words = shlex.split(bare_command)
    is_ctest = Path(words[0]).name == "ctest"
    settings = ["-j1", "-j4", "-j8", "-j16"] if is_ctest else ["-n0", "-n4", "-n8", "-n16"]
    names = {setting: f"`{'ctest' if is_ctest else 'pytest'} {setting}`" for setting in settings}
    database = ["--db", str(scratch.folder / "history.db")]
    tallies: dict[str, Tally] = {}

    def bare(setting: str) -> float:
        seconds = scratch.seconds("env", "-C", folder, *words, setting, may_fail=True)
        tallies[setting] = bare_tally(scratch.output())
        report_figure(f"{folder.name}: {names[setting]}, {tallies[setting]}", f"{seconds:.3f} s")
        return seconds

    def ours(which: str) -> float:
        run = ["run", "--parallel", "auto", "--device", "0", *database]
        seconds = scratch.seconds("env", "-C", folder, scratch.build / "warpcheck", *run, may_fail=True)
        output, tally = scratch.output(), our_tally(scratch, *database)
        report_figure(f"{folder.name}: `--parallel auto`, {which}, {tally}", f"{seconds:.3f} s")
        if tally != tallies[settings[0]]:
            raise SystemExit(f"{output[-2000:]}\nwarpcheck has {tally}, but the serial run {tallies[settings[0]]}")
        return seconds

    first = {setting: bare(setting) for setting in settings}
    ours("first run")
    our_times = [ours("a later run")]
    # A setting under which crowding fails a test is no rival, however quick.
    sound = [setting for setting in settings if tallies[setting] == tallies[settings[0]]]
    times = {setting: [first[setting]] for setting in sorted(sound, key=first.__getitem__)[:2]}
    for _ in range(rounds - 1):
        for setting in times:
            times[setting].append(bare(setting))
        our_times.append(ours("a later run"))
    baseline, best = min((statistics.median(each), setting) for setting, each in times.items())
    report(f"{folder.name}, {tallies[settings[0]]}", statistics.median(our_times), names[best], baseline)
