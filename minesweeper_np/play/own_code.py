"""Telling a researcher's own code from libraries, and telling when it has changed.

The digest of a function covers its instructions and every plain value that they name, and then the
same for each of the researcher's functions, classes and objects among those values. A library's
object counts only by the name of its type, since nothing says which parts of it matter, unless it
is a network of PyTorch. But an agent's games are not played again to show a new model or new data,
so there a library's object counts by all that pickle would save of it.
"""

import dis
import functools
import hashlib
import io
import itertools
import pickle
import re
import sys
import sysconfig
import traceback
from argparse import Namespace
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from numbers import Number
from pathlib import Path, PurePath
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

_PACKAGE = Path(__file__).resolve().parents[1]
_PLAIN = (type(None), str, bytes, bytearray, Number, np.generic, range, slice, PurePath, Enum)
_RANDOM = (np.random.Generator, np.random.RandomState)  # unseeded, they differ in each process
_ADDRESS = re.compile(r" at 0x\w+")
_LAYOUT = ("NOP", "EXTENDED_ARG")  # instructions that come and go with the breaks between lines
_NOT_BEHAVIOUR = {"__doc__", "__module__", "__firstlineno__", "__slotnames__", "__annotations__"}


@functools.cache
def _is_library_file(file: str) -> bool:
    path, standard = Path(file).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    return is_installed or path.is_relative_to(standard) or path.is_relative_to(_PACKAGE)


def described(error: BaseException) -> str:
    """An error, and the last line of the researcher's own code that led to it.

    Results keep this text and are shared, so it names no folder.
    """
    own_frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not (frame.filename.startswith("<frozen") or _is_library_file(frame.filename))
    ]
    place = "".join(f" ({Path(at.filename).name}, line {at.lineno})" for at in own_frames[-1:])
    return f"{type(error).__name__}{': ' * bool(str(error))}{error}{place}"


def own_modules(home: str) -> dict[str, ModuleType]:
    """The loaded Python modules that are not installed, and the package of the module `home`."""
    package, found = home.partition(".")[0], {}
    is_own_package = package not in (__name__.partition(".")[0], *sys.stdlib_module_names)
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType and module.__name__ == name:  # a lazy one loads at a look
            file = vars(module).get("__file__")
            places = [file] if isinstance(file, str) else vars(module).get("__path__") or ()
            is_home = is_own_package and name.partition(".")[0] == package
            is_python = file is None or str(file).endswith(".py")
            if is_python and any(is_home or not _is_library_file(place) for place in places):
                found[name] = module
    return found


def imported_inside(code: CodeType, modules: dict[str, ModuleType]) -> list[str]:
    """Those of `modules` that `code` may import when it runs."""
    imports = (i for i in dis.get_instructions(code) if i.opname in ("IMPORT_NAME", "IMPORT_FROM"))
    words = {word for instruction in imports for word in instruction.argval.split(".")}
    return sorted(name for name in modules if name.rpartition(".")[2] in words) if words else []


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _sort_key(value: object) -> str:
    """A `repr` without what differs between processes: addresses, and the order of a set."""
    if isinstance(value, tuple | frozenset):
        keys = map(_sort_key, value)
        return ",".join(keys if isinstance(value, tuple) else sorted(keys))
    return _ADDRESS.sub("", f"{value!r}{getattr(value, '__dict__', '')}")


