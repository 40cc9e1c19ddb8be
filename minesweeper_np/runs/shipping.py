"""Taking a strategy to the workers as it is now, and keeping its player there for the whole run.

A researcher's own code travels by value, with all the state that it can reach. A worker never
imports it, which would lose whatever was set after the import. The one exception is for a thing
that cannot be copied, such as a C library or a pipe: the worker takes that from a fresh import.
"""

import functools
import io
import linecache
import pickle
import re
import runpy
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from multiprocessing.connection import Connection
from types import CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle
import numpy as np

from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.own_code import described, digest, imported_inside, own_modules
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import Player

_LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}
_CACHED = type(functools.cache(len))
_USUAL_ERROR_MODES = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}
_PACKED_HERE: WeakValueDictionary[str, Strategy] = WeakValueDictionary()


class _Module:
    """A copy of a module, whose names are the globals of the copies of its functions."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names


def _cached(function: Any, options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


_script_names = functools.cache(functools.partial(runpy.run_path, run_name="__mp_main__"))


def _afresh(module: str, script: str | None, name: str, expected: str) -> object:
    """A global of a new import, which must hold the same plain values as the one left behind."""
    copies = {key: held for key, held in list(sys.modules.items()) if isinstance(held, _Module)}
    try:  # the copies that came with another strategy would pass for the imported modules
        for key in copies:
            sys.modules.pop(key, None)
        names = _script_names(script) if script else vars(import_module(module))
        is_same = name in names and digest(names[name], own_modules("")) == expected
    finally:
        sys.modules.update(copies)
    if not is_same:
        raise MinesweeperError(
            f"{module}.{name} cannot be copied, and a fresh import differs in it"
        )
    return names[name]


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """`afresh` has the arguments of `_afresh` by the id of each thing that cannot be copied."""

    def __init__(self, modules: dict[str, ModuleType], afresh: dict[int, tuple[Any, ...]]) -> None:
        super().__init__(buffer := io.BytesIO())
        self._buffer, self._modules, self._afresh = buffer, modules, afresh
        self._imported: list[str] = []
        self.left_behind: list[str] = []

    def persistent_id(self, value: object) -> object:
        if source := self._afresh.get(id(value)):
            self.left_behind.append(f"{source[0]}.{source[2]}")
        return source

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is ModuleType and value.__name__ in self._modules:
            names = vars(value) | {"__spec__": None, "__loader__": None}
            names.pop("__builtins__", None)
            return _Module, (self.globals_ref.setdefault(id(vars(value)), {}),), names
        if kind is _CACHED and value.__module__ in (*self._modules, "__main__"):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if kind in _LOCKS:
            return _LOCKS[kind], ()
        if kind is Connection:  # pickle would send the bare number of its descriptor
            raise TypeError("cannot pickle a pipe")
        if kind is CodeType:
            self._imported += set(imported_inside(value, self._modules)) - set(self._imported)
        return super().reducer_override(value)

    def pack(self, value: object) -> bytes:
        """Pickles of `value`, then of each module that its code imports, and then of None."""
        self.dump(value)
        for name in self._imported:  # which grows as they are sent
            self.dump(self._modules[name])
        self.dump(None)
        return self._buffer.getvalue()


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, source: Any) -> object:
        return _afresh(*source)

    def unpack(self) -> Strategy:
        value: Strategy = self.load()
        sys.modules.update({module.__name__: module for module in iter(self.load, None)})
        return value


def _is_guarded(script: str) -> bool:
    """Whether the main script has a guard, and so expects to be run again."""
    return any(re.match(r"if\b.*__name__.*__main__", line) for line in linecache.getlines(script))


def _uncopyable(modules: dict[str, ModuleType]) -> dict[int, tuple[Any, ...]]:
    """The globals that cannot be copied. Each is the smallest part that has a name of its own."""
    main = getattr(modules.get("__main__"), "__file__", "")

    def depth(entry: tuple[str, str | None, str, Any]) -> tuple[bool, bool, bool]:
        value = entry[3]
        holds_others = isinstance(value, list | tuple | dict) or type(value).__module__ in modules
        return isinstance(value, FunctionType | type), holds_others, entry[0] == "__main__"

    entries = [
        (module, main if module == "__main__" else None, name, value)
        for module, held in modules.items()
        if module != "__main__" or _is_guarded(main)
        for name, value in vars(held).items()
        if not (name.startswith("__") or isinstance(value, ModuleType))
    ]
    afresh: dict[int, tuple[Any, ...]] = {}
    for module, script, name, value in sorted(entries, key=depth):
        try:
            _Packer(modules, afresh).dump(value)
        except Exception:
            afresh[id(value)] = module, script, name, digest(value, own_modules(""))
    return afresh


class _Shelf(threading.local):
    """The players of the latest call that this thread worked for."""

    call = ""

    def __init__(self) -> None:
        self.players: dict[str, tuple[Strategy, Player]] = {}
        self.endings = ExitStack()


_SHELF = _Shelf()


def clear_shelf() -> None:
    """Let go of this thread's players, with their caches and their programs."""
    _SHELF.call, _SHELF.players = "", {}
    _SHELF.endings.close()


