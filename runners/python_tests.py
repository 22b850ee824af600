"""Run with -I, so that no project module can shadow pytest. The first argument is the dependency directory."""

import json
import os
import sys
import threading
import traceback
from importlib.metadata import distributions

MAX_MESSAGE_LENGTH = 8000
# Other plugins are disabled, because a plugin from a new dependency could change the results.
PLUGINS = {"anyio", "asyncio", "pytest_mock"}


class Reporter:
    def __init__(self, stream):
        self.stream = stream
        self.unfinished = {}
        self.stacks = {}
        self.thread_owners = {}

    def write(self, **line):
        print(json.dumps(line), file=self.stream, flush=True)

    def write_test(self, nodeid, result):
        file, _, name = nodeid.partition("::")
        self.write(event="test", file=file, name=name, stack=self.stacks.get(nodeid, ""), **result)

    def write_progress(self, event, nodeid):
        file, _, name = nodeid.partition("::")
        self.write(event=event, file=file, **({"name": name} if name else {}))

    def record_threads(self, nodeid):
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.main_thread():
                self.thread_owners.setdefault(thread, nodeid)

    def pytest_collectstart(self, collector):
        if collector.nodeid.endswith(".py"):
            self.write_progress("start", collector.nodeid)

    def pytest_runtest_logstart(self, nodeid):
        self.write_progress("start", nodeid)

    def pytest_exception_interact(self, node, call):
        error = call.excinfo.value
        if type(error).__name__ == "CollectError":
            error = error.__cause__ or error
        frames = [error] if isinstance(error, SyntaxError) else []
        frames += reversed(traceback.extract_tb(error.__traceback__))
        self.stacks.setdefault(node.nodeid, "\n".join(f"{frame.filename}:{frame.lineno}" for frame in frames))

    def pytest_collectreport(self, report):
        if report.nodeid.endswith(".py"):
            self.record_threads(report.nodeid)
            self.write_progress("end", report.nodeid)
        if report.failed:
            message = report.longreprtext[-MAX_MESSAGE_LENGTH:]
            stack = self.stacks.get(report.nodeid, "")
            self.write(event="broken", file=report.nodeid.partition("::")[0], message=message, stack=stack)

    def pytest_collection_finish(self, session):
        self.unfinished = {item.nodeid: None for item in session.items}

    def pytest_runtest_logreport(self, report):
        if (self.unfinished.get(report.nodeid) or {}).get("outcome") == "failed":
            return
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            message = crash.message if crash else report.longreprtext
            self.unfinished[report.nodeid] = {"outcome": "failed", "message": message[:MAX_MESSAGE_LENGTH]}
        elif report.skipped or report.when == "call":
            self.unfinished[report.nodeid] = {"outcome": "skipped" if report.skipped else "passed"}

    def pytest_runtest_logfinish(self, nodeid):
        self.record_threads(nodeid)
        self.write_progress("end", nodeid)
        if self.unfinished.get(nodeid):
            self.write_test(nodeid, self.unfinished.pop(nodeid))

    def pytest_sessionfinish(self):
        for nodeid in self.unfinished:
            self.write_test(nodeid, {"outcome": "failed", "message": "The run ended before this test finished."})
        # The interpreter joins these threads before it exits, so the test that started one has not ended.
        for thread, nodeid in self.thread_owners.items():
            if thread.is_alive():
                self.write_progress("start", nodeid)
        self.write(event="done")


def main(dependencies, *files):
    reporter = Reporter(os.fdopen(os.dup(1), "w"))
    os.dup2(2, 1)
    installed = [dependencies] if dependencies else []
    sys.path[:0] = installed
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    import pytest

    available = {entry.name for package in distributions(path=installed) for entry in package.entry_points}
    plugins = [f"-p{name}" for name in sorted(PLUGINS & available)]
    sys.path[:0] = [os.getcwd(), os.path.abspath("src")]
    options = ["-q", "--tb=short", "--rootdir=.", "--continue-on-collection-errors"]
    return pytest.main([*options, *plugins, *(f"./{file}" for file in files)], plugins=[reporter])


sys.exit(main(*sys.argv[1:]))
