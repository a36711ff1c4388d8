"""Every Python process imports this as it starts. It attaches gil's plug-ins once pytest or unittest is imported."""
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
PLUG_INS = {"_pytest.config": "gil_pytest", "unittest": "gil_unittest"}


def attach(module):
    sys.path.insert(0, HERE)
    try:
        plug_in = __import__(PLUG_INS[module.__name__])
    finally:
        sys.path.remove(HERE)
    plug_in.attach(module)


class Loader(object):
    """Stands in for a module's own loader, until the module is run."""

    def __init__(self, loader):
        self.loader = loader

    def __getattr__(self, name):
        return getattr(self.loader, name)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        attach(module)


class Finder(object):
    def find_spec(self, name, path=None, target=None):
        if name not in PLUG_INS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec:
                spec.loader = Loader(spec.loader)
                return spec
        return None


def import_hidden_sitecustomize():
    own = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", own)


sys.path[:] = [entry for entry in sys.path if entry != HERE]
if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, Finder())
    for imported in [sys.modules[name] for name in PLUG_INS if name in sys.modules]:
        attach(imported)
import_hidden_sitecustomize()
