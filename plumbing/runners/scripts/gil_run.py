"""One start of a Python test runner: its report, and which tests it is to run."""
import os
from json import dumps, load
from os import getpid, write
from time import time

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
LONGEST_MESSAGE = 16000


def read_json(*path):
    with open(os.path.join(FOLDER, *path), encoding="utf-8") as file:
        return load(file)


def variables_without_gil():
    """The new value of each variable that gil changed. An empty one is to be removed."""
    settings = read_json("settings.json")

    def without(name, entry):
        entries = os.environ.get(name, "").split(os.pathsep)
        return os.pathsep.join(each for each in entries if each != os.path.join(FOLDER, entry))

    java_home = os.environ.get("JAVA_HOME", "")
    return {
        "PATH": without("PATH", "bin"),
        "PYTHONPATH": without("PYTHONPATH", "python"),
        "NODE_OPTIONS": os.environ.get("NODE_OPTIONS", "").replace(settings["preload"], "").strip(),
        "JAVA_HOME": settings["java_home"] if java_home == os.path.join(FOLDER, "jdk") else java_home,
        "GIL_WRAPPED": "",
    }


def set_variables(values):
    for name, value in values.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


class Selection:
    def __init__(self, runner):
        has_tests = os.path.exists(os.path.join(FOLDER, "only", runner + ".json"))
        files = read_json("only", runner + ".json") if has_tests else {}
        self.titles = {file: set(map(tuple, titles)) for file, titles in files.items()}
        self.groups = {
            (file, title[:length])
            for file, titles in self.titles.items()
            for title in titles
            for length in range(len(title))
        }
        self.paths = set()
        for path in files:
            while path not in self.paths:
                self.paths.add(path)
                path = os.path.dirname(path)

    def has_path(self, path):
        """Whether it is a selected file, or a folder above one."""
        return os.path.abspath(path) in self.paths

    def has_test(self, file, title):
        titles = self.titles.get(file, ())
        is_within = any(tuple(title[:length]) in titles for length in range(len(title) + 1))
        return is_within or (file, tuple(title)) in self.groups


class Run:
    # While one is under way, any other runner in this process was started by its tests.
    current = None

    def __init__(self, runner):
        Run.current = self
        folder = os.path.join(FOLDER, "runs", "%s.%d.%d" % (runner, time() * 1e6, getpid()))
        os.mkdir(folder)
        self.descriptor = os.open(os.path.join(folder, "events"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.pid = getpid()
        self.selection = Selection(runner) if os.path.isdir(os.path.join(FOLDER, "only")) else None
        cleaned = variables_without_gil()
        self.variables = {name: os.environ.get(name) for name in cleaned}
        set_variables(cleaned)

    def write(self, event):
        # A test that forks leaves a second copy of the runner.
        if getpid() == self.pid:
            write(self.descriptor, (dumps(event) + "\n").encode())

    def result(self, unit, title, status, message="", **failure):
        self.write(dict(failure, unit=unit, title=title, status=status, message=message[:LONGEST_MESSAGE]))

    def end(self, stopped_early=False, problem=None):
        self.write({"end": True, "stoppedEarly": stopped_early, "problem": problem})
        os.close(self.descriptor)
        set_variables(self.variables)
        Run.current = None
