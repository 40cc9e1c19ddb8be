"""Making sure that a strategy plays as it did: in a checkpoint's games, and on the workers.

A built-in strategy is known by its options and its revision. Any other is known by a digest, which
sees a change that only rare games would show. Some stored games are also played again, which shows
a change in a library or a data file. An agent is spared that, since its games may cost money.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.words import printable
from minesweeper_np.play.table import LEFT_BY_FORFEIT
from minesweeper_np.runs.checkpoints import Checkpoint, is_started, read_checkpoint
from minesweeper_np.runs.chunks import Run, play_chunk
from minesweeper_np.runs.records import Chunk, Settings, Tally
from minesweeper_np.runs.shipping import Parcel
from minesweeper_np.runs.workers import Workers

_CHECKED_GAMES = 256  # of each strategy; fewer where its chunks are smaller or its boards large
_CHECKED_CELLS = 1 << 18
_TRIAL_GAMES = 8
_LOG = logging.getLogger("minesweeper_np.simulation")
_VOUCH = ". If it is the same strategy, say so with same_strategy=True (--same-strategy)"

Entry = dict[str, Any]  # a run in the header of a checkpoint


def _played(
    runs: list[Run], parcels: list[Parcel], crew: Workers, games: list[tuple[int, range]]
) -> list[Chunk]:
    """Some games of some runs, each pair of which is played as one chunk."""
    chunks: list[Chunk] = []
    crew.play(play_chunk, [runs[n].task(n, part, parcels[n]) for n, part in games], chunks.append)
    return sorted(chunks, key=lambda chunk: (chunk.run, chunk.first))


def _first_change(before: Chunk, after: Chunk) -> int | None:
    """The place of the first game that ended otherwise."""
    names = {"won", "opened", "guesses"} & before.columns.keys() & after.columns.keys()
    changed = np.any([before.columns[name] != after.columns[name] for name in names], axis=0)
    changed &= before.columns.get("left", 0) != LEFT_BY_FORFEIT  # a timeout need not come again
    return before.first + int(changed.argmax()) if changed.any() else None


def pack_truly(runs: list[Run], crew: Workers) -> list[Parcel]:
    """The strategies for `crew`. One that the workers partly make afresh gets a short trial.

    Nothing shows the state of a C library or of another process, so only play can tell whether a
    fresh one differs.
    """
    strategies, here = [run.strategy for run in runs], Workers(None, None)
    parcels = crew.pack(strategies)
    doubtful = {p: n for n, p in enumerate(parcels) if p.afresh and not strategies[n].is_slow}
    for parcel, number in doubtful.items():
        trial = [(number, range(min(runs[number].settings.games, _TRIAL_GAMES)))]
        first, second = _played(runs, here.pack(strategies), here, trial * 2)
        (there,) = _played(runs, parcels, crew, trial)
        if _first_change(first, second) is None and _first_change(first, there) is not None:
            raise parcel.refusal(f"they play other games with their own {', '.join(parcel.afresh)}")
    return parcels


def _at_saved_revisions(runs: list[Run], saved: list[Entry]) -> list[Run]:
    """The runs, with "best" at the revision that the checkpoint began with."""
    revised, strategies = [], {}
    for run, entry in zip(runs, saved, strict=True):
        key = run.strategy, Settings.from_fields(entry).revision or 1  # format 1 has none
        if key not in strategies:
            strategies[key] = run.strategy.at_revision(key[1])
            if strategies[key] is not run.strategy:
                _LOG.warning(
                    "The checkpoint was made with revision %s of %s, so the run goes on with that "
                    "revision (%s) and not with the latest.",
                    *(key[1], printable(run.settings.strategy), strategies[key].text),
                )
        strategy = strategies[key]
        settings = replace(run.settings, revision=strategy.revision)
        revised.append(run._replace(strategy=strategy, settings=settings))
    return revised


def _other_settings(run: Run, saved: Entry) -> str | None:
    """The first setting that keeps the saved games from being those of `run`."""
    games = Settings.from_fields(saved).games
    wanted = run.settings.fields() | {"planned_games": games, "version": saved["version"]}
    if run.given is not None and saved["layouts"] is not None:
        if games > len(run.given):
            return f"it was made for {games:,} given layouts, and needs them all to check them"
        wanted |= {"layouts": run.given[:games].digest(), "mines": saved["mines"]}
    saved = {"topology": "square", **saved}  # for formats 1 and 2
    saved = {"review": False, "revision": run.strategy.revision and 1, **saved}  # for format 1
    for name, value in (wanted | {"review": run.review}).items():
        if saved[name] != value:
            return f"it was made with {name.replace('_', ' ')} {saved[name]!r}, not {value!r}"
    return None


def _other_identity(run: Run, saved: Entry, now: str, is_vouched: bool) -> str | None:
    can_vouch, part = run.strategy.revision is None, run.strategy.known_by
    before = saved.get("plays") or now  # format 1 has none, nor has format 2 for a function
    if (can_vouch and is_vouched) or not run.strategy.has_changed(before, now):
        return None
    return f"the {part} behind the name {run.settings.strategy} has changed{_VOUCH * can_vouch}"


def _samples(runs: list[Run], saved: list[Entry], tallies: list[Tally]) -> Iterator[Chunk]:
    """The first stored games of each run whose name does not vouch for its play."""
    sharing = Counter(run.strategy for run in runs)
    for run, entry, tally in zip(runs, saved, tallies, strict=True):
        strategy = run.strategy
        is_renamed = "plays" not in entry and entry["strategy"] != strategy.name  # in format 1
        if strategy.is_replayed or (is_renamed and not strategy.is_slow):
            most = min(_CHECKED_GAMES, strategy.chunk_games, _CHECKED_CELLS // run.settings.cells)
            wanted = max(most // sharing[strategy], 1)
            for chunk in tally.chunks:
                if wanted > 0:
                    yield chunk.head(wanted)
                wanted -= len(chunk.games)


def _other_play(
    runs: list[Run], parcels: list[Parcel], crew: Workers, stored: list[Chunk]
) -> str | None:
    again = _played(runs, parcels, crew, [(chunk.run, chunk.games) for chunk in stored])
    for before, after in zip(stored, again, strict=True):
        if (game := _first_change(before, after)) is not None:
            settings = runs[before.run].settings
            return (
                f"strategy {settings.strategy} has changed or does not repeat its own games, since "
                f"game {settings.index + game} no longer ends as it did{_VOUCH}"
            )
    return None


def _within(run: Run, chunks: list[Chunk]) -> Tally:
    """The stored games that `run` asks for."""
    tally = Tally(run.settings)
    for chunk in chunks:
        room = run.settings.games - chunk.first
        if room >= len(chunk.games) or (room > 0 and not chunk.estimated):  # that has no shares
            tally.add(chunk.head(room))
    tally.resumed = tally.games
    return tally


def _entry(run: Run, saved: Entry | None, stored: Tally, identity: str) -> Entry:
    """It plans for the games that are asked for, and for any later ones that are stored."""
    games = max([run.settings.games, *(chunk.games.stop for chunk in stored.chunks)])
    entry = run.settings.fields() | {"planned_games": games}
    if saved and run.given and games > run.settings.games:  # the digest must cover them all
        entry |= {name: saved[name] for name in ("planned_games", "layouts", "mines")}
    return entry | {"review": run.review, "plays": identity}


@contextmanager
def resume(
    checkpoint: Checkpoint, runs: list[Run], crew: Workers, is_vouched: bool
) -> Iterator[tuple[list[Run], list[Parcel], list[Tally]]]:
    """The runs as they go on, their parcels and their games so far, with `checkpoint` ready."""

    def refuse(difference: str | None) -> None:
        if difference:
            raise MinesweeperError(
                f"checkpoint {checkpoint.path} is not resumed: {difference}. It is left as it is, "
                "and Result.load reads it; give another path to start afresh"
            )

    header, saved, stored = None, [], [Tally(run.settings) for run in runs]
    if is_started(checkpoint.path):
        header, stored = read_checkpoint(checkpoint.path)
        if len(saved := header["runs"]) != len(runs):
            refuse(f"it is for {len(saved)} strategies or mine counts, not {len(runs)}")
        runs = _at_saved_revisions(runs, saved)
    identities = {strategy: strategy.identity() for strategy in {run.strategy for run in runs}}
    for run, entry in zip(runs, saved, strict=False):
        refuse(_other_settings(run, entry))
        refuse(_other_identity(run, entry, identities[run.strategy], is_vouched))
    try:
        parcels = pack_truly(runs, crew)
        if saved and not is_vouched:
            refuse(_other_play(runs, parcels, crew, list(_samples(runs, saved, stored))))
        tallies = [_within(run, tally.chunks) for run, tally in zip(runs, stored, strict=True)]
        if any(tally.games < tally.settings.games for tally in tallies) or is_vouched:
            entries = [
                _entry(run, entry, tally, identities[run.strategy])
                for run, entry, tally in zip_longest(runs, saved, stored)
            ]
            checkpoint.begin(entries, header, [c for tally in stored for c in tally.chunks])
        yield runs, parcels, tallies
    finally:
        for strategy, identity in identities.items():
            strategy.note_play(identity)
