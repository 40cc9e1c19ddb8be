"""Reviews, checked against a list of every layout that fits."""

import tracemalloc
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

import minesweeper_np as ms
from tests.solver.plain_play import wins_by_cell

SHAPE, MINES = (3, 4), 3
LAYOUTS = np.array(
    [np.isin(np.arange(12), cells).reshape(SHAPE) for cells in combinations(range(12), MINES)]
)


def fitting(view):
    shown = view < ms.Cell.COVERED
    return LAYOUTS[((ms.count_mines(LAYOUTS) == view) & ~LAYOUTS)[:, shown].all(axis=1)]


def careless_game(rng):
    """A layout, and moves of every kind, some of which do nothing."""
    layout = LAYOUTS[rng.integers(len(LAYOUTS))]
    moves = [tuple(rng.choice(np.argwhere(~layout)))]
    for kind in rng.choice(["reveal", "flag", "chord"], 30, p=[0.2, 0.3, 0.5]):
        moves.append((str(kind), *rng.integers(SHAPE)))
    return layout, moves


def test_risks_and_verdicts_agree_with_the_layouts_that_fit():
    rng, seen = np.random.default_rng(1), set()
    for _ in range(120):
        found = ms.review(*careless_game(rng))
        for move in found.moves[1:]:
            view = found.view_before(move.number)
            layouts = fitting(view)
            risk = layouts[:, *np.transpose(move.cells)].any(axis=1).mean()
            least = layouts.mean(axis=0)[view >= ms.Cell.COVERED].min()
            assert (move.risk, move.least_risk) == pytest.approx((risk, least))
            assert (move.verdict == "certain mine") == (risk == 1)
            assert (move.verdict == "needless guess") == (least == 0 < risk < 1)
            assert (move.verdict == "riskier guess") == (0 < least < risk < 1)
            assert move.best == ms.best_move(view, MINES)
            assert (move.proof is not None) == (least == 0 < risk)
            assert move.proof is None or not layouts[:, *move.proof.cell].any()
            seen.add((move.verdict, len(move.cells) > 1))
        assert [move.hit for move in found.moves[:-1]] == [False] * (len(found.moves) - 1)
        assert found.moves[-1].hit == (found.result == "lost")
    assert len(seen) >= 9  # the five verdicts, of single cells and of chords


def test_the_chance_lost_agrees_with_exhaustive_play():
    rng, losses = np.random.default_rng(2), []
    for _ in range(15):
        found = ms.review(*careless_game(rng))
        for move in found.moves[1:]:
            if move.risk and len(move.cells) == 1:
                view = np.minimum(found.view_before(move.number), ms.Cell.COVERED)
                layouts = fitting(view)
                wins = wins_by_cell(view, layouts)
                lost = (max(wins.values()) - wins.get(move.cells[0], 0)) / len(layouts)
                assert move.chance_lost == pytest.approx(lost)
                losses.append(lost)
    assert min(losses) == 0 < max(losses)


def test_a_replay_of_greedy_has_the_guesses_of_its_run():
    board = {"shape": (9, 9), "mines": 16, "seed": 3}
    result, layouts = ms.simulate("greedy", games=8, **board), ms.generate(8, **board)
    for index, layout in enumerate(layouts):
        found = ms.review(layout, ms.replay("greedy", index=index, **board))
        assert (found.guesses, found.needless) == (result.guesses[index], 0)
        assert (found.result == "won") == result.won[index]


def test_the_words_name_the_move_and_the_proof():
    found = ms.review([[0, 1, 0, 0, 1]], [(0, 3), (0, 0), ("flag", 0, 2), (0, 4)])
    assert "The game was lost." in str(found)
    assert "Move 4: revealing (0, 4) was a guess with a risk of 50.0%" in str(found)
    found = ms.review([[0, 1, 0, 0, 0]], [(0, 0), (0, 1)])
    assert "Move 2: revealing (0, 1) was certain to hit a mine." in str(found)
    assert str(found.moves[1].proof) in str(found)


def test_a_first_click_on_a_mine_is_bad_luck():
    (move,) = ms.review([[1, 0, 0, 0]], [(0, 0), (0, 3)]).moves
    assert (move.verdict, move.risk, move.hit, move.is_mistake) == (
        "first click",
        0.25,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (None, "a layout and its moves"),
        ("00", "moves must be a list"),
        ([0, 0], r"move 1: it must be \(row, col\)"),
        ([(0, 0), (0, 4)], "move 2: col must be from 0 to 3"),
        ([("dig", 0, 0)], "move 1: its kind must be one of"),
    ],
)
def test_bad_moves_are_named(moves, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.review(LAYOUTS[0], moves)


def test_too_many_moves_are_refused_before_any_is_solved():
    with pytest.raises(ms.MinesweeperError, match="at most 1,000 moves"):
        ms.review(np.zeros((1000, 1000), dtype=bool), [(0, 0)] * 1001)


def test_a_board_that_is_all_mines():
    found = ms.review([[1, 1]], [(0, 1)])
    assert (found.result, found.moves[0].risk) == ("lost", 1)


def test_too_many_moves_are_refused_before_the_board_is_copied():
    layout = np.broadcast_to(False, (10_000, 10_000))
    tracemalloc.start()
    with pytest.raises(ms.MinesweeperError, match="at most 10 moves"):
        ms.review(layout, [(0, 0)] * 11)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < layout.size // 2


def test_a_risky_chord_on_a_large_board_needs_no_copy_for_each_subset_of_its_cells():
    layout = np.zeros((300, 300), dtype=bool)
    layout[0, 1] = layout[-1, ::2] = True
    tracemalloc.start()
    found = ms.review(layout, [(1, 1), ("flag", 0, 0), ("chord", 1, 1)])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (found.moves[1].risk, found.moves[1].exact) == (pytest.approx(7 / 8), True)
    assert peak < 500 * layout.size  # the chances of 127 subsets would take 1,016 bytes a cell


def test_the_risk_of_many_cells_at_once_is_exact():
    move = SimpleNamespace(cells=[(0, col) for col in range(3, 15)])
    found = ms.review([[0, 1] + [0] * 27 + [1]], [(0, 0), move]).moves[1]
    assert (found.risk, found.exact) == (pytest.approx(12 / 28), True)
