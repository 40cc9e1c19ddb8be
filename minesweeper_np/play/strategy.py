"""Strategies: the built-in ones by name, and the four forms that a researcher's own can take."""

import ast
import functools
import inspect
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from minesweeper_np.core.checks import quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play import built_in, custom
from minesweeper_np.play.games_in_play import Player
from minesweeper_np.play.programs import Program, ProgramPlayer, is_command, program_from_text
from minesweeper_np.runs.settings import Settings

BUILT_IN = ("random", "simple", "greedy", "best")

# The most games in a chunk: enough to spread NumPy's overhead, few enough to finish in seconds.
_CHUNK_GAMES = {
    "random": 16384,
    "simple": 8192,
    "greedy": 8192,
    "best": 1024,
    "guessing": 1024,
    "batched": 1024,
    "plain": 64,
}


class _Marked:
    """A function, marked with the form in which a simulation calls it."""

    def __init__(self, function: Callable[..., Any], kind: str) -> None:
        if not callable(function):
            raise MinesweeperError(f"{kind} needs a function, got {quote(function)}")
        functools.update_wrapper(self, function, updated=())
        self.function, self.kind = function, kind

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self.function(*args, **options)

    def __get__(self, owner: object, _: type | None = None) -> "_Marked":
        """A marked method stays marked when it is bound."""
        is_method = owner is not None and inspect.isfunction(self.function)
        return _Marked(self.function.__get__(owner), self.kind) if is_method else self

    def __reduce__(self) -> Any:
        # As a decorator this has taken the function's name, so pickle can find only this by it.
        home, name = sys.modules.get(self.__module__), getattr(self, "__qualname__", "")
        if getattr(home, name, None) is self and not _travels_by_value(self.__module__):
            return name
        return _Marked, (self.function, self.kind)


def _travels_by_value(module: str) -> bool:
    """Whether cloudpickle sends this module's code rather than its name."""
    if (cloudpickle := sys.modules.get("cloudpickle")) is None:
        return False
    return module == "__main__" or module in cloudpickle.list_registry_pickle_by_value()


