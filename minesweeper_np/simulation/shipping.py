"""Taking a strategy to the workers, and keeping its player there for the rest of the run."""

import pickle
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import Any

from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.simulation.fingerprints import own_modules
from minesweeper_np.strategies.games_in_play import Player
from minesweeper_np.strategies.strategy import BUILT_IN, Strategy, as_strategy


class _Shelf(threading.local):
    """The players of the latest call that this thread worked for."""

    call = ""
    players: dict[int, Player]


_SHELF = _Shelf()


def clear_shelf() -> None:
    """Let go of this thread's players, and of their caches."""
    _SHELF.call, _SHELF.players = "", {}


def _cloudpickle() -> Any:
    try:
        import cloudpickle  # type: ignore[import-untyped,import-not-found,unused-ignore]
    except ImportError:
        return None
    return cloudpickle


@contextmanager
def _by_value(cloudpickle: Any, function: object) -> Iterator[None]:
    """Have cloudpickle send the code of the user's modules, which another machine may lack."""
    registered = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as undo:
        for name in own_modules(function) - registered:
            if isinstance(module := sys.modules.get(name), ModuleType) and module.__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


def _by_name(strategy: Strategy) -> bytes | None:
    """The strategy for workers that import its module, or None if they could not."""
    function = getattr(strategy.function, "func", strategy.function)
    module, name = getattr(function, "__module__", ""), getattr(function, "__qualname__", "")
    home = sys.modules.get(module)
    if module == "__main__" and not hasattr(home, "__file__"):  # a notebook
        return None
    if getattr(home, name, None) is strategy.function:
        return pickle.dumps(f"{module}:{name}")
    with suppress(Exception):
        return pickle.dumps(strategy)
    return None


def _pickled(strategy: Strategy, is_remote: bool) -> bytes:
    if strategy.kind in BUILT_IN:
        return pickle.dumps(strategy.text)
    cloudpickle = _cloudpickle()
    if cloudpickle and is_remote:
        # A module may hold what cannot travel, such as a lock. The workers must then import it.
        with suppress(Exception), _by_value(cloudpickle, strategy.function):
            return bytes(cloudpickle.dumps(strategy))
    if strategy.text is not None:
        return pickle.dumps(strategy.text)
    obstacle = "as it is: run pip install cloudpickle,"
    if cloudpickle:
        try:
            return bytes(cloudpickle.dumps(strategy))
        except Exception as error:
            obstacle = f"({error}):"
    # A script that holds what cannot travel is still there for the workers that it starts itself.
    if not (cloudpickle and is_remote) and (content := _by_name(strategy)):
        return content
    raise MinesweeperError(
        f"strategy {strategy.name} cannot be sent to workers {obstacle} define it at the top of an "
        "importable module, or play in this process with workers=None"
    )


class Parcel:
    """A strategy on its way to a worker. It is opened once there, and fails there as any task."""

    def __init__(self, call: str, number: int, strategy: Strategy, content: bytes | None) -> None:
        self._call, self._number = call, number
        self._content = strategy if content is None else content
        self.name, self.text = strategy.name, strategy.text

    def _strategy(self) -> Strategy:
        if isinstance(self._content, Strategy):
            return self._content
        try:
            strategy = pickle.loads(self._content)
            return strategy if isinstance(strategy, Strategy) else as_strategy(strategy)
        except Exception as error:
            raise MinesweeperError(
                f"a worker cannot load strategy {self.name} ({error}): install what it needs on "
                f"the workers, or run pip install cloudpickle on all machines"
            ) from error

    def player(self) -> Player:
        """This thread's player of the strategy."""
        if _SHELF.call != self._call:
            _SHELF.call, _SHELF.players = self._call, {}
        players = _SHELF.players
        if self._number not in players:
            players[self._number] = self._strategy().player()
        return players[self._number]


def packed(strategies: list[Strategy], *, travels: bool, is_remote: bool) -> list[Parcel]:
    """A parcel for each strategy. The runs of a sweep share one."""
    call, parcels = secrets.token_hex(8), {}
    for number, strategy in enumerate(strategies):
        if id(strategy) not in parcels:
            content = _pickled(strategy, is_remote) if travels else None
            parcels[id(strategy)] = Parcel(call, number, strategy, content)
    return [parcels[id(strategy)] for strategy in strategies]
