"""Taking a strategy to the workers, and keeping its player there for the rest of the run."""

import pickle
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from types import ModuleType
from typing import Any

from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.custom import is_library_file
from minesweeper_np.play.games_in_play import Player
from minesweeper_np.play.strategy import BUILT_IN, Strategy, as_strategy


class _Shelf(threading.local):
    """The players of the latest call that this thread worked for."""

    call = ""

    def __init__(self) -> None:
        self.players: dict[int, Player] = {}
        self.endings = ExitStack()


_SHELF = _Shelf()


def clear_shelf() -> None:
    """Let go of this thread's players, with their caches and their programs."""
    _SHELF.call, _SHELF.players = "", {}
    _SHELF.endings.close()


def _cloudpickle() -> Any:
    try:
        import cloudpickle  # type: ignore[import-untyped,import-not-found,unused-ignore]
    except ImportError:
        return None
    return cloudpickle


def _is_own(module: object) -> bool:
    """Whether this is a module or a package of the user's, as against an installed one."""
    if type(module) is not ModuleType:  # a lazy module would load at a look
        return False
    file = vars(module).get("__file__")
    places = [file] if isinstance(file, str) else vars(module).get("__path__") or ()
    return any(not is_library_file(place) for place in places)


@contextmanager
def _by_value(cloudpickle: Any) -> Iterator[None]:
    """Have cloudpickle send the user's code that it meets, which another machine may lack."""
    registered = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as undo:
        for name, module in list(sys.modules.items()):
            if name not in registered and _is_own(module) and module.__name__ == name:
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
    if strategy.kind in (*BUILT_IN, "program"):
        return pickle.dumps(strategy)
    cloudpickle = _cloudpickle()
    if cloudpickle and is_remote:
        # A module may hold what cannot travel, such as a lock. The workers must then import it.
        with suppress(Exception), _by_value(cloudpickle):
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

    def __init__(
        self, call: str, number: int, strategy: Strategy, content: bytes | None, is_lent: bool
    ) -> None:
        self._call, self._number = call, number
        # A lent worker outlives the run, and never hears that it has ended to stop a program.
        self._is_kept = not (is_lent and strategy.kind == "program")
        self.solves, self.counts_guesses = strategy.solves, strategy.counts_guesses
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

    def player(self) -> AbstractContextManager[Player]:
        """This thread's player of the strategy, for one chunk."""
        if not self._is_kept:
            return self._strategy().playing()
        if _SHELF.call != self._call:
            clear_shelf()
            _SHELF.call = self._call
        if self._number not in _SHELF.players:
            _SHELF.players[self._number] = _SHELF.endings.enter_context(self._strategy().playing())
        return nullcontext(_SHELF.players[self._number])


def packed(strategies: list[Strategy], *, travels: bool, is_remote: bool) -> list[Parcel]:
    """A parcel for each strategy. The runs of a sweep share one."""
    call, parcels = secrets.token_hex(8), {}
    for number, strategy in enumerate(strategies):
        if id(strategy) not in parcels:
            content = _pickled(strategy, is_remote) if travels else None
            parcels[id(strategy)] = Parcel(call, number, strategy, content, is_remote)
    return [parcels[id(strategy)] for strategy in strategies]
