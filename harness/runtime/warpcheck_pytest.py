"""Lets warpcheck choose tests by their JUnit names, and learn which test was running when pytest died.

The journal has one JSON list on each line: an event, a test's name and perhaps a message.
"""

import json
import os
from collections.abc import Iterable

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--warpcheck-journal")
    parser.addoption("--warpcheck-test", action="append", default=[])


def pytest_configure(config: pytest.Config) -> None:
    # A pytest that one of the tests starts must not take these options for its own.
    os.environ.pop("PYTEST_ADDOPTS", None)
    config.pluginmanager.register(Witness(config))


class Witness:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.chosen = set(config.getoption("warpcheck_test"))
        # The workers of pytest-xdist report to their controller, which keeps the journal.
        self.journal = None if hasattr(config, "workerinput") else config.getoption("warpcheck_journal")

    def name(self, node_id: str) -> str:
        prefix = self.config.getoption("junitprefix")
        *scope, test = mangle_test_address(node_id)
        return ".".join([*([prefix] if prefix else []), *scope, bin_xml_escape(test)])

    def note(self, event: str, node_ids: Iterable[str], message: str = "") -> None:
        if self.journal:
            with open(self.journal, "a") as journal:
                journal.writelines(json.dumps([event, self.name(each), message]) + "\n" for each in node_ids)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self.chosen:
            items[:] = [item for item in items if self.name(item.nodeid) in self.chosen]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        # A module that fails or skips as a whole stands in the report as if it were a test.
        if not report.passed:
            self.note("listed", [report.nodeid])

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.note("listed", (item.nodeid for item in session.items))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.note("listed", ids)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.note("started", [nodeid])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.note("failed", [report.nodeid], report.longreprtext)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.note("ended", [nodeid])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # The chosen name may be that of a skipped module, which has no tests to run.
        if self.chosen and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK
