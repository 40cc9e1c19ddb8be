"""The strategy "best" in a run."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.play.best import Guesser
from tests.solver.brute import fitting_layouts
from tests.solver.plain_play import guess_positions


def guesses(guesser, views, mines):
    return guesser(views, mines, ms.analyze(views, mines)).tolist()


@pytest.mark.parametrize(("shape", "mines"), [((16, 30), 99), ((8, 8), 14)])
def test_a_move_depends_on_the_position_alone(shape, mines):
    views = guess_positions(shape, mines, 30)
    together = guesses(Guesser(), views, mines)
    assert guesses(Guesser(), views[::-1], mines) == together[::-1]
    alone = [ms.best_move(view, mines) for view in views[::3]]
    assert alone == [divmod(cell, shape[1]) for cell in together[::3]]


def test_a_position_is_thought_about_once():
    guesser, views = Guesser(), guess_positions((8, 8), 14, 30)
    first = guesses(guesser, views[[0, 1, 0]], 14)
    assert guesser(views[[1, 0]], 14, analysis=None).tolist() == first[1:]


def test_the_memory_is_bounded_and_changes_no_move():
    views, guesser = guess_positions((8, 8), 14, 30), Guesser()
    guesser._cells = dict.fromkeys(range(1 << 17), 0)  # as after a long run
    assert (
        guesses(guesser, views, 14) == guesses(guesser, views, 14) == guesses(Guesser(), views, 14)
    )
    assert len(guesser._cells) < 1 << 17


def test_one_guesser_tells_boards_apart():
    guesser = Guesser()
    for shape, mines in (((2, 6), 1), ((3, 4), 1), ((3, 4), 10)):
        views = np.full((1, *shape), 9, np.uint8)
        assert guesses(guesser, views, mines) == guesses(Guesser(), views, mines)
    assert len(guesser._cells) == 3


def test_the_look_ahead_beats_greedy_over_every_layout_of_a_board():
    layouts = fitting_layouts(np.full((4, 5), 9, np.uint8), 4)
    rivals = ["greedy", "best:endgame=0"]
    comparison = ms.compare(rivals, layouts=layouts[~layouts[:, 0, 0]], start=(0, 0))
    assert comparison.difference().difference > 0.01


@pytest.mark.parametrize("option", ["lookahead=0", "fifty_fifties=0", "endgame=0"])
def test_each_option_changes_the_play(option):
    views = guess_positions((7, 9), 14, 30)
    name, value = option.split("=")
    assert guesses(Guesser(**{name: int(value)}), views, 14) != guesses(Guesser(), views, 14)


def test_effort_0_searches_only_small_endgames():
    few, more = np.full((3, 3), 9), np.full((3, 4), 9)
    assert "all 36 layouts" in ms.advise(few, 2, effort=0).reason
    assert "all 66 layouts" in ms.advise(more, 2).reason
    assert "layouts" not in ms.advise(more, 2, effort=0).reason


def test_more_effort_searches_larger_endgames():
    view = np.full((1, 56), 9)
    assert "by a search" not in ms.advise(view, 2).reason
    assert "all 1,540 layouts" in ms.advise(view, 2, effort=2).reason


@pytest.mark.parametrize("options", [{"effort": -1}, {"effort": 1.5}, {"endgame": "no"}])
def test_bad_options(options):
    with pytest.raises(ms.MinesweeperError, match=next(iter(options))):
        Guesser(**options)
