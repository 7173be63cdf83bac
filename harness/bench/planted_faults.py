"""Plants faults in the shipped kernels, and holds a plain run against compute-sanitizer. It needs a real GPU."""

import json
import random
import re
import shutil
import statistics
import subprocess
import time
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Project, report, report_figure
from suite_rows import SUITE

Results = dict[str, dict[str, Any]]

FAULTS_A_KIND = 85
TRIES_A_KIND = 120
SHARDS = 8
TIMED_SAMPLE = 12
TOOLS = ("initcheck", "memcheck")

TERM = r"[A-Za-z_][\w.]*"
ELEMENT = rf"{TERM}(?:\[[^][]*\])+"
# Each kind of fault is a list of patterns with their replacements.
KINDS = {
    "bound dropped": [
        (rf"(?<=[ (]){TERM} (?:< {TERM}|< \d+|>= 0)(?=\)| \?| &&)", "true"),
        (rf"(?<=\(){TERM} >= [\w.]+(?=\) return)", "false"),
    ],
    "off by one": [
        (rf"(?<=[ (])({TERM}) < (?=[\w.]+(?:[;)]| \?| &&))", r"\1 <= "),
        (r"(?<=\w)\[([^][]*[a-z][^][]*)\]", r"[\1 + 1]"),
        (r"(?<=\w)\[([^][]*[a-z][^][]*)\]", r"[int(\1) - 1]"),
    ],
    "wrong pitch": [(r"(?<=[ (\[])([\w.]+) \* ([\w.]+)(?= \+|\]|;)", r"\1 * (\2 + 1)")],
    "store dropped": [(rf"{ELEMENT} = [^;]*;", ";")],
    "initialisation dropped": [
        (r"(\b(?:float|double|int|unsigned) \w+(?:\[\d+\])?) = (?:0|\{\}|-INFINITY)(?=[;,])", r"\1"),
        (rf"({ELEMENT}) = ", r"\1 += "),
    ],
}


@dataclass
class Fault:
    kind: str
    instance: str  # the shipped one
    file: Path
    text: str
    change: str
    name: str = ""  # of the faulty instance


def run(project: Project, *words: str, **variables: str) -> Results:
    command = [str(project.build / "warpcheck"), *words, "--json"]
    done = subprocess.run(
        command, cwd=project.folder, env=project.environment | variables, capture_output=True, text=True
    )
    if not done.stdout:
        raise SystemExit(f"warpcheck {words[0]} gave no result:\n{done.stderr[-2000:]}")
    return {result["case_name"]: result for result in map(json.loads, done.stdout.splitlines())}


def device_code(case: Path) -> Iterator[tuple[Path, range]]:
    """The files that hold the case's kernels, each with the stretch of it that is CUDA."""
    text = case.read_text()
    if inline := re.search(r"^source: \|\n((?:  .*\n|\n)+)", text, re.MULTILINE):
        yield case, range(*inline.span(1))
    for listed in re.findall(r"^files: \[(.*)\]", text, re.MULTILINE):
        for name in re.findall(r"[\w-]+\.cu\b", listed):
            yield case.with_name(name), range(len(case.with_name(name).read_text()))


def possible_faults(kind: str, case: Path) -> Iterator[tuple[Path, str, str]]:
    for file, code in device_code(case):
        text = file.read_text()
        for pattern, replacement in KINDS[kind]:
            for found in re.compile(pattern).finditer(text, code.start, code.stop):
                wrong = found.expand(replacement)
                yield file, text[: found.start()] + wrong + text[found.end() :], f"`{found[0]}` became `{wrong}`"


def draw_faults(sound: Iterable[str]) -> list[Fault]:
    """Draws a case first and a place in it second, so that no long file has most of the faults."""
    chance = random.Random(1)
    instances: dict[Path, list[str]] = {}
    for name in sorted(sound):
        instances.setdefault(SUITE / f"{name.partition('[')[0]}.yaml", []).append(name)
    faults: list[Fault] = []
    for kind in KINDS:
        places = {case: list(possible_faults(kind, case)) for case in instances}
        drawn: dict[str, Fault] = {}
        while len(drawn) < TRIES_A_KIND and any(places.values()):
            case = chance.choice([case for case, left in places.items() if left])
            fault = Fault(kind, chance.choice(instances[case]), *places[case].pop(chance.randrange(len(places[case]))))
            drawn[fault.text] = fault
        faults.extend(drawn.values())
    return faults


def plant(project: Project, number: int, fault: Fault) -> None:
    case = SUITE / f"{fault.instance.partition('[')[0]}.yaml"
    folder = project.folder / "cases" / str(number)
    shutil.copytree(case.parent, folder, ignore=lambda _, names: [n for n in names if not n.endswith((".cu", ".hpp"))])
    shutil.copy(case, folder)
    (folder / fault.file.name).write_text(fault.text)
    (folder / case.name).write_text((folder / case.name).read_text().replace("timed: true\n", ""))
    fault.name = f"{number}/{fault.instance.removeprefix(str(case.parent.relative_to(SUITE)) + '/')}"


