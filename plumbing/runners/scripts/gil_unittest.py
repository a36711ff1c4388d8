"""Reports each unittest test, and leaves out those that are not selected."""
import functools
import os
import re
import sys
import traceback

from gil_run import Run

# unittest leaves the frames of such a module out of tracebacks.
__unittest = True


def around(owner, name):
    """Replaces a method by a function that is given the original first."""

    def replace(function):
        original = getattr(owner, name)

        @functools.wraps(original)
        def replacement(*args, **options):
            return function(original, *args, **options)

        setattr(owner, name, replacement)

    return replace


def file_of_module(name):
    file = getattr(sys.modules.get(name), "__file__", None)
    return os.path.abspath(file) if file else None


def find_module(name):
    """The file that a dotted name is in, without importing it."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        for folder in sys.path:
            path = os.path.abspath(os.path.join(folder, *parts[:length]))
            for file in (path + ".py", os.path.join(path, "__init__.py")):
                if os.path.isfile(file):
                    return file
    return None


def tests_in(suite):
    for test in suite:
        if hasattr(test, "_tests"):
            yield from tests_in(test)
        elif test is not None:
            yield test


def is_unloaded(test):
    """unittest stands a test of its own in for a module that failed, or was skipped, as it was imported."""
    return type(test).__module__ == "unittest.loader"


def place_of(test):
    if is_unloaded(test):
        return getattr(test, "_gil_unit", None) or find_module(test._testMethodName) or test._testMethodName, []
    module = type(test).__module__
    unit = getattr(test, "_gil_unit", None) or file_of_module(module) or module
    name = test.id()
    return unit, name[len(module) + 1:].split(".", 1) if name.startswith(module + ".") else [name]


def failure_of(test, error):
    kind, value, trace = error
    exception = "".join(traceback.format_exception_only(kind, value))
    if is_unloaded(test):
        return {"status": "failed", "kind": "load", "message": str(value)}
    frames = [frame for frame in traceback.walk_tb(trace) if "__unittest" not in frame[0].f_globals]
    message = exception + "".join(traceback.StackSummary.extract(frames).format())
    is_assertion = issubclass(kind, getattr(test, "failureException", None) or AssertionError)
    return {"status": "failed", "kind": "assertion" if is_assertion else None, "exception": exception, "message": message}


class Recorder:
    """Listens to the result object of the outermost suite."""

    def __init__(self, run, suite):
        self.run = run
        self.waiting = {id(test): test for test in tests_in(suite)}
        self.outcomes = {}

    def note(self, test, outcome):
        if hasattr(test, "_subDescription"):
            unit, title = place_of(test.test_case)
            self.run.result(unit, title + [test._subDescription()], **outcome)
            if outcome["status"] != "passed":
                self.note(test.test_case, outcome)
        elif not hasattr(test, "_testMethodName"):
            self.note_fixture(test.id(), outcome)
        elif self.outcomes.get(id(test), {}).get("status") != "failed":
            self.outcomes[id(test)] = outcome

    def note_fixture(self, description, outcome):
        """The tests behind a setUpClass or setUpModule that failed are never started."""
        fixture, owner = re.match(r"(\w*)(?: \((.*)\))?", description).groups("")
        is_set_up = fixture.startswith("setUp")
        behind = [test for test in self.waiting.values() if is_set_up and test.id().startswith(owner + ".")]
        for test in behind:
            self.note(test, outcome)
            self.stopTest(test)
        if not behind:
            self.run.result(find_module(owner) or owner, [], **outcome)

    def stopTest(self, test):
        self.waiting.pop(id(test), None)
        outcome = self.outcomes.pop(id(test), None)
        if outcome:
            self.run.result(*place_of(test), file=file_of_module(type(test).__module__), **outcome)

    def listen(self, result):
        def noting(status):
            return lambda test, *_: self.note(test, {"status": status})

        def note_failure(test, error):
            self.note(test, failure_of(test, error))

        listeners = {
            "addSuccess": noting("passed"),
            "addSkip": noting("skipped"),
            "addExpectedFailure": noting("expected-failure"),
            "addUnexpectedSuccess": lambda test: self.note(test, {"status": "failed", "message": "Unexpected success"}),
            "addFailure": note_failure,
            "addError": note_failure,
            "addSubTest": lambda _, test, error: note_failure(test, error) if error else noting("passed")(test),
            "stopTest": self.stopTest,
        }
        self.names = [name for name in listeners if hasattr(result, name)]
        for name in self.names:
            around(result, name)(functools.partial(self.relay, listeners[name]))

    def relay(self, listener, original, *args, **options):
        if self.names:
            listener(*args, *options.values())
        return original(*args, **options)


def narrow(suite, selection):
    for test in suite._tests:
        if hasattr(test, "_tests"):
            narrow(test, selection)
    suite._tests = [test for test in suite._tests if hasattr(test, "_tests") or selection.has_test(*place_of(test))]


def attach(unittest):
    # The run that unittest.main() began, until its tests have been loaded.
    loading = []

    @around(unittest.TestProgram, "parseArgs")
    def load(original, program, argv):
        if Run.current or "-h" in argv or "--help" in argv:
            return original(program, argv)
        run = Run("unittest")
        loading.append(run)
        original(program, argv)
        if run.selection:
            # From Python 3.12, running no test is an error.
            around(program, "runTests")(exit_well_with_no_tests)

    def exit_well_with_no_tests(original):
        try:
            original()
        except SystemExit as error:
            raise SystemExit(0 if error.code == 5 else error.code)

    @around(unittest.TestLoader, "_match_path")
    def match_path(original, loader, name, path, pattern):
        selection = loading and loading[0].selection
        return original(loader, name, path, pattern) and (not selection or selection.has_path(path))

    @around(unittest.TestLoader, "loadTestsFromName")
    def load_name(original, loader, name, module=None):
        file = loading and module is None and find_module(name)
        if not file:
            return original(loader, name, module)
        selection = loading[0].selection
        if selection and not selection.has_path(file) and not file.endswith("__init__.py"):
            return loader.suiteClass()
        try:
            return with_unit(original(loader, name, module), file)
        except Exception:
            # Only an ImportError becomes a test. Any other ends the program.
            run = loading.pop()
            run.result(file, [], "failed", traceback.format_exc(-1), kind="load")
            run.end(stopped_early=True)
            raise

    @around(unittest.TestLoader, "loadTestsFromModule")
    def load_module(original, loader, module, *args, **options):
        suite = original(loader, module, *args, **options)
        return with_unit(suite, file_of_module(getattr(module, "__name__", None)))

    def with_unit(suite, file):
        """A test belongs to the module that it was loaded from, which may only have imported its class."""
        is_package = not file or file.endswith("__init__.py")
        for test in tests_in(suite) if hasattr(suite, "_tests") and not is_package else ():
            vars(test).setdefault("_gil_unit", file)
        return suite

    @around(unittest.BaseTestSuite, "__call__")
    def run_suite(original, suite, result, *args, **options):
        if Run.current and not loading:
            return original(suite, result, *args, **options)
        run = loading.pop() if loading else Run("unittest")
        if run.selection:
            narrow(suite, run.selection)
        recorder = Recorder(run, suite)
        recorder.listen(result)
        returned = original(suite, result, *args, **options)
        recorder.names = []
        has_stopped = bool(recorder.waiting) and result.shouldStop
        is_by_choice = has_stopped and not result.wasSuccessful()
        run.end(is_by_choice, "was told to stop before it had finished" if has_stopped and not is_by_choice else None)
        return returned
