"""Timing whole processes, and the projects that they run in."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Words = Sequence[str | Path]
COMPILERS = {"nvcc", "cc1plus"}


@dataclass
class Project:
    """A folder with its own cache and database."""

    folder: Path
    build: Path
    environment: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.folder.mkdir(parents=True)
        self.environment = {**os.environ, "WARPCHECK_CACHE": str(self.folder / "cache")}

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def start(self, words: Words) -> "subprocess.Popen[bytes]":
        with (self.folder / ".output").open("w") as output:
            return subprocess.Popen(words, cwd=self.folder, env=self.environment, stdout=output, stderr=output)

    def require_success(self, process: "subprocess.Popen[bytes]") -> None:
        if process.wait() != 0:
            raise SystemExit(f"{process.args!r} failed:\n{self.output()[-2000:]}")

    def output(self) -> str:
        return (self.folder / ".output").read_text()

    def seconds(self, *words: str | Path, may_fail: bool = False) -> float:
        start = time.perf_counter()
        process = self.start(words)
        if process.wait() != 0 and not may_fail:
            self.require_success(process)
        return time.perf_counter() - start

    def warpcheck(self, *words: str) -> float:
        return self.seconds(self.build / "warpcheck", *words)

    def peak_megabytes(self, *words: str) -> tuple[float, float]:
        """Runs warpcheck: the parent's peak, and the sampled peak of all its processes together."""
        process = self.start([self.build / "warpcheck", *words])
        parent = together = 0
        while process.poll() is None:
            parent = max(parent, kilobytes(process.pid, "VmHWM"))
            together = max(together, sum(kilobytes(pid, "RssAnon") for pid in family(process.pid)))
            time.sleep(0.02)
        self.require_success(process)
        return parent / 1000, together / 1000

    def core_use_while_compiling(self, *words: str) -> tuple[float, float]:
        """Runs warpcheck: the share of the cores that it used until its last compiler ended, and the time till then."""
        start = time.perf_counter()
        process = self.start([self.build / "warpcheck", *words])
        used = elapsed = 0.0
        while process.poll() is None:
            members = family(process.pid)
            if any(name in COMPILERS for name, _ in members.values()):
                used, elapsed = sum(seconds for _, seconds in members.values()), time.perf_counter() - start
            time.sleep(0.25)
        self.require_success(process)
        return used / elapsed / len(os.sched_getaffinity(0)), elapsed


def proc_text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:  # The process has ended.
        return ""


def kilobytes(pid: int, name: str) -> int:
    lines = proc_text(Path(f"/proc/{pid}/status")).splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(name + ":"))


def family(root: int) -> dict[int, tuple[str, float]]:
    """The process and all below it, each with its name and the CPU seconds of itself and its ended children."""
    stats = {int(p): proc_text(Path(f"/proc/{p}/stat")).rpartition(")") for p in os.listdir("/proc") if p.isdigit()}
    parents = {pid: int(rest.split()[1]) for pid, (_, _, rest) in stats.items() if rest}
    members = [root] if root in parents else []
    for member in members:
        members.extend(pid for pid, parent in parents.items() if parent == member)
    tick = 1 / os.sysconf("SC_CLK_TCK")
    return {p: (stats[p][0].partition("(")[2], tick * sum(map(int, stats[p][2].split()[11:15]))) for p in members}


def medians(rounds: int, *contenders: Callable[[], float]) -> list[float]:
    """The contenders take turns, so that a drifting machine favours none."""
    times = [[contender() for contender in contenders] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def report(work: str, ours: float, baseline_name: str, baseline: float) -> None:
    ratio = f"{ours / baseline:.2f}× its time" if ours > baseline / 1.5 else f"{baseline / ours:.1f}× faster"
    print(f"| {work} | {ours:.3f} s | {baseline_name} | {baseline:.3f} s | {ratio} |", flush=True)


def report_figure(work: str, figure: str) -> None:
    print(f"| {work} | {figure} | | | |", flush=True)
