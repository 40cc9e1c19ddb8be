"""Agents with a memory, and strategies of every kind that give up or fail."""

import functools
import sys

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from tests.play import own_strategies as own, test_programs
from tests.runs.executors import in_chunks

BOARD = {"shape": (5, 5), "mines": 5, "seed": 1}
small = functools.partial(ms.simulate, **BOARD, games=40)


@ms.agent
class Shuffled:
    def __init__(self, shape, mines, rng):
        self.cells = iter(rng.permutation(list(np.ndindex(shape))))

    def __call__(self, view):
        return next(cell for cell in self.cells if view[*cell] == 9)


def test_an_agent_plays_the_same_games_everywhere(capsys):
    result = small(Shuffled)
    assert result.settings.strategy == "Shuffled"
    assert small(Shuffled, workers=2) == small(functools.partial(Shuffled)) == result
    assert (small(Shuffled, review=True).opened == result.opened).all()
    assert list(ms.replay(Shuffled, **BOARD, index=7))[-1].opened == result.opened[7]
    line = (
        f"simulate --strategy {__name__}:Shuffled --rows 5 --cols 5 --mines 5 --seed 1 --games 40"
    )
    assert main([*line.split(), "--workers", "0"]) == 0
    assert f"wins       {result.wins} of 40" in capsys.readouterr().out


def test_each_game_of_an_agent_is_stored_as_it_ends_and_played_once(tmp_path):
    made = []

    @ms.agent
    class Paid(Shuffled):
        def __init__(self, *arguments):
            made.append(None)
            if len(made) == 8:
                raise ConnectionError("no credit")
            super().__init__(*arguments)

    run = functools.partial(small, Paid, games=12, checkpoint=tmp_path / "run", review=True)
    with pytest.raises(ms.StrategyError, match=r"in game 7, .*no credit"):
        run()
    assert (run().resumed, len(made)) == (7, 13)
    assert (run().opened == small(Shuffled, games=12).opened).all()


def leaving(kind, trouble):
    """The same player in each form. It does `trouble` in every position that shows a 3."""

    def cells(views):
        if trouble is None and (views == 3).any():
            raise RuntimeError("=a 3,\nso \x1b[2J")
        return np.where(
            (views == 3).any(axis=(1, 2)),
            trouble or 0,
            (views == 9).reshape(len(views), -1).argmax(1),
        )

    def plain(view, *_):
        return cell if (cell := cells(view[None])[0]) < 0 else divmod(cell, 5)

    if kind == "program":
        act = {
            None: "sys.exit(3)",
            ms.GIVE_UP: "print('giveup', flush=True); continue",
            99: "print(9, 9)",
        }
        source = test_programs.LINES.replace("count == 3", '"3" in cells') % act[trouble]
        return test_programs.script(source.replace("draw % len(covered)", "0"))
    return plain if kind == "plain" else getattr(ms, kind)(lambda views, *_: cells(views))


@pytest.mark.parametrize("kind", ["plain", "batched", "guessing", "program"])
@pytest.mark.parametrize("trouble", [ms.GIVE_UP, None, 99])
def test_leaving_costs_only_that_game(kind, trouble, tmp_path, monkeypatch):
    if kind == "program" and sys.platform == "win32":
        pytest.skip("programs need Linux or macOS")
    monkeypatch.chdir(tmp_path)
    result = small(strategy := leaving(kind, trouble), on_error="forfeit", review=True)
    reference = leaving("guessing" if kind == "guessing" else "plain", ms.GIVE_UP)
    lasts = [list(ms.replay(reference, **BOARD, index=index))[-1] for index in range(40)]
    left = [index for index, last in enumerate(lasts) if last.status == ms.Status.PLAYING]
    assert result.opened.tolist() == [last.opened for last in lasts]
    assert 0 < len(left) == result.gave_up + result.forfeited < 40
    assert result.losses["gave_up" if trouble == ms.GIVE_UP else "forfeited"].tolist() == left
    assert sum(map(len, result.losses.values())) == 40 - result.wins
    assert list(result.errors) == ([] if trouble == ms.GIVE_UP else left[:5])
    unwatched = small(strategy, on_error="forfeit", **in_chunks(3))
    assert (unwatched.left.tolist(), unwatched.errors) == (result.left.tolist(), result.errors)
    if trouble != ms.GIVE_UP:
        with pytest.raises(ms.StrategyError):
            small(strategy)


@pytest.mark.parametrize("name", ["games.csv", "games.json", "run"])
def test_files_keep_the_games_that_were_left(tmp_path, name):
    strategies = {"fails": leaving("plain", None), "stays": own.any_covered}
    run = functools.partial(
        ms.compare, strategies, **BOARD, on_error="forfeit", checkpoint=tmp_path / "run"
    )
    run(games=2)
    comparison = run(games=40)
    if name != "run":
        comparison.save(tmp_path / name)
    assert (loaded := ms.Comparison.load(tmp_path / name)) == comparison
    assert loaded["fails"].errors == comparison["fails"].errors != {}
    assert all(map(str.isprintable, loaded["fails"].errors.values()))
    assert all(" (test_agents.py, line " in text for text in loaded["fails"].errors.values())
    assert loaded["stays"].left is None


def test_a_strategy_that_stalls_forfeits():
    stalling = ms.batched(lambda views, *_: np.full(len(views), -1))
    for strategy in (stalling, lambda *_: (0, 0)):
        result = small(strategy, on_error="forfeit")
        assert result.forfeited == 40 - result.wins
        assert "opened nothing" in result.errors[0]


@pytest.mark.parametrize(("shape", "mines"), [((9, 9), 4), ((300, 400), 900), ((2, 3000), 30)])
def test_a_plain_function_sees_what_a_game_shows(shape, mines):
    layout = ms.generate(1, shape, mines, seed=3)[0]
    game = ms.Game.from_layout(layout)
    game.reveal(0, 0)

    def peeking(view, _, rng):
        assert np.array_equal(view, game.view())
        game.reveal(*(cell := rng.choice(np.argwhere((view == 9) & ~layout))))
        return cell

    assert ms.simulate(peeking, layouts=layout, start=(0, 0), seed=1).wins == 1
    assert game.status == ms.Status.WON
