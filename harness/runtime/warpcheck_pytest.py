"""Tells warpcheck what each test does, and runs only the tests that warpcheck wants.

Each process that runs tests writes its own events, as lines of JSON, to a named pipe. suites/pytest.cpp reads them.
The plugin works from pytest 6.2 and Python 3.8 on.
"""

from __future__ import annotations

import ctypes
import fcntl
import functools
import json
import os
import re
import sys
import time
from collections.abc import Generator
from itertools import islice
from typing import Any

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address
from warpcheck_packages import PackageWatcher

with open(os.environ["WARPCHECK_PYTEST_ORDERS"], encoding="utf-8") as file:
    ORDERS = json.load(file)

# The workers of xdist run side by side, so each needs a log of its own before anything starts the driver.
LOG = ORDERS["log"] + (f".{os.getpid()}" if "PYTEST_XDIST_WORKER" in os.environ else "")
os.environ["CUDA_LOG_FILE"] = LOG
open(LOG, "a").close()

PACKAGES = PackageWatcher(ORDERS["packages"], ORDERS["own_folders"])
PACKAGES.start()


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None]:
    option, workers = config.option, ORDERS["workers"]
    if workers and hasattr(option, "numprocesses") and "PYTEST_XDIST_WORKER" not in os.environ:
        option.numprocesses = workers if workers > 1 else 0
        # A project that has chosen how its tests are dealt keeps their order.
        os.environ["WARPCHECK_PYTEST_MAY_REORDER"] = "1" if option.dist in ("no", "load") else ""
    yield


def pytest_configure(config: pytest.Config) -> None:
    # One failure must not cost the other tests their results.
    config.option.continue_on_collection_errors = True
    config.option.maxfail = 0
    config.pluginmanager.register(Witness(config))


@functools.lru_cache(maxsize=None)  # noqa: UP033 - Python 3.8 lacks functools.cache.
def watcher() -> ctypes.CDLL:
    return ctypes.CDLL(ORDERS["watcher"], os.RTLD_NOLOAD)


def wait_for_kernels() -> int:
    try:
        return int(watcher().warpcheck_settle())
    except OSError:  # Nothing has started the driver.
        return 0


def leave_memory_pools() -> None:
    """Gives each CuPy array an allocation of its own, whose bounds the sanitizer knows."""
    cuda = sys.modules.get("cupy.cuda")
    if ORDERS["avoids_pools"] and cuda:
        cuda.set_allocator(None)


def text_of(report: pytest.TestReport | pytest.CollectReport) -> str:
    return re.sub("^Skipped: ", "", report.longrepr[2]) if isinstance(report.longrepr, tuple) else report.longreprtext


def tells_of_a_crash(report: pytest.TestReport) -> bool:
    """Recognises what xdist and pytest-forked report when the process of a test has died."""
    return str(report.when) == "???" and not report.skipped


