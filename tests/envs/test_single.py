import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest

import minesweeper_np as ms

gymnasium = pytest.importorskip("gymnasium")

NAME = "minesweeper_np.envs:Minesweeper-v0"


def started(**settings):
    """An environment after a first click that leaves the game open, and its layout."""
    env = gymnasium.make(NAME, shape=(5, 6), mines=8, **settings).unwrapped
    env.reset(seed=1)
    assert not env.step(0)[2]
    return env, env.game.layout.ravel()


@pytest.mark.parametrize("render_mode", [None, "ansi", "rgb_array"])
def test_check_env_finds_nothing(render_mode):
    from gymnasium.utils.env_checker import check_env

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(NAME, render_mode=render_mode).unwrapped)


@pytest.mark.parametrize(
    "settings",
    [{"observation": "one_hot", "start": True}, {"no_guess": True}, {"layouts": np.eye(4)}],
)
def test_check_env_accepts_the_other_settings(settings):
    from gymnasium.utils.env_checker import check_env

    check_env(gymnasium.make(NAME, **settings).unwrapped, skip_render_check=True)


def test_a_one_hot_observation_encodes_the_view():
    env, _ = started(observation="one_hot")
    assert np.array_equal(env.step(0)[0], ms.one_hot(env.game.view()))
    assert env.observation_space.shape == (10, 5, 6)


def layouts_played(env, seed, games):
    env.reset(seed=seed)
    for _ in range(games):
        yield int(env.game.layout.argmax())
        env.reset()


def test_given_layouts_are_played_in_order_or_drawn_by_the_seed():
    layouts = np.eye(6, dtype=bool).reshape(6, 2, 3)
    env = gymnasium.make(NAME, layouts=layouts).unwrapped
    assert list(layouts_played(env, 9, 8)) == [0, 1, 2, 3, 4, 5, 0, 1]
    env = gymnasium.make(NAME, layouts=layouts, shuffle=True).unwrapped
    first, other, again = (list(layouts_played(env, seed, 40)) for seed in (1, 2, 1))
    assert first == again != other
    assert set(first) == set(range(6))


@pytest.mark.parametrize(("start", "reward"), [((0, 0), 1), ((0, 2), -1)])
def test_a_game_that_its_start_decides_ends_at_the_first_step(start, reward):
    env = gymnasium.make(NAME, layouts=[[0, 0, 1]], start=start).unwrapped
    assert env.reset()[1]["action_mask"].all()
    assert [env.step(2)[1:4] for _ in range(2)] == [(reward, True, False), (0, True, False)]


def test_np_random_and_its_seed_decide_the_games():
    def games(env, **arguments):
        env.reset(**arguments)
        first = env.unwrapped.game.seed, env.unwrapped.game.index
        env.reset()
        return first, (env.unwrapped.game.seed, env.unwrapped.game.index)

    env = gymnasium.make(NAME)
    seed = env.np_random_seed  # read before there is any game
    assert games(env) == ((seed, 0), (seed, 1)) == games(env, seed=env.np_random_seed)
    played = []
    for seed in (1, 2, 1):
        env.np_random = np.random.default_rng(seed)
        played.append(games(env))
    assert games(env, seed=env.np_random_seed) == played[0] == played[2] != played[1]


def test_episodes_are_the_games_of_the_seed():
    env = gymnasium.make(NAME, shape=(16, 30), mines=99)
    resets = [{"seed": np.int64(5)}, {}, {"options": {"index": 2**64 - 1}}, {}, {"seed": 5}]
    for arguments, index in zip(resets, [0, 1, 2**64 - 1, 0, 0], strict=True):
        assert env.unwrapped.reset(**arguments)[1]["index"] == index
        game = ms.Game((16, 30), 99, seed=5, index=index)
        game.reveal(3, 10)
        assert np.array_equal(env.unwrapped.step(100)[0], game.view())
        assert np.array_equal(env.unwrapped.game.layout, game.layout)


def test_the_mask_is_the_covered_cells_and_then_all_cells():
    env, layout = started()
    view, *_, info = env.step(0)
    assert set(info) == {"action_mask", "index", "is_success"}
    assert (info["action_mask"].dtype, view.max()) == (np.int8, ms.Cell.COVERED)
    assert np.array_equal(info["action_mask"], view.ravel() == ms.Cell.COVERED)
    assert np.array_equal(env.action_masks(), info["action_mask"])
    assert env.step(layout.argmax())[4]["action_mask"].all()
    assert env.action_masks().all()


