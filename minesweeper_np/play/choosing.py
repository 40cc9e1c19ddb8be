"""From what a user gives for a strategy to a `Strategy`, and to the start that it plays from."""

import ast
import functools
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any

from minesweeper_np.core.checks import quote
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.functions import function_strategy
from minesweeper_np.play.own_code import described
from minesweeper_np.play.programs import is_command, program_from_text
from minesweeper_np.play.strategy import Best, Greedy, Random, Simple, Strategy

_BASELINES = {"random": Random, "simple": Simple, "greedy": Greedy}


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
        problem = described(error)
        raise MinesweeperError(f"the module {module!r} cannot be imported: {problem}") from error
    try:
        return functools.reduce(getattr, name.split("."), found)
    except AttributeError:
        place = getattr(found, "__file__", None) or module
        raise MinesweeperError(f"there is no strategy {name!r} in {place}") from None


def as_strategy(strategy: object) -> Strategy:
    """A built-in name, `best:effort=N`, `module:function`, a function or a program."""
    if not isinstance(text := strategy, str):
        return strategy if isinstance(strategy, Strategy) else function_strategy(strategy)
    module, _, name = text.partition(":")
    if text == "best" or (module == "best" and "=" in name):
        return Best(text, _options(name) if name else {}, text=text)
    if text in _BASELINES:
        return _BASELINES[text](text, text=text)
    if is_command(text):
        return program_from_text(text)
    module = module.removesuffix(".py")
    if not module or module.startswith(".") or not name:
        raise MinesweeperError(
            "a strategy is random, simple, greedy, best, best:effort=N, module:function, or the "
            f"path of a program such as ./solver, got {quote(text)}"
        )
    if isinstance(found := _imported(module, name), Strategy):
        return replace(found, name=text, text=text)
    return function_strategy(found, text)


def started(deal: Deal, start: object, strategies: Iterable[Strategy]) -> Deal:
    """`deal` with its first click: at `start`, or where the strategies ask, or the usual one."""
    wanted = {}
    for strategy in strategies:
        strategy.check_boards(deal)
        if start is None and not deal.is_given and strategy.makes_first_click:
            row, col = strategy.wanted_start(deal)
            wanted[row, col] = f"{strategy.name} asks for --start {row} {col}"
    if len(wanted) > 1:
        raise MinesweeperError(
            f"the strategies of a comparison share one first click, but "
            f"{', and '.join(wanted.values())}: give one of these, or simulate each on its own"
        )
    return deal if deal.is_given else deal.starting_at(next(iter(wanted), start))
