"""Runs, their files and data sets on boards that are not square."""

import json
import shutil
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from tests.reference import COVERED

NAMES = ["torus", "hex", "hex-torus", "cross", "knight"]
SAMPLES = Path(__file__).with_name("samples")


def first_covered(view, mines, rng):
    return divmod(int((view == COVERED).argmax()), view.shape[1])


@ms.batched
def first_covered_of_each(views, mines, context):
    assert context.topology != "square"
    return (views == COVERED).reshape(len(views), -1).argmax(axis=1)


def fails_after_a_two(view, mines, rng):
    return "no move" if view[0, 0] == 2 else first_covered(view, mines, rng)


def plain_greedy(game):
    """Play to the end, and return the number of guesses."""
    steps, guesses = {"topology": game.topology}, 0
    neighbours = ms.count_mines(np.ones(game.shape, bool), **steps)
    game.reveal(0, 0)
    while game.status == ms.Status.PLAYING:
        covered = game.view() == COVERED
        risks = np.where(covered, ms.probabilities(game.view(), game.mines, **steps), 2)
        ranks = 10 * neighbours + ms.count_mines(covered, **steps)
        ranks[risks > risks.min() * (1 + 1e-9)] = 255
        guesses += risks.min() > 0
        cells = np.flatnonzero(risks == 0) if risks.min() == 0 else [ranks.argmin()]
        for cell in cells:
            game.reveal(*divmod(int(cell), game.shape[1]))
    return guesses


@pytest.mark.parametrize("topology", NAMES)
@pytest.mark.parametrize(("shape", "mines", "games"), [((6, 7), 8, 12), ((5, 64), 40, 2)])
def test_greedy_plays_as_a_plain_player_does(topology, shape, mines, games):
    result = ms.simulate("greedy", shape, mines, games=games, seed=1, topology=topology)
    for index in range(games):
        game = ms.Game(shape, mines, seed=1, index=index, topology=topology)
        assert plain_greedy(game) == result.guesses[index]
        assert game.opened == result.opened[index]


@pytest.mark.parametrize("topology", NAMES)
@pytest.mark.parametrize("strategy", ["random", "simple", "greedy", "best", first_covered])
def test_a_replay_a_review_and_a_game_agree_with_the_run(topology, strategy):
    board = {"shape": (6, 7), "mines": 6, "seed": 2, "topology": topology}
    result = ms.simulate(strategy, games=5, **board)
    assert np.array_equal(ms.simulate(strategy, games=5, review=True, **board).won, result.won)
    for index in range(5):
        game = ms.Game(index=index, **board)
        for move in ms.replay(strategy, index=index, **board):
            for cell in move.cells:
                game.reveal(*cell)
            assert game.opened == move.opened
        assert (game.opened, game.status == ms.Status.WON) == (
            result.opened[index],
            result.won[index],
        )
        assert result.bbbv[index] == ms.board_stats(game.layout, topology=topology).bbbv


@pytest.mark.parametrize("topology", [*NAMES, "wrapped:0,2/1,0/1,1"])
@pytest.mark.parametrize("strategy", ["greedy", "best", first_covered_of_each])
def test_luck_sums_to_zero_over_all_layouts(topology, strategy):
    """Seeded games meet every layout of a tiny board, and a layout settles its game's luck."""
    board = {"shape": (3, 5), "mines": 2, "seed": 1, "topology": topology}
    _, firsts = np.unique(ms.generate(700, **board), axis=0, return_index=True)
    assert len(firsts) == len(list(combinations(range(14), 2)))
    result = ms.simulate(strategy, games=700, review=not isinstance(strategy, str), **board)
    luck = (result.won - result.adjusted)[firsts]
    assert abs(luck.mean()) < 1e-5 < luck.std()


def test_the_other_runs_take_a_topology():
    board = {"games": 20, "seed": 1, "topology": "hex"}
    alone = ms.simulate("greedy", (4, 5), 4, **board)
    assert ms.sweep("greedy", (4, 5), [4], **board) == [alone]
    assert ms.compare(["greedy", "best"], (4, 5), 4, **board)[0] == alone
    assert ms.sweep_starts("greedy", (4, 5), 4, starts=[(0, 0)], **board).results == [alone]
    layouts = ms.generate(20, (4, 5), 4, seed=1)
    given = ms.simulate("greedy", layouts=layouts, start=(0, 0), **board)
    assert np.array_equal(given.opened, alone.opened)
    moves = [
        [
            cell
            for move in ms.replay("greedy", (4, 5), 4, seed=1, topology="hex")
            for cell in move.cells
        ]
    ]
    recorded = ms.result_from_moves(moves, (4, 5), 4, seed=1, topology="hex")
    assert (recorded.opened[0], recorded.settings.topology) == (alone.opened[0], "hex")
    # On hexagons (1, 1) does not touch the corner, so it cannot hold the only mine.
    found = ms.rollouts("greedy", [[1, 9], [9, 9]], 1, [(1, 1)], **board)
    assert found[0].opened.min() == 2
    with pytest.raises(ms.MinesweeperError, match="topology is 'hex' in one"):
        ms.Comparison([alone, ms.simulate("greedy", (4, 5), 4, games=20, seed=1)])


