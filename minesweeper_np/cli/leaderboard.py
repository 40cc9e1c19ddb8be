"""`minesweeper-np leaderboard`: language models beside the built-in strategies, from their logs.

Logs with the same settings and samples are on the same boards, and make one section of the report.
"""

import argparse
import io
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np

import minesweeper_np as ms
from minesweeper_np.core import extras
from minesweeper_np.core.words import aligned, counted, printable
from minesweeper_np.render import figures
from minesweeper_np.runs.comparison import distinct_names
from minesweeper_np.runs.intervals import mean_and_interval
from minesweeper_np.runs.result import rate_text

_BASELINES = ("greedy", "best", "random")
_Entries = dict[str, list[Any]]  # the samples of each model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="LOGS", help="logs, or folders that hold them")
    parser.add_argument("--plot", metavar="FILE", help="also draw a chart: .png, .svg or .pdf")


def _logs(names: list[str]) -> Iterator[Any]:
    """The logs of this benchmark in which every sample was scored."""
    from inspect_ai.log import list_eval_logs, read_eval_log

    paths: list[str] = []
    for path in (Path(name).resolve(strict=True) for name in names):
        found = [log.name for log in list_eval_logs(str(path))] if path.is_dir() else [str(path)]
        paths += sorted(name.removeprefix("file://") for name in found)
    for name in dict.fromkeys(paths):
        try:
            log = read_eval_log(name, exclude_fields={"events", "messages"})
        except Exception as error:  # zipfile, json and pydantic each raise their own
            raise ms.FormatError(f"{name} is no log of Inspect: {error!s:.200}") from None
        if "minesweeper_np" not in (log.eval.metadata or {}):
            print(f"note: {printable(name)} is left out: it is of another task", file=sys.stderr)
        elif log.status != "success" or not log.samples or not all(s.scores for s in log.samples):
            print(f"note: {printable(name)} is left out: it is not finished", file=sys.stderr)
        else:
            yield log


def _sections(names: list[str]) -> dict[str, _Entries]:
    """The entries under each title. Each epoch of each log is an entry of its own."""
    found: dict[tuple[Any, ...], _Entries] = defaultdict(dict)
    for log in _logs(names):
        settings = dict(log.eval.metadata["minesweeper_np"])
        title = f"{settings.pop('task')}: " + ", ".join(f"{k} {v}" for k, v in settings.items())
        ordered = sorted(log.samples, key=lambda s: (s.epoch, len(s.id), s.id))
        for samples in (list(same) for _, same in groupby(ordered, lambda s: s.epoch)):
            entries = found[f"{title}, {counted(len(samples), 'sample')}", *(s.id for s in samples)]
            entries[distinct_names([*entries, log.eval.model])[-1]] = samples
    if not found:
        raise ms.MinesweeperError(
            "there is no finished log of minesweeper_np/questions or minesweeper_np/games"
        )
    return dict(zip(distinct_names(key[0] for key in found), found.values(), strict=True))


def _levels(entries: _Entries) -> dict[str, _Entries]:
    levels: dict[str, _Entries] = defaultdict(lambda: defaultdict(list))
    for name, samples in entries.items():
        for sample in samples:
            levels[sample.metadata["level"]][name].append(sample)
    return dict(sorted(levels.items()))


def _scores(samples: list[Any]) -> Any:
    return np.array([next(iter(sample.scores.values())).value["score"] for sample in samples])


def _points(rate: figures.Rate) -> str:
    mean, (low, high) = rate
    return f"{100 * mean:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _baseline_scores(question: dict[str, Any]) -> tuple[float, float, float]:
    """Both solvers find every certain cell, but `best` may prefer a riskier guess."""
    from minesweeper_np.language import score

    greedy = best = score(question, question["answer"])
    if question["ask"] == "guess":
        view, _ = ms.read_position(io.StringIO(question["board"]), legend="covered=#,zero=.")
        best = score(question, str(ms.best_move(view, question["mines"])))
    return greedy, best, question["chance"]


def _questions(entries: _Entries) -> tuple[list[str], dict[str, figures.Rate]]:
    """The report of one level, and the scores above chance."""
    asked = [sample.metadata for sample in next(iter(entries.values()))]
    scores = dict(zip(_BASELINES, np.transpose([*map(_baseline_scores, asked)]), strict=True))
    scores |= {name: _scores(samples) for name, samples in entries.items()}
    ranked = sorted(scores, key=lambda name: -scores[name].mean())
    rates = {name: mean_and_interval(scores[name] - scores["random"], -1) for name in scores}
    rates["random"] = 0.0, (0.0, 0.0)  # its score is the chance itself, and no sample
    rows = [["player", "questions", "score", "points above chance", "points above the next"]]
    for name, after in pairwise([*ranked, ""]):
        lead = _points(mean_and_interval(scores[name] - scores[after], -1)) if after else ""
        mean = f"{scores[name].mean():.1%}"
        rows.append([name, f"{len(asked):,}", mean, _points(rates[name]), lead])
    return aligned(rows), rates


def _games(entries: _Entries) -> tuple[list[str], dict[str, figures.Rate]]:
    """The report of one board, and the win rates, without their luck where that is sharper."""
    games = [sample.metadata["game"] for sample in next(iter(entries.values()))]
    if games[-1]["index"] - games[0]["index"] >= len(games):
        raise ms.MinesweeperError("the logs skip some games: choose fewer with --limit or -T count")
    boards = {name: value for name, value in games[0].items() if name != "form"}
    results = ms.compare(_BASELINES, games=len(games), review=True, **boards).results
    for name, samples in entries.items():
        forfeit = [ms.MinesweeperError("made no move in its tries")]
        moves = [sample.store["moves"] + forfeit * sample.store["forfeited"] for sample in samples]
        results.append(ms.result_from_moves(moves, name=name, **boards))
    both = ms.Comparison(results)
    rates = {n: r.reported_adjustment() or (r.win_rate, r.interval) for n, r in both.items()}
    ranked = sorted(both, key=lambda name: -rates[name][0])
    models = [name for name in ranked if name in entries]
    pairs = [*((name, "greedy") for name in models), *pairwise(models)]
    causes = [*dict.fromkeys(cause for result in results for cause in result.losses or {})]
    rates_table = [["player", "games", "wins", "win rate", ""]]
    losses = [["lost by", *(cause.replace("_", " ") for cause in causes)]]
    for name in ranked:
        result = both[name]
        counts = f"{result.games:,}", f"{result.wins:,}"
        note = "adjusted for luck" if result.reported_adjustment() else ""
        rates_table.append([name, *counts, rate_text(*rates[name]), note])
        losses.append([name, *(f"{len((result.losses or {}).get(c, ())):,}" for c in causes)])
    differences = [str(both.difference(*pair)) for pair in pairs]
    return [*aligned(rates_table, (0, 3, 4)), "", *differences, "", *aligned(losses)], rates


def run(args: argparse.Namespace) -> None:
    extras.require("inspect")
    lines, panels = [], {}
    for title, entries in _sections(args.files).items():
        is_games, rates = title.startswith("games"), {}
        lines += [printable(title), "Intervals are 95% ones, and differences are paired.", ""]
        levels = _levels(entries)
        if not is_games and len(levels) > 1:
            levels["all levels"] = entries
        for level, samples in levels.items():
            report, rates[level] = (_games if is_games else _questions)(samples)
            lines += [printable(level), *report, ""]
        panels[title, "win rate" if is_games else "score above chance"] = rates
    print("\n".join(lines[:-1]))
    if args.plot:
        figures.save_figure(args.plot, figures.level_charts(panels))
