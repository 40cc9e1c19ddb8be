"""No-guess layouts by repair, checked by a plain player."""

import hashlib
import json

import numpy as np
import pytest
from scipy import ndimage

import minesweeper_np as ms
from minesweeper_np.boards import repair
from minesweeper_np.cli.main import main
from tests.deduction.plain_player import by_counting

EXPERT = (16, 30)


def repaired(count, shape, mines, **options):
    return ms.generate(count, shape, mines, no_guess=True, method="repair", **{"seed": 1} | options)


@pytest.mark.parametrize("first_click", ["safe", "opening", "any"])
@pytest.mark.parametrize(
    ("count", "shape", "mines", "start"),
    [
        (6, (9, 9), 30, (4, 4)),
        (2, EXPERT, 200, (15, 0)),
        (3, (3, 20), 12, (1, 19)),
        (2, (4, 4), 0, (0, 0)),
        (1, (5, 130), 150, (2, 56)),  # across the cuts between tiles
    ],
)
def test_a_plain_player_clears_them(count, shape, mines, start, first_click):
    layouts = repaired(count, shape, mines, start=start, first_click=first_click)
    assert layouts.sum(axis=(1, 2)).tolist() == [mines] * count
    assert not layouts[:, *start].any()
    if first_click == "opening":
        assert not ms.count_mines(layouts)[:, *start].any()
    for layout in layouts:
        clicked = np.zeros(shape, dtype=bool)
        clicked[start] = True
        revealed = by_counting(layout, clicked, pairs=True) < ms.Cell.COVERED
        assert (revealed == ~layout).all()


@pytest.mark.parametrize(("shape", "mines"), [((12, 12), 50), ((120, 70), 2300)])
def test_a_board_does_not_depend_on_its_stack(shape, mines):
    layouts = repaired(4, shape, mines)
    assert (repaired(1, shape, mines, index=2)[0] == layouts[2]).all()
    assert len({layout.tobytes() for layout in layouts}) == 4


@pytest.mark.parametrize(
    ("count", "shape", "mines", "first_click", "digest"),
    [
        (5, EXPERT, 170, "opening", "03acf8360a2e404e"),
        (5, (9, 9), 25, "safe", "c382fe57d76dafbd"),
        (1, (200, 150), 6600, "safe", "8f14213db2ea320c"),
    ],
)
def test_seeds_keep_their_boards(count, shape, mines, first_click, digest):
    layouts = repaired(count, shape, mines, first_click=first_click)
    assert hashlib.sha256(layouts.tobytes()).hexdigest()[:16] == digest


def test_mines_are_spread_over_the_whole_board():
    layouts = repaired(100, EXPERT, 200, first_click="opening")
    thirds = [layouts[..., low : low + 10].mean() for low in (0, 10, 20)]
    assert max(thirds) - min(thirds) < 0.07
    buried = layouts & ~ndimage.binary_dilation(~layouts, np.ones((1, 3, 3)))
    assert buried.sum() < 0.07 * layouts.sum()


@pytest.mark.parametrize(
    ("shape", "mines", "message"),
    [
        (EXPERT, 241, "at most half of a board.*up to 240 mines"),
        ((2, 30), 5, "at least 3 rows and columns"),
        ((20_000, 20_000), 5, "up to 100,000,000 cells"),
        ((3, 3), 4, "repair cannot fit 4 mines on a 3 x 3 board"),
    ],
)
def test_what_repair_cannot_make_is_refused(shape, mines, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        repaired(2, shape, mines)


def test_passes_that_get_no_cheaper_are_given_up(monkeypatch):
    monkeypatch.setattr(repair, "_SPARE_ROUNDS", 0)
    monkeypatch.setattr(repair, "_ROUNDS_PER_FIRST_ROUND", 0)
    with pytest.raises(ms.MinesweeperError, match="use fewer mines, a wider board or another"):
        repaired(5, EXPERT, 200)


def test_the_method_is_checked():
    with pytest.raises(ms.MinesweeperError, match="no_guess=True"):
        ms.generate(1, EXPERT, 99, method="repair")
    with pytest.raises(ms.MinesweeperError, match="method must be one of 'uniform', 'repair'"):
        ms.generate(1, EXPERT, 99, no_guess=True, method="mend")


def test_the_command(capsys):
    board = "--rows 9 --cols 9 --mines 30 --seed 1"
    assert main(f"generate {board} --no-guess --method repair --json".split()) == 0
    (lines,) = json.loads(capsys.readouterr().out)["layouts"]
    assert [[cell == "*" for cell in line] for line in lines] == repaired(1, (9, 9), 30)[0].tolist()
