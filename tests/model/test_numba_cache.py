import importlib
import os
import pkgutil
import shutil
import subprocess
import sys

from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher

import model
from model.numba_cache import PACKAGE, Locator, sources_of

PROGRAM = """
import numpy as np
from model import kernels
print(kernels.rbf(np.zeros((1, 1)), np.zeros((1, 1))).item(), len(kernels._to_rbf.stats.cache_hits))
"""


def test_a_kernel_is_reused_until_a_file_that_it_uses_is_edited(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "model", ignore=shutil.ignore_patterns("__pycache__"))

    def value_and_hits():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment).split()

    assert value_and_hits() == [b"1.0", b"0"]
    assert value_and_hits() == [b"1.0", b"1"]
    with (tmp_path / "model" / "elementary.py").open("a") as source:
        source.write("\n\n@_exact\ndef exp(x):\n    return 7.0\n")
    assert value_and_hits() == [b"7.0", b"0"]


def test_a_kernel_runs_uncached_where_nothing_can_be_written(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "model", ignore=shutil.ignore_patterns("__pycache__"))
    for package in tmp_path.glob("model/**/__init__.py"):
        package.with_name("__pycache__").touch()  # a file in a folder's place stops even root
    nowhere = str(tmp_path / "model" / "__pycache__" / "home")
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), nowhere)
    program = f"from model import bks, irl{PROGRAM}print(kernels._to_rbf.stats.cache_path)"
    environment = os.environ | folders | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment)
    assert output.split() == [b"1.0", b"0", b"None"]


def test_every_cached_kernel_watches_what_its_file_imports():
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(model.__path__, "model.")]
    kernels = {value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)}
    cached = [kernel for kernel in kernels if isinstance(kernel._cache, FunctionCache)]
    assert len(cached) > 10
    for kernel in cached:
        assert isinstance(kernel._cache._impl.locator, Locator)
        source = PACKAGE.parent / (kernel.py_func.__module__.replace(".", "/") + ".py")
        # Or it would be watched only if some other module happened to be imported first.
        assert PACKAGE / "numba_cache.py" in sources_of(source), f"{source} must import model.numba_cache"
