"""Reports each pytest test, and leaves out those that are not selected."""
import functools
import os
import traceback

from gil_run import Run

INTERRUPTED, NO_TESTS = 2, 5


def attach(config_module):
    prepare = config_module._prepareconfig

    @functools.wraps(prepare)
    def prepare_with_plug_in(args=None, plugins=None, **options):
        if Run.current:
            return prepare(args, plugins, **options)
        run = Run("pytest")
        try:
            return prepare(args, list(plugins or []) + [plug_in_for(run)], **options)
        except config_module.ConftestImportFailure as error:
            cause = getattr(error, "cause", None) or error.excinfo[1]
            message = "".join(traceback.format_exception_only(type(cause), cause))
            run.result(str(error.path), [], "failed", message, kind="load")
            run.end(stopped_early=True)
            raise

    config_module._prepareconfig = prepare_with_plug_in


def path_of(node):
    return str(getattr(node, "path", None) or node.fspath)


def title_of(node_id):
    names, bracket, parameters = node_id.partition("::")[2].partition("[")
    title = [name for name in names.split("::") if name not in ("", "()")]
    return title[:-1] + [title[-1] + bracket + parameters] if title else []


def outcome_of(report):
    if report.failed:
        crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", None)
        message = "%s\n\n%s" % (crash, report.longreprtext) if crash else report.longreprtext
        kind = "assertion" if getattr(report, "gil_is_assertion", False) else None
        return {"status": "failed", "message": message, "exception": crash, "kind": kind}
    if hasattr(report, "wasxfail"):
        return {"status": "expected-failure"}
    return {"status": "skipped" if report.skipped else "passed"}


class Reporter:
    def __init__(self, run):
        self.run = run
        self.files = {}
        self.outcomes = {}
        self.finished = 0
        self.has_collected = False
        self.has_load_failure = False
        self.interruption = None
        self.ending = {}

    def pytest_configure(self, config):
        self.config = config
        # One file that does not load would otherwise hide every other result.
        self.would_stop_at_load_failure = not config.option.continue_on_collection_errors
        config.option.continue_on_collection_errors = True

    def pytest_collectstart(self, collector):
        self.files[collector.nodeid] = path_of(collector)

    def pytest_itemcollected(self, item):
        self.files[item.nodeid] = path_of(item)

    def record(self, node_id, outcome, subtest=()):
        # With pytest-xdist, other processes do the collecting.
        file = self.files.get(node_id) or os.path.join(str(self.config.rootdir), node_id.partition("::")[0])
        if getattr(self.config.option, "dist", None) == "loadgroup" and node_id.rfind("@") > node_id.rfind("]"):
            node_id = node_id.rpartition("@")[0]
        self.run.result(os.path.normpath(file), title_of(node_id) + list(subtest), **outcome)

    def pytest_collectreport(self, report):
        if report.failed:
            self.has_load_failure = True
            lines = report.longreprtext.splitlines()
            exception = [line[1:].strip() for line in lines if line.startswith("E ")]
            self.record(report.nodeid, {"status": "failed", "kind": "load", "message": "\n".join(exception or lines)})
        elif report.skipped:
            self.record(report.nodeid, {"status": "skipped"})

    def pytest_runtest_logreport(self, report):
        node_id, outcome = report.nodeid, outcome_of(report)
        if hasattr(report, "_sub_test_description") or hasattr(report, "sub_test_description"):
            describe = getattr(report, "_sub_test_description", None) or report.sub_test_description
            self.record(node_id, outcome, [describe()])
            if not report.failed:
                return
        if report.when == "setup":
            self.outcomes.pop(node_id, None)

        known = self.outcomes.get(node_id, {}).get("status")
        if report.outcome == "rerun":
            self.outcomes[node_id] = {"status": "rerun"}
        elif known not in ("failed", "rerun") and (report.when == "call" or not report.passed):
            self.outcomes[node_id] = outcome

        # pytest-xdist reports a worker's crash outside of any phase.
        if report.when not in ("setup", "call") and known != "rerun":
            self.finished += 1
            self.record(node_id, self.outcomes.pop(node_id, {"status": "skipped"}))

    def pytest_keyboard_interrupt(self, excinfo):
        if excinfo.typename != "Interrupted":
            self.interruption = "was told to exit before it had finished"

    def pytest_internalerror(self):
        self.interruption = "crashed"

    def pytest_sessionstart(self):
        self.ending = {"problem": "started and did not finish"}

    def pytest_sessionfinish(self, session, exitstatus):
        workers = self.config.pluginmanager.getplugin("dsession")
        is_incomplete = self.finished < session.testscollected and not self.config.option.collectonly
        if session.shouldfail or session.shouldstop or getattr(workers, "shouldstop", False):
            self.ending = {"stopped_early": True}
        elif is_incomplete or not (self.has_collected or self.has_load_failure):
            self.ending = {"problem": self.interruption or "started and did not finish"}
        else:
            self.ending = {"problem": self.interruption}

        if self.has_load_failure and self.would_stop_at_load_failure and exitstatus == 1 and not workers:
            session.exitstatus = INTERRUPTED
        if self.run.selection and exitstatus == NO_TESTS:
            session.exitstatus = 0

    def pytest_unconfigure(self):
        self.run.end(**self.ending)


def plug_in_for(run):
    import pytest
    from _pytest.reports import CollectReport

    class Plugin(Reporter):
        @pytest.hookimpl(tryfirst=True)
        def pytest_runtestloop(self):
            self.has_collected = True

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(self, call):
            report = (yield).get_result()
            error = call.excinfo and call.excinfo.value
            # pytest-timeout also ends a test through pytest.fail.
            is_explicit = isinstance(error, pytest.fail.Exception) and not str(error).startswith("Timeout")
            report.gil_is_assertion = is_explicit or isinstance(error, AssertionError)

    if not run.selection:
        return Plugin(run)

    selection = run.selection
    # A conftest.py that did not load stands for every test below it.
    whole = [os.path.dirname(path) if path.endswith("conftest.py") else path for path in selection.titles]
    folders = tuple(path + os.sep for path in whole if os.path.isdir(path))

    def is_wanted(path):
        return selection.has_path(path) or (path + os.sep).startswith(folders)

    def ignores(path):
        return None if is_wanted(str(path)) or str(path).endswith("__init__.py") else True

    class NarrowingPlugin(Plugin):
        @pytest.hookimpl(hookwrapper=True)
        def pytest_cmdline_main(self, config):
            # pytest-xdist's workers do not have this plug-in, and would run everything.
            if hasattr(config.option, "numprocesses"):
                config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
            config.args[:] = [each for each in config.args if "::" not in each or is_wanted(each.partition("::")[0])]
            yield

        if int(pytest.__version__.split(".")[0]) >= 7:

            def pytest_ignore_collect(self, collection_path):
                return ignores(collection_path)

        else:

            def pytest_ignore_collect(self, path):
                return ignores(path)

        @pytest.hookimpl(tryfirst=True)
        def pytest_make_collect_report(self, collector):
            """A file that the command names is never offered to pytest_ignore_collect."""
            is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
            if is_file and not is_wanted(path_of(collector)):
                return CollectReport(collector.nodeid, "passed", None, [])
            return None

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items):
            items[:] = [
                item
                for item in items
                if selection.has_test(path_of(item), title_of(item.nodeid)) or path_of(item).startswith(folders)
            ]

    return NarrowingPlugin(run)
