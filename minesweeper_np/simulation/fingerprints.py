"""A digest of a strategy's code, so that a checkpoint never mixes the games of two versions.

The walk starts at the strategy and follows what it names: helper functions, classes, modules of
the user's own, defaults, closures and data. Installed libraries count by their names alone.
Line numbers, comments and file names play no part.
"""

import argparse
import dis
import functools
import hashlib
import sys
import sysconfig
import types
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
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
_GLOBAL_READS = ("LOAD_GLOBAL", "LOAD_NAME")
_CLASS_NOTES = ("__doc__", "__firstlineno__", "__slotnames__", "__annotations__")

# A strategy may fill a cache or a counter as it plays. That makes it no other strategy.
_BEFORE_PLAY: dict[str, str] = {}


@functools.cache
def is_library_file(file: str) -> bool:
    """Whether a file is Python's, this package's or an installed one, and not the user's own."""
    path, standard = Path(file).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    return is_installed or path.is_relative_to(standard) or path.is_relative_to(_PACKAGE)


def _is_library(module_name: str | None) -> bool:
    module = sys.modules.get(module_name or "")
    if module is None or module_name == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return is_library_file(file) if file else module_name in sys.builtin_module_names


@functools.cache  # a process goes on with the code that it has imported
def source_digest(patterns: tuple[str, ...]) -> str:
    """A digest of this package's files that match `patterns`."""
    paths = sorted(path for pattern in patterns for path in _PACKAGE.glob(pattern))
    return hashlib.sha256(
        b"".join(b"".join(p.read_bytes().splitlines()) for p in paths)
    ).hexdigest()


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    """Those of `code`, and of the functions, classes and comprehensions inside it."""
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for value in code.co_consts:
        if isinstance(value, types.CodeType):
            yield from _instructions(value)


def _is_own_package(name: str) -> bool:
    """Whether a top-level module, imported yet or not, is the user's own."""
    if name in sys.modules:
        return not _is_library(name)
    spec = find_spec(name)
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or ()
    return any(not is_library_file(str(place)) for place in places)


class _Walk:
    def __init__(self, root: object) -> None:
        inner = getattr(root, "__wrapped__", None) or getattr(root, "func", root)
        home = getattr(inner, "__module__", None) or ""
        # The strategy's own package is followed even where it is installed.
        self._home = None if home.startswith(_PACKAGE.name) else home.partition(".")[0]
        self._root = root
        self.modules: set[str] = set()  # those that the walk has met

    def _is_home(self, module: str) -> bool:
        return module.partition(".")[0] == self._home not in sys.stdlib_module_names

    def _is_followed(self, module: str | None) -> bool:
        return self._is_home(module or "") or not _is_library(module)

    def _imports(self, steps: list[dis.Instruction], scope: dict[str, Any]) -> Iterator[object]:
        """The user's modules that a function imports only once it is called."""
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname != "IMPORT_NAME":
                continue
            name = step.argval
            with suppress(Exception):  # it is for play to report, if play gets there
                if level.argval or self._is_home(name) or _is_own_package(name.partition(".")[0]):
                    yield __import__(name, scope, None, members.argval, level.argval)

    def _members(self, value: object, names: set[str], outer: set[int]) -> Iterator[object]:
        """`value` and, if it is a module of the user's, what it holds under any of `names`."""
        yield value
        is_own_module = isinstance(value, types.ModuleType) and self._is_followed(value.__name__)
        if is_own_module and id(value) not in outer:
            for name in sorted(names & vars(value).keys()):
                yield name
                yield from self._members(vars(value)[name], names, outer | {id(value)})

    def _function_parts(self, function: types.FunctionType) -> Iterator[object]:
        code, scope = function.__code__, function.__globals__
        yield from (code, function.__defaults__, function.__kwdefaults__, vars(function))
        steps = list(_instructions(code))
        names = {step.argval for step in steps if step.opcode in dis.hasname}
        # Not all the names: `view.shape` makes no use of a global that is called `shape`.
        read = {step.argval for step in steps if step.opname in _GLOBAL_READS}
        used = [scope[name] for name in sorted(read & scope.keys())]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # a variable that is not yet assigned
                used.append(cell.cell_contents)
        for value in (*used, *self._imports(steps, scope)):
            yield from self._members(value, names, set())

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
        if is_named and not self._is_followed(value.__module__):
            return value.__module__, value.__qualname__, getattr(value, "__wrapped__", None)
        if is_named:
            self.modules.add(value.__module__)
        if isinstance(value, types.FunctionType):
            return self._function_parts(value)
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k not in _CLASS_NOTES}
            return value.__bases__, members
        is_ours = type(value).__module__.startswith(_PACKAGE.name)
        if is_ours or value is self._root or self._is_followed(type(value).__module__):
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
    return {name for name in walk.modules if not _is_library(name)}


@contextmanager
def fingerprint(value: object) -> Iterator[str]:
    """The digest of `value`, which what it does to itself inside the block will not change."""
    before = digest(value)
    before = _BEFORE_PLAY.get(before, before)
    try:
        yield before
    finally:
        _BEFORE_PLAY[digest(value)] = before
