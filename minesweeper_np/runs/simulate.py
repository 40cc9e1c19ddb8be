"""Many games: of one strategy, of one at several numbers of mines, or of several strategies."""

import heapq
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack
from itertools import islice, repeat
from types import SimpleNamespace
from typing import Any

import numpy as np

from minesweeper_np.core.atomic import FilePath
from minesweeper_np.core.checks import (
    as_choice,
    as_int,
    as_layouts,
    as_path,
    as_seed,
    as_switch,
    check_dense_size,
    quote,
)
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.given import GivenBoards
from minesweeper_np.core.progress import progress_bar
from minesweeper_np.core.topology import as_topology
from minesweeper_np.play.choosing import as_strategy, started
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.runs.checkpoints import Checkpoint, saved_settings
from minesweeper_np.runs.chunks import Run, play_chunk
from minesweeper_np.runs.comparison import Comparison, distinct_names
from minesweeper_np.runs.records import MAX_GAMES, Chunk, Settings, Tally, records_of
from minesweeper_np.runs.result import Result, result_of
from minesweeper_np.runs.resuming import pack_truly, resume
from minesweeper_np.runs.workers import Workers

MAX_RUNS = 10_000


class _OutOfMemory(MinesweeperError, MemoryError):
    """The memory ran out during a run. Callers can catch it as either of its base classes."""


class Interrupted(KeyboardInterrupt):
    """A run was stopped by Ctrl-C.

    `results` has one `Result` per strategy or mine count, with the games that were finished.
    """

    def __init__(self, results: list[Result]) -> None:
        super().__init__(results)
        self.results = results

    def __str__(self) -> str:
        return f"so far {'; '.join(map(str, self.results))}, with seed {self.results[0].seed}"


def simulate(
    strategy: Any,
    shape: Shape | None = None,
    mines: int | None = None,
    *,
    games: int | None = None,
    seed: int | None = None,
    index: int = 0,
    first_click: str = "safe",
    topology: str = "square",
    start: Any = None,
    layouts: Any = None,
    views: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: FilePath | None = None,
    same_strategy: bool = False,
    progress: bool | None = None,
    review: bool = False,
    on_error: str = "raise",
) -> Result:
    """Play games `index` to `index + games - 1` of `seed`, with the first click at `start`.

    `strategy` is a name ("random", "simple", "greedy", "best", "best:effort=2" or
    "module:function"), a function `(view, mines, rng) -> (row, col)`, a function marked with
    `batched` or `guessing`, an `agent` or a `program`. Give `layouts`, of shape
    `(games, rows, cols)`, to play those boards in place of random ones. They need a `start`, which
    may be one cell per layout, or `views` to go on from.

    The games are played in this process, in `workers` local processes, or on an `executor`, and
    the result is the same in each case. If `checkpoint` is a path, each finished chunk of games is
    saved there. Repeating the call then plays only the games that are missing, even if it asks for
    another number of `games`. A strategy that seems to have changed is refused, unless you vouch
    for it with `same_strategy=True`. By default a progress bar is shown on a terminal.

    `review=True` checks every move against the exact solver. The result then counts the guesses
    and the needless guesses of any strategy, says why each game was lost, and is adjusted for luck.
    With `on_error="forfeit"`, an error of the strategy loses its game and does not stop the run.

    >>> result = simulate("greedy", (9, 9), 10, games=200, seed=1)
    >>> result.games, result.won.shape, result.interval[0] < result.win_rate < result.interval[1]
    (200, (200,), True)
    """
    asked, player = with_defaults({}, **locals()), as_strategy(strategy)
    return play_runs(runs_of({player.name: player}, asked), asked)[0]


def with_defaults(options: dict[str, Any], **more: Any) -> SimpleNamespace:
    """The keywords of `simulate`, which every function that makes runs takes.

    `saved` has the settings in the checkpoint, if any. The seed is theirs unless one is given.
    """
    defaults = simulate.__kwdefaults__ or {}
    if unknown := sorted(options.keys() - defaults.keys()):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    asked = SimpleNamespace(**defaults | options | more, saved=None)
    if asked.checkpoint is not None:
        asked.checkpoint = as_path(asked.checkpoint, "checkpoint")
        asked.saved = saved_settings(asked.checkpoint)
    asked.seed = as_seed(asked.saved.seed if asked.saved and asked.seed is None else asked.seed)
    return asked


def one_per_run(values: Any) -> list[Any]:
    """A list of `values`, which is empty if they are no collection, and stops past the limit."""
    return list(islice(values, MAX_RUNS + 1)) if np.iterable(values) else []


def sweep(
    strategy: Any, shape: Shape, mines: Iterable[int], *, games: int, **options: Any
) -> list[Result]:
    """Call `simulate` for each number in `mines`, and return the results in that order.

    The runs share one seed, one set of workers and one checkpoint. The other arguments are those of
    `simulate`.

    >>> [r.settings.mines for r in sweep("simple", (9, 9), range(5, 16, 5), games=50, seed=1)]
    [5, 10, 15]
    """
    counts = one_per_run(mines)
    if not 1 <= len(counts) <= MAX_RUNS:
        raise MinesweeperError(f"a sweep takes 1 to {MAX_RUNS:,} mine counts, got {quote(mines)}")
    asked, player = with_defaults(options, shape=shape, games=games), as_strategy(strategy)
    runs = [run for n in counts for run in runs_of({player.name: player}, asked, mines=n)]
    if len({run.settings for run in runs}) < len(runs):
        raise MinesweeperError(f"the mine counts of a sweep must differ, got {quote(counts)}")
    return play_runs(runs, asked)


