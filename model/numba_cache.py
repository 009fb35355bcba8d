"""Makes numba's cache notice an edit to any file of ours that a kernel is built from.

Numba compiles the functions and constants that a kernel uses into it, yet checks only the kernel's own file before it
reuses that code. After an upgrade, the old maths would run on. Importing this module mends that for every
`njit(cache=True)` in `model`, and leaves other packages' kernels alone. Where no cache can be written, ours are
compiled without one.
"""

import ast
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import CacheImpl
from numba.core.dispatcher import Dispatcher

PACKAGE = Path(__file__).resolve().parent


class Locator:
    """Numba's own choice of where to cache a kernel, with a stamp that covers what the kernel's file imports."""

    def __init__(self, usual: Any, source: Path) -> None:
        self._usual = usual
        self._source = source

    @classmethod
    def from_function(cls, function: Callable, file: str) -> Locator | None:
        """Numba asks each locator this in turn. None leaves the kernel to the next one."""
        source = Path(file).resolve()
        if not _is_ours(source):
            return None
        others: list[Any] = [other for other in CacheImpl._locator_classes if other is not cls]
        offers = (other.from_function(function, file) for other in others)
        usual = next(filter(None, offers), None)
        return cls(usual, source) if usual else None

    def get_source_stamp(self) -> str:
        """A hash of the kernel's sources. Numba compiles the kernel again whenever it changes."""
        contents = (source.read_bytes() for source in sorted(sources_of(self._source)))
        return hashlib.sha256(b"".join(contents)).hexdigest()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._usual, name)


def sources_of(source: Path) -> set[Path]:
    """A file, and every file of ours that it imports, directly or through others."""
    found = {source}
    unread = [source]
    while unread:
        new = _imported_by(unread.pop()) - found
        found |= new
        unread.extend(new)
    return found


def _is_ours(source: Path) -> bool:
    return source.is_relative_to(PACKAGE) and source.is_file()


@cache
def _imported_by(source: Path) -> frozenset[Path]:
    names = []
    for statement in ast.parse(source.read_bytes()).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):  # each name is a module, or something in the module before it
            modules = (f"{statement.module}.{alias.name}" for alias in statement.names)
            names += [module if _file_of(module) else str(statement.module) for module in modules]
    return frozenset(filter(None, map(_file_of, names)))


def _file_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != PACKAGE.name:
        return None
    path = PACKAGE.joinpath(*parts)
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def _cache_if_possible(kernel: Dispatcher, enable_caching: Callable = Dispatcher.enable_caching) -> None:
    try:
        enable_caching(kernel)
    except RuntimeError:  # numba found no folder that it can write to
        if not _is_ours(Path(kernel.py_func.__code__.co_filename).resolve()):
            raise


CacheImpl._locator_classes.insert(0, Locator)
Dispatcher.enable_caching = _cache_if_possible  # type: ignore