class Witness:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.pipe = open(ORDERS["pipe"], "wb")  # noqa: SIM115
        self.worker = getattr(config, "workerinput", {}).get("workerid")
        self.reports: list[pytest.TestReport] = []
        self.name = functools.lru_cache(maxsize=None)(self.junit_name)
        self.failures = 0
        self.only = None if ORDERS["only"] is None else set(ORDERS["only"])
        self.excepted = set(ORDERS["except"])
        globs = (re.escape(glob).replace(r"\*", ".*").replace(r"\?", ".") for glob in ORDERS["globs"] or ["*"])
        self.globs = re.compile("|".join(globs), re.DOTALL)
        self.send(
            "began",
            report=config.getoption("xmlpath", None) or "",
            is_worker=bool(self.worker),
            lacks_xdist=ORDERS["workers"] > 1 and not hasattr(config.option, "numprocesses"),
        )

    def send(self, event: str, **facts: object) -> None:
        line = json.dumps(
            {"event": event, "log": os.path.basename(LOG), "offset": os.path.getsize(LOG), **facts}, ensure_ascii=False
        )
        # A long line takes several writes, which another worker's must not come between.
        fcntl.flock(self.pipe, fcntl.LOCK_EX)
        self.pipe.write(line.encode(errors="replace") + b"\n")
        self.pipe.flush()
        fcntl.flock(self.pipe, fcntl.LOCK_UN)

    def junit_name(self, node_id: str) -> str:
        """Returns the name that the test has when pytest's JUnit report is imported."""
        prefix = self.config.getoption("junitprefix", None)
        *scope, test = mangle_test_address(node_id)
        group, test = ".".join([*([prefix] if prefix else []), *scope]), bin_xml_escape(test)
        return test if group in ("", test) else f"{group}.{test}"

    def wants(self, name: str) -> bool:
        return (
            name not in self.excepted and (self.only is None or name in self.only) and bool(self.globs.fullmatch(name))
        )

    def may_hold_chosen_tests(self, module: str) -> bool:
        starts = [re.split(r"[*?]", glob)[0] for glob in ORDERS["globs"]]
        is_open = self.only is None and module not in self.excepted
        return is_open and any(start.startswith(f"{module}.") or module.startswith(start) for start in starts)

    def is_controller(self) -> bool:
        return self.config.pluginmanager.has_plugin("dsession")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        # Other plugins choose first, so that a shard of pytest-split is the same in every process.
        yield
        if self.worker in (None, "gw0"):
            self.send("listed", tests=[self.name(item.nodeid) for item in items])
        items[:] = [item for item in items if self.wants(self.name(item.nodeid))]
        if self.worker and len(items) >= 2 * ORDERS["workers"] > 0 and os.environ.get("WARPCHECK_PYTEST_MAY_REORDER"):
            items[:] = self.longest_first(items)

    def longest_first(self, items: list[pytest.Item]) -> list[pytest.Item]:
        """Shares out the long tests among the batches that xdist first gives its workers, as far as they fit."""
        size = max(len(items) // ORDERS["workers"] // 4, 2)
        places = {self.name(item.nodeid): place for place, item in enumerate(items)}
        batches: list[list[int]] = [[] for _ in range(ORDERS["workers"])]
        loads = [0.0] * len(batches)
        for seconds, names in ORDERS["longest"]:
            own = sorted(places[name] for name in names if name in places)
            lightest = loads.index(min(loads))
            if len(batches[lightest]) + len(own) <= size:
                batches[lightest] += own
                loads[lightest] += seconds
        others = iter(sorted(set(range(len(items))).difference(*batches)))
        first = [place for batch in batches for place in [*batch, *islice(others, size - len(batch))]]
        return [items[place] for place in [*first, *others]]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        leave_memory_pools()
        self.failures += report.failed
        if ORDERS["workers"] > 1 and report.failed and text_of(report).startswith("Different tests were collected"):
            self.send("disagreed")
        # A module that fails or skips as a whole counts as one test.
        elif not report.passed and not self.worker:
            name = self.name(report.nodeid)
            self.send("listed", tests=[name])
            if self.wants(name) or (report.failed and self.may_hold_chosen_tests(name)):
                self.send("ended", test=name, outcome="broken" if report.failed else "skipped", text=text_of(report))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self) -> Generator[None]:
        # A kernel that a module launched as it was imported is no test's.
        wait_for_kernels()
        PACKAGES.note_libraries()
        # A pytest that one of the tests starts is no part of this run, whereas a new worker is.
        plugins = os.environ.get("PYTEST_PLUGINS", "")
        if not self.is_controller():
            os.environ["PYTEST_PLUGINS"] = ",".join(name for name in plugins.split(",") if name != __name__)
        yield
        os.environ["PYTEST_PLUGINS"] = plugins

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if not self.is_controller():
            self.send("started", test=self.name(nodeid))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.failures += report.failed and not hasattr(report, "wasxfail")
        if not self.is_controller():
            self.reports.append(report)
        elif tells_of_a_crash(report):
            self.send("ended", test=self.name(report.nodeid), outcome="crashed", text=text_of(report))

    # This wraps all the tries of pytest-rerunfailures.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any]:
        self.reports = []
        started = time.monotonic()
        leave_memory_pools()
        protocol = yield
        PACKAGES.note_libraries_of_new_modules()
        has_faulted = wait_for_kernels() in ORDERS["kernel_faults"]
        if has_faulted:
            item.session.shouldstop = "a kernel has faulted, so warpcheck runs the other tests in a new process"
        # pytest.exit() ends the whole run, and says nothing about this test.
        if protocol.excinfo and isinstance(protocol.excinfo[1], pytest.exit.Exception):
            self.send("left")
        elif self.reports and not protocol.excinfo:
            self.send(
                "ended",
                test=self.name(item.nodeid),
                seconds=time.monotonic() - started,
                stops=has_faulted,
                **self.outcome(),
            )

    def outcome(self) -> dict[str, object]:
        failed = [report for report in self.reports if report.failed]
        skipped = [report for report in self.reports if report.skipped and not hasattr(report, "context")]
        retried = [report for report in self.reports if str(report.outcome) == "rerun"]
        outcome, text = "failed" if failed else "passed", "\n".join(map(text_of, failed or retried))
        if any(map(tells_of_a_crash, failed)):
            outcome = "crashed"
        if skipped and not failed:
            reason = getattr(skipped[0], "wasxfail", None)
            text = text_of(skipped[0]) if reason is None else re.sub("^reason: ", "", reason)
            outcome = "skipped" if reason is None or text.startswith("[NOTRUN]") else "xfailed"
        # What the driver has logged may yet fail a test that passed.
        sections = self.reports[-1].sections if failed or ORDERS["wants_all_output"] or os.path.getsize(LOG) else []
        output = "".join(f"--- {title}\n{content}\n" for title, content in sections)
        captures = self.config.getoption("capture", None) == "fd"
        messages = [
            getattr(getattr(report.longrepr, "reprcrash", None), "message", None) or text_of(report)
            for report in failed + skipped
        ]
        said = "\n".join([*messages, output]) if messages else ""
        return {
            "outcome": outcome,
            "text": text,
            "output": output,
            "said": said,
            "captures": captures,
            "retries": len(retried),
        }

    def pytest_unconfigure(self) -> None:
        PACKAGES.note_libraries()
        self.pipe.close()

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # The events tell of each failed test, so a failing exit code is left to mean something else, such as too little
        # coverage. The next command in `pytest a && pytest b` then runs too.
        is_told = session.exitstatus == pytest.ExitCode.TESTS_FAILED and 0 < session.testsfailed <= self.failures
        is_narrowed = ORDERS["globs"] or self.excepted or self.only is not None
        if is_told or (is_narrowed and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = pytest.ExitCode.OK