def compare(
    strategies: Iterable[Any] | Mapping[str, Any],
    shape: Shape | None = None,
    mines: int | None = None,
    **options: Any,
) -> Comparison:
    """Play several strategies on the same boards, and compare each with the first.

    `strategies` is a list, or a dict whose keys are the names that the results should have. The
    other arguments are those of `simulate`.

    >>> comparison = compare(["simple", "greedy"], (9, 9), 10, games=500, seed=1)
    >>> comparison["greedy"].games, comparison.difference("greedy", "simple").interval[0] > 0
    (500, True)
    """
    named = strategies if isinstance(strategies, Mapping) else {}
    listed = [] if isinstance(strategies, str | set) else one_per_run(named.values() or strategies)
    if not 2 <= len(listed) <= MAX_RUNS:
        raise MinesweeperError(f"give a list of two or more strategies, got {quote(strategies)}")
    players = [as_strategy(strategy) for strategy in listed]
    names = distinct_names(map(str, named or (player.name for player in players)))
    if not all(name and name == name.strip() for name in names):
        raise MinesweeperError(
            f"a strategy's name cannot be empty, or start or end with a space, got {quote(names)}"
        )
    asked = with_defaults(options, shape=shape, mines=mines)
    return Comparison(play_runs(runs_of(dict(zip(names, players, strict=True)), asked), asked))


def dealt(asked: SimpleNamespace, players: Iterable[Strategy]) -> tuple[Deal, GivenBoards | None]:
    """The games that the arguments of `simulate` describe, and all the boards that are given."""
    rule = {name: getattr(asked, name) for name in ("seed", "index", "first_click", "topology")}
    if asked.layouts is not None:
        stack = as_layouts(asked.layouts, "layouts", ndims=(2, 3))
        stack = stack.reshape(-1, *stack.shape[-2:])
        topology = as_topology(asked.topology, stack.shape)
        given, start = GivenBoards.checked(stack, asked.views, asked.start, topology)
        deal, _ = Deal.given(
            stack, asked.shape, asked.mines, start=start, games=asked.games, **rule
        )
        return started(deal, start, players), given
    if asked.views is not None:
        raise MinesweeperError(
            "views need their layouts; to play from a position alone, use rollouts"
        )
    if asked.shape is None or asked.mines is None:
        raise MinesweeperError("give a shape and mines, such as (16, 30) and 99, or layouts")
    if asked.games is None:
        raise MinesweeperError("give the number of games, such as games=10_000")
    games = as_int(asked.games, "games", 1, MAX_GAMES)
    deal = Deal.random(asked.shape, asked.mines, games=games, **rule)
    check_dense_size(deal.shape)
    return started(deal, asked.start, players), None


def runs_of(players: dict[str, Strategy], asked: SimpleNamespace, **changes: Any) -> list[Run]:
    """A run of each strategy on the boards that are `asked` for, but for `changes`."""
    review, saved = as_switch(asked.review, "review"), asked.saved
    forfeits = as_choice(asked.on_error, "on_error", ("raise", "forfeit")) == "forfeit"
    if saved and asked.start is None and any(p.makes_first_click for p in players.values()):
        asked.start = saved.start
    deal, given = dealt(SimpleNamespace(**vars(asked) | changes), players.values())
    games = len(given or ()) if asked.games is None else int(asked.games)
    boards = {"games": games, "layouts": given and given[:games].digest()}
    runs = []
    for name, player in players.items():
        settings = Settings.of(deal, strategy=name, revision=player.revision, **boards)
        runs.append(Run(player, settings, given, review, forfeits))
    return runs


def _results(tallies: list[Tally]) -> list[Result]:
    return list(map(result_of, records_of(tallies)))


def play_runs(runs: list[Run], asked: SimpleNamespace) -> list[Result]:
    """The result of each run. They advance together, so a stopped comparison is still paired."""
    planned = sum(run.settings.games for run in runs)
    as_int(planned, "the total number of games", 1, MAX_GAMES)
    progress = None if asked.progress is None else as_switch(asked.progress, "progress")
    is_vouched = as_switch(asked.same_strategy, "same_strategy")
    crew, saved = Workers(asked.workers, asked.executor), None
    latest = 0.0  # when the latest chunk came in

    def collect(chunk: Chunk) -> None:
        nonlocal latest
        chunk = chunk._replace(waited=time.perf_counter() - latest)
        latest += chunk.waited
        if saved:
            saved.add(chunk)
        tallies[chunk.run].add(chunk)
        rates = [f"{tally.wins / tally.games:.2%}" for tally in tallies[:4] if tally.games]
        show(sum(tally.games for tally in tallies), f"won {' / '.join(rates)}")

    with ExitStack() as ending:
        if asked.checkpoint is None:
            parcels, tallies = pack_truly(runs, crew), [Tally(run.settings) for run in runs]
        else:
            saved = ending.enter_context(Checkpoint(asked.checkpoint))
            runs, parcels, tallies = ending.enter_context(resume(saved, runs, crew, is_vouched))
        queues = [
            zip(run.cut(tally, crew.width, bool(saved)), repeat(number))
            for number, (run, tally) in enumerate(zip(runs, tallies, strict=True))
        ]
        in_step, latest = heapq.merge(*queues, key=lambda pair: pair[0].start), time.perf_counter()
        tasks = (runs[number].task(number, games, parcels[number]) for games, number in in_step)
        try:
            with progress_bar(planned, "games", progress, sum(t.games for t in tallies)) as show:
                crew.play(play_chunk, tasks, collect)
            return _results(tallies)
        except KeyboardInterrupt:
            raise Interrupted(_results(tallies)) from None
        except MemoryError:
            raise _OutOfMemory(
                f"the memory ran out after {sum(tally.games for tally in tallies):,} games: use "
                "smaller boards or fewer workers, or split the games into several runs by `index`"
            ) from None
