"""Runs from positions and from many starts, rollouts, and games that were played elsewhere."""

import functools
import json

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from tests.play import own_strategies as own
from tests.runs.executors import in_chunks

BOARD = {"shape": (6, 6), "mines": 6, "seed": 3}
LAYOUTS = ms.generate(60, **BOARD)
VIEW = np.array([[0, 1, 9, 9], [1, 2, 9, 9], [9, 9, 9, 9], [9, 9, 9, 9]])


def after(starts):
    batch = ms.Batch.from_layouts(LAYOUTS)
    batch.reveal(np.broadcast_to(starts, 60))
    return batch.view()


@pytest.mark.parametrize("strategy", ["random", "simple", "greedy", "best", own.any_covered])
def test_a_run_from_the_views_after_the_first_click_is_the_whole_run(strategy):
    whole = ms.simulate(strategy, **BOARD, games=60, review=True)
    rest = ms.simulate(
        strategy, layouts=LAYOUTS, views=after(0), seed=3, review=True, **in_chunks(4)
    )
    for name in ("won", "opened", "bbbv", "guesses", "loss"):
        assert rest.columns()[name].tolist() == whole.columns()[name].tolist()
    moves = list(ms.replay(strategy, **BOARD, index=9))[1:]
    for given in (
        {"layouts": LAYOUTS, "views": after(0)},
        {"layout": LAYOUTS[9], "view": after(0)[9]},
    ):
        assert list(ms.replay(strategy, **given, seed=3, index=9)) == moves


def test_each_layout_may_have_its_own_start(tmp_path):
    starts = np.random.default_rng(0).integers(6, size=(60, 2))
    result = ms.simulate(
        "greedy", layouts=LAYOUTS, start=starts, games=50, checkpoint=tmp_path / "run"
    )
    alone = [
        ms.simulate("greedy", layouts=m, start=s).opened[0]
        for m, s in zip(LAYOUTS, starts, strict=True)
    ]
    assert result.opened.tolist() == alone[:50]
    assert ms.Result.load(tmp_path / "run") == result
    with pytest.raises(ms.MinesweeperError, match="made with layouts"):
        ms.simulate("greedy", layouts=LAYOUTS, start=starts[::-1], checkpoint=tmp_path / "run")
    deduced = ms.deduce(LAYOUTS, starts)
    assert deduced.opened.tolist() == [
        ms.deduce(m, s).opened for m, s in zip(LAYOUTS, starts, strict=True)
    ]
    assert (ms.deduce(LAYOUTS, views=after(starts @ [6, 1])).cleared == deduced.cleared).all()


def test_deduction_goes_on_from_views_and_ignores_their_flags():
    views = after(0)
    views[:, 5, 5] += views[:, 5, 5] == ms.Cell.COVERED
    resumed, whole = ms.deduce(LAYOUTS, views=views), ms.deduce(LAYOUTS, (0, 0))
    assert (resumed.opened == whole.opened).all()
    assert (resumed.views == whole.views)[~whole.cleared].all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"views": after(0)[:5]}, "views has shape"),
        ({"views": after(0)[::-1]}, "the view shows"),
        ({"start": np.zeros((5, 2), int)}, "one such pair for each"),
        ({"start": np.full((60, 2), 6)}, "row must be"),
        ({"layouts": None, "views": after(0)}, "use rollouts"),
    ],
)
def test_bad_views_and_starts(options, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.simulate("random", **{"layouts": LAYOUTS} | options)


def test_rollouts_of_best_agree_with_the_exact_search():
    moves = [(0, 2), (3, 3), (2, 2)]
    found = ms.rollouts("best", VIEW, 4, moves, games=4000, seed=1)
    for move, result in zip(moves, found.results, strict=True):
        truth = ms.win_chance(VIEW, 4, move=move)
        assert result.win_rate == pytest.approx(truth, abs=np.ptp(result.interval))
        assert result.adjusted_rate == pytest.approx(truth, abs=np.ptp(result.adjusted_interval))
        assert result.adjusted.var() <= result.won.var() or truth == 0
    assert found.difference("(3, 3)", "(0, 2)").games == 4000


def test_rollouts_resume_and_extend_on_workers(tmp_path):
    run = functools.partial(ms.rollouts, "greedy", VIEW, 4, [(0, 2), (3, 3)])
    first = run(games=30, checkpoint=tmp_path / "run")
    more = run(games=50, checkpoint=tmp_path / "run", workers=2)
    assert (more[0].resumed, more) == (30, run(games=50, seed=first.seed))
    assert (run(games=9, index=20, seed=first.seed)[1].won == more[1].won[20:29]).all()
    with pytest.raises(ms.MinesweeperError, match="already open"):
        ms.rollouts("greedy", VIEW, 4, (0, 0), games=5)


def test_solve_shows_rollouts(tmp_path, capsys):
    ms.write_position(path := tmp_path / "position.mine", np.array([[9, 1, 9, 9, 9, 9, 9]]), 2)
    assert main(["solve", str(path), "--rollouts", "50", "--seed", "1", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    names = [result["strategy"] for result in found["rollouts"]["results"]]
    assert names == [str(tuple(candidate["cell"])) for candidate in found["candidates"]]
    assert main(["solve", str(path), "--rollouts", "50"]) == 0
    assert f"\n{names[0]}  " in capsys.readouterr().out


def test_a_sweep_of_the_first_click(tmp_path, capsys):
    found = ms.sweep_starts("greedy", (3, 4), 2, games=40, seed=1)
    alone = ms.simulate("greedy", (3, 4), 2, games=40, seed=1, start=(1, 2))
    assert (found.win_rates[1, 2], found.adjusted_rates[1, 2]) == (
        alone.win_rate,
        alone.adjusted_rate,
    )
    some = ms.sweep_starts("random", (3, 4), 2, games=5, starts=[(0, 1)])
    assert np.argwhere(np.isfinite(some.win_rates)).tolist() == [[0, 1]]
    pytest.importorskip("matplotlib")
    line = "simulate --strategy simple --rows 3 --cols 4 --mines 2 --games 9 --sweep-start --plot"
    assert main([*line.split(), str(tmp_path / "map.png")]) == 0
    assert "win rate in percent" in capsys.readouterr().out
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_games_from_elsewhere_give_the_result_of_their_run():
    ours = ms.simulate(own.any_covered, **BOARD, games=30, review=True)
    moves = [[m.cells[0] for m in ms.replay(own.any_covered, **BOARD, index=i)] for i in range(30)]
    assert ms.result_from_moves(moves, **BOARD, name="any_covered") == ours
    later = [game[1:] for game in moves]
    assert (ms.result_from_moves(later, **BOARD, start=(0, 0)).adjusted == ours.adjusted).all()
    cut = ms.result_from_moves([moves[0][:-1], [*moves[1][:-1], TimeoutError("late")]], **BOARD)
    assert (cut.gave_up, cut.errors, ms.Comparison([ours, cut]).difference().games) == (
        1,
        {1: "late"},
        2,
    )
    with pytest.raises(ms.MinesweeperError, match="played on another board"):
        ms.result_from_moves(moves, **BOARD | {"seed": 4})
    with pytest.raises(ms.MinesweeperError, match="one first click"):
        ms.result_from_moves(later, **BOARD)