class Parcel:
    """A strategy on its way to a worker. It is opened once there, and fails there as any task.

    A lent worker outlives the run, and never hears that it has ended to stop a program.
    """

    def __init__(self, call: str, strategy: Strategy, *, travels: bool, is_lent: bool) -> None:
        self._call, self._label, self._name = call, secrets.token_hex(8), strategy.name
        self._is_kept = not (is_lent and strategy.holds_processes)
        self.afresh: list[str] = []  # the globals that a worker makes for itself
        self._content = self._packed(strategy) if travels else b""
        _PACKED_HERE[self._label] = strategy
        # Those of the calling thread's settings that are not usual. A callback does not travel.
        modes = np.geterr().items() - _USUAL_ERROR_MODES.items()
        self._error_modes: Any = {kind: mode for kind, mode in modes if mode not in ("call", "log")}
        torch = sys.modules.get("torch") if strategy.is_own_code else None
        self._is_grad_off = bool(torch and not torch.is_grad_enabled())

    def refusal(self, cause: str) -> MinesweeperError:
        """The error for a strategy that the workers cannot have as it is."""
        return MinesweeperError(
            f"strategy {self._name} cannot be sent to workers: {cause}. Make such a thing at the "
            "top of a module and leave it as it is, or make it inside the strategy, or play in "
            "this process with workers=None (--workers 0)"
        )

    def _packed(self, strategy: Strategy) -> bytes:
        modules = strategy.modules()
        with ExitStack() as undo:
            for name in modules.keys() - cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(modules[name])
                undo.callback(cloudpickle.unregister_pickle_by_value, modules[name])
            with suppress(Exception):
                return _Packer(modules, {}).pack(strategy)
            packer = _Packer(modules, _uncopyable(modules))
            try:
                content = packer.pack(strategy)
            except Exception as error:
                raise self.refusal(f"it holds what cannot be copied ({error})") from error
        self.afresh = sorted(set(packer.left_behind))
        return content

    def _strategy(self) -> Strategy:
        try:
            return _PACKED_HERE.get(self._label) or _Unpacker(io.BytesIO(self._content)).unpack()
        except MinesweeperError as error:
            raise self.refusal(str(error)) from error
        except (Exception, SystemExit) as error:
            raise MinesweeperError(
                f"a worker cannot load strategy {self._name} ({described(error)}): install what it "
                "needs on the workers"
            ) from error

    @contextmanager
    def opened(self) -> Iterator[tuple[Strategy, Player]]:
        """The strategy and this thread's player of it, for a chunk in the caller's settings."""
        if _SHELF.call != self._call:
            clear_shelf()
            _SHELF.call = self._call
        if self._label not in _SHELF.players:
            strategy = self._strategy()
            _SHELF.players[self._label] = strategy, _SHELF.endings.enter_context(strategy.playing())
        with ExitStack() as undo:
            if not self._is_kept:
                undo.callback(clear_shelf)
            if self._error_modes:
                undo.enter_context(np.errstate(**self._error_modes))
            if self._is_grad_off and find_spec("torch"):
                undo.enter_context(import_module("torch").no_grad())
            yield _SHELF.players[self._label]