def plant_faults(project: Project) -> list[Fault]:
    """Keeps the faults that compile and change the machine code of a kernel that passed."""
    config = {"toolkits": [shutil.which("nvcc")], "devices": [0], "timeout": 5}
    project.write("warpcheck.yaml", json.dumps(config))
    causes = ["mismatch", "unwritten", "overrun", "cuda_error", "timeout", "resources", "sanitizer"]
    known = [{"cause": causes, "why": "It needs no confirming."}]
    project.write("once.yaml", json.dumps(config | {"timeout": 2, "known": known}))
    cases = [str(case) for case in SUITE.rglob("*.yaml") if re.search(r"^launch:", case.read_text(), re.MULTILINE)]
    shipped = run(project, "run", *(case for case in cases if "expect_error" not in Path(case).read_text()))
    drawn = draw_faults(name for name, result in shipped.items() if result["status"] == "pass" and result["code_hash"])
    for number, fault in enumerate(drawn):
        plant(project, number, fault)
    built = run(project, "build", *(fault.name for fault in drawn))
    changed = [f for f in drawn if built[f.name]["code_hash"] not in (None, shipped[f.instance]["code_hash"])]
    return [fault for kind in KINDS for fault in [f for f in changed if f.kind == kind][:FAULTS_A_KIND]]


def sanitized(project: Project, names: list[str]) -> dict[str, Results]:
    """Each tool's results. The tools share the threads, so that none waits for the other's slowest case."""

    def run_shard(tool: str, first: int) -> Results:
        return run(project, "run", "--config", "once.yaml", "--sanitize", tool, *names[first::SHARDS])

    with ThreadPoolExecutor(SHARDS) as pool:
        shards = {tool: [pool.submit(run_shard, tool, first) for first in range(SHARDS)] for tool in TOOLS}
    return {tool: dict(ChainMap(*(shard.result() for shard in shards[tool]))) for tool in TOOLS}


def report_times(project: Project, names: list[str], ours: float) -> None:
    """The sanitizer is too slow to take every fault in turn, so its time is scaled from a sample."""
    project.write(
        "timed-sanitizer", '#!/bin/bash\nTIMEFORMAT=%R\n{ time compute-sanitizer "$@" 2>&9; } 9>&2 2>>"$0.log"\n'
    )
    wrapper = project.folder / "timed-sanitizer"
    wrapper.chmod(0o755)
    sample = random.Random(2).sample(names, TIMED_SAMPLE)
    start = time.perf_counter()
    for tool in TOOLS:
        run(project, "run", "--config", "once.yaml", "--sanitize", tool, *sample, WARPCHECK_SANITIZER=str(wrapper))
    whole = time.perf_counter() - start
    process = statistics.median(map(float, wrapper.with_suffix(".log").read_text().split()))
    work = f"A plain run of the {len(names)} faults"
    report(work, ours, f"`--sanitize` with each tool, scaled from {len(sample)}", whole * len(names) / len(sample))
    report(work, ours, "one bare process of each tool for each", process * len(TOOLS) * len(names))


def planted_faults(project: Project) -> None:
    faults = plant_faults(project)
    names = [fault.name for fault in faults]
    by_tool = sanitized(project, names)
    start = time.perf_counter()
    plain = run(project, "run", *names)
    seconds = time.perf_counter() - start
    reported = [f for f in faults if any(results[f.name]["cause"] == "sanitizer" for results in by_tool.values())]

    def outcomes(some: Iterable[Fault]) -> str:
        counts = Counter(plain[fault.name]["status"] for fault in some)
        return f"{counts.total()}: " + ", ".join(f"{count} `{status}`" for status, count in counts.most_common())

    report_figure("Planted faults, in a plain run", outcomes(faults))
    for tool, results in by_tool.items():
        found = [fault for fault in faults if results[fault.name]["cause"] == "sanitizer"]
        unchecked = [fault for fault in faults if results[fault.name]["cause"] in ("host", "reference", "timeout")]
        report_figure(f"Those that {tool} reports", outcomes(found))
        report_figure(f"Those that {tool} did not get to check", outcomes(unchecked))
    report_figure("Those that either reports", outcomes(reported))
    for kind in KINDS:
        planted = sum(fault.kind == kind for fault in faults)
        report_figure(f"Of those, {kind} ({planted} planted)", outcomes(f for f in reported if f.kind == kind))
    for fault in reported:
        if plain[fault.name]["status"] == "pass":
            report_figure(f"Missed in {fault.instance}", fault.change)
    report_times(project, names, seconds)