def _pickled_parts(value: object) -> list[object]:
    """What pickle would save. Its bytes would not do, as they differ between equal values."""
    tensor = getattr(sys.modules.get("torch"), "Tensor", ())
    whole = (_PLAIN, _RANDOM, np.ndarray, tensor, set, frozenset, FunctionType, type)
    parts = []

    class Lister(pickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            if not isinstance(part, whole):
                return None
            parts.append(part)
            return len(parts)

    Lister(io.BytesIO()).dump(value)
    return parts


class _Walk:
    """Takes values apart, until only text and bytes are left."""

    def __init__(self, modules: dict[str, ModuleType], opens_libraries: bool) -> None:
        self._modules, self._opens_libraries = modules, opens_libraries
        self._names: set[str] = set()  # all that the code so far could take from a module
        self._opened: dict[str, set[str]] = {}  # the modules met, and what was taken from each

    def _is_own(self, module: object) -> bool:
        return module == "__main__" or module in self._modules or module not in sys.modules

    def _is_own_class(self, kind: type) -> bool:
        is_from_exec = kind.__module__ == "builtins" and "__module__" in vars(kind)
        return is_from_exec or self._is_own(kind.__module__)

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is not filled yet
                yield cell.cell_contents
        for code in _codes(function.__code__):
            self._names.update(code.co_names)
            yield from map(self._modules.get, imported_inside(code, self._modules))
            yield code.co_varnames[: code.co_argcount]
            steps = [step for step in dis.get_instructions(code) if step.opname not in _LAYOUT]
            offsets = [step.offset for step in steps]
            for step in steps:
                yield step.opname
                if step.opcode in dis.hasjrel:
                    yield bisect_left(offsets, step.argval)
                elif step.opcode in dis.hasconst:
                    yield code.co_consts[step.arg or 0]
                else:
                    yield step.argval
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    yield function.__globals__.get(step.argval)

    def parts(self, value: Any) -> Iterable[object]:
        """What a value that is not plain consists of."""
        if isinstance(value, dict):
            return [part for key in sorted(value, key=_sort_key) for part in (key, value[key])]
        if isinstance(value, set | frozenset):
            return sorted(value, key=_sort_key)
        if isinstance(value, list | tuple | deque):
            return value
        if isinstance(value, np.ndarray):
            if value.dtype.names:  # the bytes between its fields hold anything
                return [value[name] for name in value.dtype.names]
            return value.shape, value.tolist() if value.dtype.hasobject else value.tobytes()
        if isinstance(value, functools.partial):
            return value.func, value.args, value.keywords
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, ModuleType):
            if value.__name__ in self._modules:
                self._opened.setdefault(value.__name__, set())
            return ()
        if isinstance(value, FunctionType) and self._is_own(value.__globals__.get("__name__")):
            return self._function_parts(value)
        if isinstance(value, type) and self._is_own_class(value):
            members = vars(value)
            return value.__bases__, {k: members[k] for k in members.keys() - _NOT_BEHAVIOUR}
        torch = sys.modules.get("torch")
        if torch and isinstance(value, torch.Tensor) and not value.is_meta:
            numbers = value.detach().cpu().to_dense().float().numpy()
            return numbers.shape, hashlib.sha256(numbers.tobytes()).digest()
        holders = (Namespace, SimpleNamespace, *([torch.nn.Module] if torch else []))
        if self._is_own_class(type(value)) or isinstance(value, holders):
            return type(value), object.__getstate__(value)
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        held = getattr(value, "__dict__", {}) if callable(value) else {}  # a library's decorator
        is_named = isinstance(value, type | FunctionType | BuiltinFunctionType | np.ufunc)
        is_standard = type(value).__module__.partition(".")[0] in sys.stdlib_module_names
        is_shut = is_named or is_standard or "__wrapped__" in held or isinstance(value, _RANDOM)
        if self._opens_libraries and not is_shut:
            with suppress(Exception):  # what cannot be saved, such as a connection, is no model
                return _pickled_parts(value)
        return value.__name__ if is_named else None, held.get("__wrapped__")

    def from_modules(self) -> list[object]:
        """What the code may read as `module.name`, and has not been given yet."""
        found = []
        for module, taken in list(self._opened.items()):
            held = vars(self._modules[module])
            found += [held[name] for name in sorted(self._names & held.keys() - taken)]
            taken |= self._names
        return found


def digest(value: object, modules: dict[str, ModuleType], *, opens_libraries: bool = False) -> str:
    """A digest of `value`, which is the same in every process of this version of Python."""
    walk, found, waiting = _Walk(modules, opens_libraries), hashlib.sha256(), deque([value])
    places = itertools.count()
    met: dict[int, tuple[int, object]] = {}  # each is held, so that no other takes its id
    while waiting:
        value = waiting.popleft()
        if isinstance(value, _PLAIN):
            found.update(value if isinstance(value, bytes) else f"{value!r},".encode())
        elif id(value) in met and not isinstance(value, tuple | frozenset):
            found.update(f"again {met[id(value)][0]},".encode())
        else:
            place, before = next(places), len(waiting)
            met[id(value)] = place, value
            waiting.extend(walk.parts(value))
            found.update(f"{type(value).__name__} {len(waiting) - before},".encode())
        if not waiting:
            waiting.extend(walk.from_modules())
    return found.hexdigest()[:32]
