"""Going on from a checkpoint, once it is clear that its games belong to the runs asked for.

A built-in strategy is known by its revision, and a program by a digest of its files. A function is
known by its play: some stored games are played again, and must end as they did. That holds across
versions of Python and of this package, and it also sees a change in a library or a data file.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.strategy import BUILT_IN
from minesweeper_np.runs.checkpoints import Checkpoint, is_started, read_checkpoint
from minesweeper_np.runs.chunks import Run, Task
from minesweeper_np.runs.scoreboard import Chunk, Tally
from minesweeper_np.runs.settings import Settings, layouts_digest
from minesweeper_np.runs.shipping import Parcel
from minesweeper_np.runs.workers import Workers

_CHECKED_GAMES = 256  # of each strategy; fewer where its chunks are smaller or its boards large
_CHECKED_CELLS = 1 << 18
_LOG = logging.getLogger("minesweeper_np.simulation")

Entry = dict[str, Any]  # a run in the header of a checkpoint


def _entries(runs: list[Run]) -> list[Entry]:
    strategies = {id(run.strategy): run.strategy for run in runs}  # a sweep has one
    plays = {key: strategy.identity() for key, strategy in strategies.items()}
    return [
        {**run.settings.fields(), "review": run.review, "plays": plays[id(run.strategy)]}
        for run in runs
    ]


def _at_saved_revisions(runs: list[Run], saved: list[Entry]) -> list[Run]:
    """The runs, with "best" at the revision that the checkpoint began with."""
    revised, strategies = [], {}
    for run, entry in zip(runs, saved, strict=True):
        key = id(run.strategy), Settings.from_fields(entry).revision or 1  # format 1 has none
        if key not in strategies:
            strategies[key] = run.strategy.at_revision(key[1])
        strategy = strategies[key]
        settings = replace(run.settings, revision=strategy.revision)
        revised.append(run._replace(strategy=strategy, settings=settings))
    return revised


def _difference(run: Run, wanted: Entry, saved: Entry) -> str | None:
    """The first thing that keeps the saved run from being the start of the wanted one."""
    games = Settings.from_fields(saved).games
    if games > run.settings.games:
        return f"it was made for {games:,} games, and can be extended but not shortened"
    wanted = {**wanted, "planned_games": games, "version": saved["version"]}
    if run.layouts is not None and saved["layouts"] is not None:
        wanted |= {"layouts": layouts_digest(run.layouts[:games]), "mines": saved["mines"]}
    # Format 1 lacks these fields.
    saved = {"review": False, "revision": run.strategy.revision and 1, **saved}
    for name, value in wanted.items():
        if saved.get(name, value) == value:
            continue
        if name == "plays":
            change = "program, or its arguments," if run.strategy.kind == "program" else "strategy"
            return f"the {change} behind the name {run.settings.strategy} has changed"
        return f"it was made with {name.replace('_', ' ')} {saved[name]!r}, not {value!r}"
    return None


def _samples(runs: list[Run], saved: list[Entry], tallies: list[Tally]) -> Iterator[Chunk]:
    """The first stored games of each run whose name does not vouch for its play."""
    sharing = Counter(id(run.strategy) for run in runs)
    for run, entry, tally in zip(runs, saved, tallies, strict=True):
        strategy = run.strategy
        is_named = "plays" in entry or entry["strategy"] == strategy.name
        if strategy.kind in BUILT_IN and is_named:
            continue
        most = min(_CHECKED_GAMES, strategy.chunk_games, _CHECKED_CELLS // prod(run.settings.shape))
        wanted = max(most // sharing[id(strategy)], 1)
        for chunk in tally.chunks:
            if wanted > 0:
                yield chunk._replace(columns={k: v[:wanted] for k, v in chunk.columns.items()})
            wanted -= len(chunk.games)


def _first_change(before: Chunk, after: Chunk) -> int | None:
    """The place of the first game that ended otherwise."""
    names = {"won", "opened", "guesses"} & before.columns.keys() & after.columns.keys()
    changed = np.any([before.columns[name] != after.columns[name] for name in names], axis=0)
    return before.first + int(changed.argmax()) if changed.any() else None


def _changed_play(
    runs: list[Run], parcels: list[Parcel], crew: Workers, samples: list[Chunk]
) -> str | None:
    """What shows that a strategy no longer plays as it did, if anything does."""

    def played(chunks: list[Chunk]) -> list[Chunk]:
        again: list[Chunk] = []
        tasks: list[Task] = [runs[c.run].task(c.run, c.games, parcels[c.run]) for c in chunks]
        crew.play(tasks, again.append)
        return sorted(again, key=lambda chunk: (chunk.run, chunk.first))

    unrepeatable = set()
    for stored, again in zip(samples, played(samples), strict=True):
        settings = runs[stored.run].settings
        if settings.strategy in unrepeatable or (game := _first_change(stored, again)) is None:
            continue
        if _first_change(again, played([stored])[0]) is None:
            return (
                f"strategy {settings.strategy} has changed, since game {settings.index + game} "
                "no longer ends as it did"
            )
        unrepeatable.add(settings.strategy)
        _LOG.warning(
            "Strategy %s does not repeat its own games, so it cannot be checked against the "
            "checkpoint. It is taken to be unchanged.",
            settings.strategy,
        )
    return None


def resume(
    path: str, asked: list[Run], crew: Workers
) -> tuple[list[Run], list[Parcel], list[Tally], Checkpoint]:
    """The runs as they go on, their parcels, their games so far, and the open checkpoint."""
    if not is_started(path):
        parcels = crew.pack([run.strategy for run in asked])
        tallies = [Tally(run.settings) for run in asked]
        return asked, parcels, tallies, Checkpoint(path, _entries(asked), None, tallies)

    def refuse(difference: str | None) -> None:
        if difference:
            raise MinesweeperError(
                f"checkpoint {path} is not resumed: {difference}. It is left as it is, and "
                "Result.load reads it; give another path to start afresh"
            )

    header, tallies = read_checkpoint(path)
    if len(saved := header["runs"]) != len(asked):
        refuse(f"it is for {len(saved)} strategies or mine counts, not {len(asked)}")
    runs = _at_saved_revisions(asked, saved)
    entries = _entries(runs)
    refuse(next(filter(None, map(_difference, runs, entries, saved)), None))
    parcels = crew.pack([run.strategy for run in runs])
    refuse(_changed_play(runs, parcels, crew, list(_samples(runs, saved, tallies))))
    older = {
        new.strategy.text: new.settings
        for new, old in zip(runs, asked, strict=True)
        if new.strategy is not old.strategy
    }
    for text, settings in older.items():
        _LOG.warning(
            "Checkpoint %s was made with revision %s of %s, so the run goes on with that revision "
            "(%s) and not with the latest.",
            *(path, settings.revision, settings.strategy, text),
        )
    for run, tally in zip(runs, tallies, strict=True):
        tally.settings, tally.resumed = run.settings, tally.games
    return runs, parcels, tallies, Checkpoint(path, entries, header, tallies)