def test_the_codingame_protocol_is_refused():
    bot = ms.program([sys.executable, "-c", "pass"], protocol="codingame")
    with pytest.raises(ms.MinesweeperError, match="CodinGame protocol is only for the square"):
        ms.simulate(bot, (16, 30), 99, games=1, first_click="opening", topology="torus")


def sample_run(**options):
    board = {"games": 12, "seed": 3, "topology": "hex-torus", "on_error": "forfeit"}
    return ms.simulate(fails_after_a_two, (4, 5), 3, **board | options)


@pytest.mark.parametrize("name", ["result-v3.csv", "result-v3.json", "checkpoint-v3.txt"])
def test_the_samples_of_format_3_load(name):
    stored, fresh = ms.Result.load(SAMPLES / name), sample_run()
    assert (stored.settings.topology, stored.errors) == ("hex-torus", fresh.errors)
    assert stored.forfeited > 0
    for column, values in fresh.columns().items():
        assert np.array_equal(stored.columns()[column], values)


def test_a_checkpoint_resumes_only_on_its_own_topology(tmp_path):
    path = shutil.copy(SAMPLES / "checkpoint-v3.txt", tmp_path)
    with pytest.raises(ms.MinesweeperError, match="topology 'hex-torus', not 'square'"):
        sample_run(checkpoint=path, same_strategy=True, topology="square")
    resumed = sample_run(checkpoint=path, same_strategy=True, games=20)
    assert (resumed.resumed, resumed) == (12, sample_run(games=20))


def test_only_older_results_may_lack_a_topology(tmp_path):
    assert ms.Result.load_all(SAMPLES / "result-v2.csv")[0].settings.topology == "square"
    table = json.loads((SAMPLES / "result-v3.json").read_text())
    del table["topology"]
    (path := tmp_path / "cut.json").write_text(json.dumps(table))
    with pytest.raises(ms.FormatError, match="states no topology"):
        ms.Result.load(path)


@pytest.mark.parametrize("topology", NAMES)
def test_a_data_set_follows_its_topology(topology, tmp_path):
    steps, path = {"topology": topology}, tmp_path / "set.jsonl"
    data = ms.positions(60, (5, 5), 4, seed=1, **steps)
    assert np.allclose(data.probabilities, ms.probabilities(data.views, 4, **steps))
    assert np.array_equal(data.difficulty, ms.difficulty(data.views, 4, **steps))
    shifts = list(np.ndindex(5, 5)) if data.topology.wrap else [(0, 0)]
    turns = ms.symmetries((5, 5), **steps)
    kinds = {
        min(np.roll(turn.views(view), by, (0, 1)).tobytes() for turn in turns for by in shifts)
        for view in data.views
    }
    assert len(kinds) == len(data)
    for file in (tmp_path / "set.npz", path):
        data.save(file)
        loaded = ms.Positions.load(file)
        assert (loaded.topology, loaded.views.tolist()) == (topology, data.views.tolist())
    line = path.read_text().splitlines()[0]
    for text in (line, json.loads(line)["board"]):
        (tmp_path / "one.txt").write_text(text)
        with pytest.raises(ms.MinesweeperError, match="topology"):
            ms.read_position(tmp_path / "one.txt", topology="square")


def test_the_sample_of_a_data_set_with_a_topology_loads():
    data = ms.Positions.load(SAMPLES.parents[1] / "datasets" / "samples" / "hex-v2.npz")
    assert (len(data), data.topology) == (3, "hex")
    assert np.allclose(data.probabilities, ms.probabilities(data.views, 3, topology="hex"))


def test_the_commands_take_a_topology(tmp_path, capsys):
    board = "--rows 5 --cols 5 --mines 4 --seed 1 --topology hex --workers 0"
    for command, shown in {
        "simulate --games 5": "5 x 5 hex",
        "simulate --replay 1": "(topology: hex)",
        "compare simple greedy --games 5": "5 x 5 hex",
        f"positions --count 3 --json -o {(tmp_path / 'set.npz').as_posix()}": '"topology": "hex"',
    }.items():
        main(f"{command} {board}".split())
        assert shown in capsys.readouterr().out