def test_the_default_rewards():
    env, layout = started()
    assert env.step(0)[1:4] == (-0.1, False, False)
    earned = env.game.opened / 22
    while (safe := np.flatnonzero(env.action_masks() & ~layout)).size and env.game.status < 2:
        _, reward, _, _, info = env.step(safe[0])
        earned += reward
    assert earned == pytest.approx(2)
    assert info["is_success"] is True
    env, layout = started()
    assert env.step(layout.argmax())[1:4] == (-1, True, False)
    assert env.step(0)[1:4] == (0, True, False)


def test_chosen_rewards():
    env, layout = started(rewards={"progress": 0, "safe": 0.5, "loss": -7, "wasted": -2})
    safe = np.flatnonzero(env.action_masks() & ~layout)[0]
    assert [env.step(cell)[1] for cell in (safe, safe, layout.argmax())] == [0.5, -2, -7]


def test_wasted_clicks_end_in_a_truncation():
    env, layout = started()
    assert [env.step(0)[3] for _ in range(29)] == [False] * 28 + [True]
    assert env.step(layout.argmax())[1:4] == (0, False, True)


def test_a_loss_on_the_last_step_is_no_truncation():
    env, layout = started(max_steps=2)
    assert env.step(layout.argmax())[2:4] == (True, False)


def test_frames():
    assert started()[0].render() is None
    lines = started(render_mode="ansi")[0].render().splitlines()
    assert [len(line) for line in lines] == [6] * 5
    assert lines[0][0] != "#" == lines[-1][-1]
    image = started(render_mode="rgb_array")[0].render()
    assert (image.shape, image.dtype) == ((120, 144, 3), np.uint8)


def test_an_environment_survives_pickle():
    env, _ = started()
    assert np.array_equal(pickle.loads(pickle.dumps(env)).step(29)[0], env.step(29)[0])


@pytest.mark.parametrize("action", [-1, 30, 1.0, True, (0, 0), None])
def test_bad_actions(action):
    with pytest.raises(ms.MinesweeperError, match="action"):
        started()[0].step(action)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mines": 81}, "got 81"),
        ({"mines": 75, "first_click": "opening"}, "do not fit"),
        ({"rewards": {"lose": -1}}, "'lose'"),
        ({"rewards": {"win": float("nan")}}, "nan"),
        ({"rewards": {"win": "1"}}, "'1'"),
        ({"rewards": [1]}, "dict"),
        ({"observation": "pixels"}, "'pixels'"),
        ({"start": (9, 0)}, "got 9"),
        ({"no_guess": "no"}, "True or False"),
        ({"no_guess": True, "start": False}, "from its start"),
        ({"no_guess": True, "layouts": [[0, 1]]}, "takes no layouts"),
        ({"shuffle": True}, "none were given"),
        ({"layouts": np.zeros((0, 2, 2))}, "no board"),
        ({"layouts": [[0, 1]], "shape": (2, 1)}, "the layouts are"),
        ({"layouts": [[0, 1]], "mines": 2}, "layout 0 has 1"),
        ({"max_steps": 0}, "max_steps"),
        ({"shape": (10**6, 10**6)}, "dense limit"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        gymnasium.make(NAME, **settings)


def test_a_step_before_the_first_reset():
    with pytest.raises(gymnasium.error.ResetNeeded):
        gymnasium.make(NAME).unwrapped.step(0)


def test_without_gymnasium_the_import_names_the_extra():
    code = "import sys; sys.modules['gymnasium'] = None; import minesweeper_np.envs"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install" in result.stderr.splitlines()[-1]


def test_given_layouts_must_keep_an_opening_that_is_asked_for():
    layouts = ms.generate(30, (9, 9), 20, seed=1, first_click="opening")
    settings = {"layouts": layouts, "first_click": "opening"}
    assert gymnasium.make(NAME, **settings, start=True).reset()[0][3, 3] == 0
    for start, message in [(None, "no start is fixed"), ((8, 8), r"at or beside \(8, 8\)")]:
        with pytest.raises(ms.MinesweeperError, match=message):
            gymnasium.make(NAME, **settings, start=start)
