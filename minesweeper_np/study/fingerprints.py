"""A digest of a strategy's code, so that a checkpoint never mixes the games of two versions.

The walk starts at the strategy and follows what it names: helper functions, classes, modules of
the user's own, defaults, closures and data. Installed libraries count by their names alone.
Line numbers, comments and file names play no part.
"""

import argparse
import functools
import hashlib
import sys
import sysconfig
import types
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

import numpy as np

_PACKAGE = Path(__file__).resolve().parents[1]
_PLAIN = (
    type(None),
    type(...),
    int,
    float,
    complex,
    str,
    bytes,
    range,
    slice,
    PurePath,
    np.generic,
)
_CLASS_NOTES = ("__doc__", "__firstlineno__", "__slotnames__", "__annotations__")

# A strategy may fill a cache or a counter as it plays. That makes it no other strategy.
_BEFORE_PLAY: dict[str, str] = {}


@functools.cache
def _is_library_file(file: str) -> bool:
    path, standard = Path(file).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    return is_installed or path.is_relative_to(standard) or path.is_relative_to(_PACKAGE)


def is_library(module_name: str | None) -> bool:
    """Whether a module is Python's, this package's or an installed one, and not the user's own."""
    module = sys.modules.get(module_name or "")
    if module is None or module_name == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return _is_library_file(file) if file else module_name in sys.builtin_module_names


@functools.cache  # a process goes on with the code that it has imported
def source_digest(patterns: tuple[str, ...]) -> str:
    """A digest of this package's files that match `patterns`."""
    paths = sorted(path for pattern in patterns for path in _PACKAGE.glob(pattern))
    return hashlib.sha256(
        b"".join(b"".join(p.read_bytes().splitlines()) for p in paths)
    ).hexdigest()


def _names(code: types.CodeType) -> set[str]:
    inner = (_names(value) for value in code.co_consts if isinstance(value, types.CodeType))
    return set(code.co_names).union(*inner)


def _named_values(scope: dict[str, Any], names: set[str], modules: set[int]) -> Iterator[object]:
    """The values of `names` in `scope`, and in the user's modules that it holds."""
    for name in sorted(names & scope.keys()):
        yield name
        yield (value := scope[name])
        is_own_module = isinstance(value, types.ModuleType) and not is_library(value.__name__)
        if is_own_module and id(value) not in modules:
            yield from _named_values(vars(value), names, modules | {id(value)})


def _function_parts(function: types.FunctionType) -> Iterator[object]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that is not yet assigned
            yield cell.cell_contents
    yield from _named_values(function.__globals__, _names(function.__code__), set())


class _Walk:
    def __init__(self, root: object) -> None:
        inner = getattr(root, "__wrapped__", None) or getattr(root, "func", root)
        home = getattr(inner, "__module__", None) or ""
        # The strategy's own package is followed even where it is installed.
        self._home = None if home.startswith(_PACKAGE.name) else home.partition(".")[0]
        self._root = root
        self.modules: set[str] = set()  # those that the walk has met

    def _is_followed(self, value: object) -> bool:
        module = getattr(value, "__module__", None) or ""
        is_home = module.partition(".")[0] == self._home not in sys.stdlib_module_names
        return is_home or not is_library(module)

    def _parts(self, value: Any) -> Iterable[object]:
        if isinstance(value, dict):
            return [part for item in value.items() for part in item]
        if isinstance(value, list | tuple):
            return value
        if isinstance(value, set | frozenset):  # whose order changes from process to process
            return sorted(repr(v) if isinstance(v, _PLAIN) else digest(v) for v in value)
        if isinstance(value, np.ndarray):
            if value.dtype.hasobject:
                return [value.tolist()]
            return value.shape, str(value.dtype), hashlib.sha256(value.tobytes()).digest()
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_exceptiontable
        if isinstance(value, types.ModuleType):
            self.modules.add(value.__name__)
            return [value.__name__]
        if isinstance(value, types.MethodType):
            return value.__func__, value.__self__
        if isinstance(value, functools.partial):
            return value.func, value.args, value.keywords
        if isinstance(value, property | functools.cached_property):
            return [value.fget if isinstance(value, property) else value.func]
        return self._definition_parts(value)

    def _definition_parts(self, value: Any) -> Iterable[object]:
        is_named = isinstance(value, type | types.FunctionType | types.BuiltinFunctionType)
        if is_named and not self._is_followed(value):
            return value.__module__, value.__qualname__, getattr(value, "__wrapped__", None)
        if is_named:
            self.modules.add(value.__module__)
        if isinstance(value, types.FunctionType):
            return _function_parts(value)
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k not in _CLASS_NOTES}
            return value.__bases__, members
        is_ours = type(value).__module__.startswith(_PACKAGE.name)
        if is_ours or value is self._root or self._is_followed(type(value)):
            return type(value), object.__getstate__(value)
        if isinstance(value, types.SimpleNamespace | argparse.Namespace):
            return [vars(value)]
        if callable(value) or isinstance(value, classmethod):  # a cache, a compiler or the like
            return type(value), getattr(value, "__wrapped__", None)
        return [type(value)]

    def digest(self) -> str:
        digest, waiting = hashlib.sha256(), [self._root]
        seen: dict[int, object] = {}  # holds the objects too, so that no id is used twice
        while waiting:
            value = waiting.pop()
            if isinstance(value, _PLAIN):
                text = hex(value) if type(value) is int else repr(value)
            elif id(value) in seen and not isinstance(value, tuple | frozenset):
                text = "again"
            else:
                seen[id(value)] = value
                parts = list(self._parts(value))
                waiting.extend(parts)
                text = f"{type(value).__name__} of {len(parts)}"
            digest.update(f"{text}\n".encode(errors="backslashreplace"))
        return digest.hexdigest()


def digest(value: object) -> str:
    """A digest of `value` and of all the user's code and data that it names."""
    return _Walk(value).digest()


def own_modules(value: object) -> set[str]:
    """The user's modules whose code `value` needs."""
    walk = _Walk(value)
    walk.digest()
    return {name for name in walk.modules if not is_library(name)}


@contextmanager
def fingerprint(value: object) -> Iterator[str]:
    """The digest of `value`, which what it does to itself inside the block will not change."""
    before = digest(value)
    before = _BEFORE_PLAY.get(before, before)
    try:
        yield before
    finally:
        _BEFORE_PLAY[digest(value)] = before
