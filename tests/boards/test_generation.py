import numpy as np
import pytest

import minesweeper_np as ms


@pytest.mark.parametrize(
    ("first_click", "start", "clicked"),
    [
        ("safe", None, (0, 0)),
        ("any", None, (0, 0)),
        ("opening", None, (2, 3)),
        ("opening", (4, 0), (4, 0)),
        ("safe", (1, 8), (1, 8)),
    ],
)
@pytest.mark.parametrize("mines", [0, 8, 36])
def test_layouts_are_those_of_game(first_click, start, clicked, mines):
    options = {"seed": 4, "first_click": first_click}
    layouts = ms.generate(5, (5, 9), mines, index=10, start=start, **options)
    assert (layouts.dtype, layouts.flags.c_contiguous) == (bool, True)
    for index, layout in enumerate(layouts, 10):
        game = ms.Game((5, 9), mines, index=index, **options)
        game.reveal(*clicked)
        assert np.array_equal(layout, game.layout)


def test_a_layout_does_not_depend_on_the_count_and_indices_wrap():
    many = ms.generate(5000, (16, 30), 99, seed=1, index=2**64 - 3000)
    assert np.array_equal(many[3000:], ms.generate(2000, (16, 30), 99, seed=1))
    assert (many.sum(axis=(1, 2)) == 99).all()


def test_no_seed_gives_fresh_layouts():
    assert not np.array_equal(ms.generate(1, (16, 30), 99), ms.generate(1, (16, 30), 99))


def test_no_guess_layouts_do_not_depend_on_the_count():
    options = {"seed": 1, "first_click": "opening", "start": (0, 2), "no_guess": True}
    layouts = ms.generate(6, (6, 6), 8, index=2**64 - 3, **options)
    assert not ms.needs_guess(layouts, start=(0, 2)).any()
    assert np.array_equal(layouts[3:], ms.generate(3, (6, 6), 8, **options))


def test_no_layouts():
    assert ms.generate(0, (2, 3), 1).shape == (0, 2, 3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"count": -1}, "count"),
        ({"count": 10**10}, "dense limit"),
        ({"mines": 9}, "got 9"),
        ({"start": (3, 0)}, "row"),
        ({"index": 2**64}, "index"),
        ({"seed": "x"}, "seed"),
        ({"first_click": "opening"}, "do not fit"),
    ],
)
def test_bad_arguments(changes, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.generate(**{"count": 1, "shape": (3, 3), "mines": 1, **changes})
