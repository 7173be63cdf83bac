#!/usr/bin/env python3
"""Measures warpcheck beside its baselines, as whole processes, and prints a Markdown table."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import gpu_rows
import host_rows
import planted_faults
import program_rows
import sharing_rows
import suite_rows
from measure import Project


def main() -> None:
    groups: dict[str, Callable[[Project], None]] = {
        "small": lambda project: gpu_rows.small_cases(project, options.cases, options.rounds),
        "large": lambda project: gpu_rows.large_case(project, options.rounds),
        "jit": suite_rows.through_the_jit,
        "cores": suite_rows.busy_cores,
        "kernels": suite_rows.many_kernels,
        "hunt": suite_rows.hunt,
        "faults": planted_faults.planted_faults,
        "cmake": lambda project: program_rows.cmake_project(project, options.rounds),
        "pytest": lambda project: program_rows.pytest_suite(project, options.rounds),
        "hogs": sharing_rows.memory_hogs,
        "project": lambda scratch: sharing_rows.own_project(
            scratch, options.project.resolve(), options.bare, options.rounds
        ),
        "names": host_rows.many_names,
        "bundle": lambda project: host_rows.bundle(project, options.cases // 10),
        "pool": host_rows.pool,
        "spread": lambda project: sharing_rows.spread(project, min(options.rounds, 3)),
        "shards": lambda project: sharing_rows.shards(project, min(options.rounds, 3)),
        "results": host_rows.many_results,
        "memory": host_rows.large_cases,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(groups)} (default: all); the first eleven need a GPU")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=7, help="runs behind each median")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it for profiling")
    parser.add_argument("--project", type=Path, help="for the group project: a folder whose config has one toolkit")
    parser.add_argument("--bare", help="its tests' command in that folder: 'ctest --test-dir BUILD' or 'pytest ARGS'")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(groups):
        parser.error(f"there is no group {', '.join(unknown)}")
    if not (options.project and options.bare):
        if options.project or options.bare or "project" in options.groups:
            parser.error("the group project needs both --project and --bare")
        del groups["project"]

    print("| Work | warpcheck | Baseline | Its time | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.groups or groups:
            groups[name](Project(Path(options.keep or scratch).resolve() / name, options.build.resolve()))


if __name__ == "__main__":
    main()