def batched(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark `function(views, mines, context)` as a strategy that moves on many boards at once.

    `views` holds the unfinished games, as a uint8 array of shape `(games, rows, cols)`. The
    function returns one flat cell, `row * cols + col`, per game, or a boolean mask with the shape
    of `views`. `context.index` has the index of each game, and `context.random()` draws one number
    in [0, 1) per game from that game's own random stream.

    >>> @batched
    ... def first_covered(views, mines, context):
    ...     return (views == 9).reshape(len(views), -1).argmax(axis=1)
    """
    return _Marked(function, "batched")


def guessing(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark `function(views, mines, analysis)` as a strategy that only chooses the guesses.

    The simulation plays every certainly safe cell, as "greedy" does. It calls the function with
    the positions that have no such cell, and with what `analyze` says of them. The function returns
    one flat cell, `row * cols + col`, per position.

    >>> @guessing
    ... def first_safest(views, mines, analysis):
    ...     risks = analysis.probabilities.round(9) + (views != 9)
    ...     return risks.reshape(len(views), -1).argmin(axis=1)
    """
    return _Marked(function, "guessing")


@dataclass(frozen=True)
class Strategy:
    """A strategy as a run needs it."""

    name: str
    kind: str  # a built-in name, or "plain", "batched", "guessing" or "program"
    function: Any = None  # a researcher's own, or a `Program`; of "best", its options
    text: str | None = None  # what names it in Python and on the command line, if anything does
    revision: int | None = None  # of a built-in strategy; all but "best" stay at 1 for good

    @property
    def counts_guesses(self) -> bool:
        """Whether the simulation knows which of its moves were proved safe."""
        return self.kind not in ("plain", "batched", "program")

    @property
    def solves(self) -> bool:
        """Whether it guesses only where the solver finds no safe cell, and so knows its risks."""
        return self.kind in ("greedy", "best", "guessing")

    @property
    def chunk_games(self) -> int:
        """The most games in a chunk."""
        return int(self.function.chunk_games) if self.kind == "program" else _CHUNK_GAMES[self.kind]

    def identity(self) -> str | None:
        """What a checkpoint records of it. A function has only its play to be known by."""
        if self.kind == "program":
            return str(self.function.digest())
        if self.kind not in BUILT_IN:
            return None
        options = sorted(self.function.items() - {("revision", self.revision)})
        return " ".join([self.kind, *(f"{name}={value!r}" for name, value in options)])

    def at_revision(self, revision: int) -> "Strategy":
        """An earlier revision of "best" under the same name, unless it names its revision."""
        if self.kind != "best" or "revision" in self.function or revision == self.revision:
            return self
        options = (f"{k}={v!r}" for k, v in {"revision": revision, **self.function}.items())
        return replace(_named(f"best:{','.join(options)}"), name=self.name)

    def check_boards(self, settings: Settings) -> None:
        """Refuse boards that it cannot play."""
        if self.kind == "program":
            self.function.check_boards(settings)

    def import_needs(self) -> None:
        """Import now what play would, so that forked workers start with it."""
        import_module("scipy.ndimage")
        if self.solves:
            import_module("minesweeper_np.play.solver_play")
        if self.kind == "best":
            import_module("minesweeper_np.play.best")

    def playing(self) -> AbstractContextManager[Player]:
        """A new player. It may hold a cache or a process, so a worker keeps it for a whole run."""
        if self.kind == "program":
            return closing(ProgramPlayer(self.function))
        return nullcontext(self.player())

    def player(self) -> Player:
        """A new player of a strategy that is no program."""
        if self.kind == "best":
            guesser = _guesser(self.function)
            return functools.partial(built_in.play_certain, guesser, listed=guesser.from_excerpts)
        if self.kind in BUILT_IN:
            return built_in.PLAYERS[self.kind]
        return functools.partial(_OWN_PLAYERS[self.kind], self.function)


_OWN_PLAYERS: dict[str, Callable[..., Any]] = {
    "plain": custom.play_plain,
    "batched": custom.play_batched,
    "guessing": built_in.play_certain,
}


def _guesser(options: dict[str, Any]) -> Any:
    from minesweeper_np.play.best import Guesser

    known = inspect.signature(Guesser).parameters
    if unknown := sorted(options.keys() - known.keys()):
        raise MinesweeperError(f"best has no option {unknown[0]!r}; it has {', '.join(known)}")
    return Guesser(**options)


def _options(text: str) -> dict[str, Any]:
    """`effort=2,name=value` as a dictionary."""
    options = {}
    for option in text.split(","):
        name, _, value = map(str.strip, option.partition("="))
        try:
            options[name] = ast.literal_eval(value)
        except (ValueError, SyntaxError, TypeError):
            raise MinesweeperError(
                f"write an option of best as NAME=NUMBER, as in effort=2, got {quote(option)}"
            ) from None
    return options


def _imported(module: str, name: str) -> object:
    try:
        found: object = import_module(module)
    except (Exception, SystemExit) as error:
        problem = custom.described(error)
        raise MinesweeperError(f"the module {module!r} cannot be imported: {problem}") from error
    try:
        return functools.reduce(getattr, name.split("."), found)
    except AttributeError:
        place = getattr(found, "__file__", None) or module
        raise MinesweeperError(f"there is no strategy {name!r} in {place}") from None


def _named(text: str) -> Strategy:
    module, _, name = text.partition(":")
    if text == "best" or (module == "best" and "=" in name):
        options = _options(name) if name else {}
        # Making a guesser refuses bad values before any worker starts.
        return Strategy(text, "best", options, text, _guesser(options).revision)
    if text in BUILT_IN:
        return Strategy(text, text, {}, text, 1)
    if is_command(text):
        return Strategy(text, "program", program_from_text(text), text)
    module = module.removesuffix(".py")
    if not module or module.startswith(".") or not name:
        raise MinesweeperError(
            f"a strategy is {', '.join(BUILT_IN)}, best:effort=N, module:function, or the path of "
            f"a program such as ./solver, got {quote(text)}"
        )
    own = _own(_imported(module, name))
    return Strategy(text, own.kind, own.function, text)


def _name_of(function: Any) -> str:
    if isinstance(function, functools.partial):
        return _name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__))


def _kind_of(function: Any) -> str:
    if isinstance(function, functools.partial):
        return _kind_of(function.func)
    for marked in (function, getattr(function, "__wrapped__", None), type(function).__call__):
        if isinstance(marked, _Marked):
            return marked.kind
    return "plain"


def _own(function: Any) -> Strategy:
    if isinstance(function, Program):
        return Strategy(function.name, "program", function)
    if not callable(function):
        raise MinesweeperError(f"a strategy must be a name or a function, got {quote(function)}")
    inner = function.function if isinstance(function, _Marked) else function
    return Strategy(_name_of(inner), _kind_of(function), function)


def as_strategy(strategy: object) -> Strategy:
    """A built-in name, `best:effort=N`, `module:function`, a function or a program."""
    return _named(strategy) if isinstance(strategy, str) else _own(strategy)
