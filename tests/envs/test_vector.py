import copy

import numpy as np
import pytest

import minesweeper_np as ms

gymnasium = pytest.importorskip("gymnasium")

NAME = "minesweeper_np.envs:Minesweeper-v0"
MODES = ["NextStep", "SameStep", "Disabled"]
SMALL = {"shape": (3, 4), "mines": 2, "max_steps": 4}
# They hold 0 to 3 mines, so a click at (0, 0) wins some, loses some and leaves some open.
LAYOUTS = np.random.default_rng(0).random((7, 3, 4)) < np.linspace(0, 0.3, 7)[:, None, None]
VARIANTS = [
    {"observation": "one_hot"},
    {"start": True, "mines": 1},
    {"layouts": LAYOUTS, "mines": None},
    {"layouts": LAYOUTS, "mines": None, "shuffle": True, "start": (0, 0)},
    {"no_guess": True},
]


def make(size=4, **settings):
    return gymnasium.make_vec(NAME, size, **{**SMALL, **settings})


def plain(value):
    """Nested results as lists, with the dtype of each array."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple) or getattr(value, "dtype", None) == np.dtype(object):
        return [plain(each) for each in value]
    return value if value is None else (value.dtype, value.tolist())


def play(envs, steps=60, seed=(3, 2**63 + 1, 3, 0)):
    """Everything that the environment returns under seeded random actions."""
    rng = np.random.default_rng(0)
    yield envs.reset(seed=list(seed))
    for _ in range(steps):
        result = envs.step(rng.integers(12, size=len(seed)))
        ended = result[2] | result[3]
        yield result
        if envs.metadata["autoreset_mode"].value == "Disabled" and ended.any():
            views, info = envs.reset(options={"reset_mask": ended})
            if isinstance(info, dict):  # an entry counts only where its `_key` is true
                info = {key: each if key[0] == "_" else each[ended] for key, each in info.items()}
            yield views, info


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("settings", VARIANTS)
def test_every_setting_equals_the_single_environment(mode, settings):
    theirs = make(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings)
    ours = make(autoreset_mode=mode, **settings)
    assert ours.observation_space == theirs.observation_space
    assert list(map(plain, play(ours, 25))) == list(map(plain, play(theirs, 25)))


@pytest.mark.parametrize("mode", MODES)
def test_it_equals_gymnasiums_own_vectorizer(mode):
    theirs = make(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    ours = make(autoreset_mode=mode)
    assert type(ours).__name__ == "MinesweeperVectorEnv"
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    results = list(play(ours))  # kept uncopied: a later step must not change them
    assert [plain(each) for each in results] == [plain(each) for each in play(theirs)]
    steps = [each for each in results if isinstance(each, tuple) and len(each) == 5]
    assert any(step[3].any() for step in steps)
    assert any((step[1] > 1).any() for step in steps)
    assert not any((step[2] & step[3]).any() for step in steps)


@pytest.mark.parametrize("mode", MODES)
def test_changing_what_it_returns_changes_nothing(mode):
    def spoil(value):
        if isinstance(value, dict | tuple):
            for each in value.values() if isinstance(value, dict) else value:
                spoil(each)
        else:
            value[...] = 1

    envs, twin = make(autoreset_mode=mode), make(autoreset_mode=mode)
    spoil(envs.reset(seed=1))
    twin.reset(seed=1)
    for actions in np.random.default_rng(0).integers(12, size=(20, 4)):
        result = envs.step(actions)
        assert plain(result) == plain(twin.step(actions))
        assert np.array_equal(envs.action_masks(), result[4]["action_mask"])
        spoil(result)


def test_an_integer_seed_deals_the_games_round_the_boards():
    envs = make(3)
    assert envs.reset(seed=7)[1]["index"].tolist() == [0, 1, 2]
    assert envs.reset()[1]["index"].tolist() == [3, 4, 5]
    envs.step([0, 0, 0])
    assert np.array_equal(envs.batch.layouts, ms.generate(3, (3, 4), 2, seed=7, index=3))
    assert envs.reset(seed=7, options={"index": 100})[1]["index"].tolist() == [100, 101, 102]
    assert envs.reset(options={"index": [9, 5, 9]})[1]["index"].tolist() == [9, 5, 9]
    assert envs.reset(seed=[None, 2**64 - 1, None])[1]["index"].tolist() == [12, 0, 12]
    assert envs.batch.seeds.tolist() == [7, 2**64 - 1, 7]


def test_a_start_plays_the_games_of_simulate():
    @ms.batched
    def first_covered(views, mines, context):
        return (views == ms.Cell.COVERED).reshape(len(views), -1).argmax(axis=1)

    board = {"shape": (5, 5), "mines": 3, "first_click": "opening"}
    envs = make(200, **board, start=True, max_steps=None, autoreset_mode="Disabled")
    views, info = envs.reset(seed=3)
    assert info["is_success"].any()
    for _ in range(25):
        views, *_, info = envs.step(first_covered(views, 3, None))
    won = ms.simulate(first_covered, **board, games=200, seed=3).won
    assert np.array_equal(info["is_success"], won)


@pytest.mark.parametrize("method", ["uniform", "repair"])
def test_no_guess_boards_are_those_of_generate(method):
    board = {"shape": (6, 6), "mines": 6, "no_guess": True, "method": method, "start": (2, 3)}
    envs = make(100, **board, autoreset_mode="SameStep")
    layouts = ms.generate(700, **board, seed=4)
    envs.reset(seed=4)
    for actions in np.random.default_rng(0).integers(36, size=(6, 100)):
        views, *_, info = envs.step(actions)
        assert np.array_equal(envs.batch.layouts, layouts[info["index"]])
        assert (views[:, 2, 3] < ms.Cell.COVERED).all()
    assert info["index"].max() >= 300


@pytest.mark.parametrize("seed", [None, 5, [5, 9, 2, 2]])
def test_np_random_seed_replays(seed):
    envs = make()
    envs.reset(seed=seed)
    first = envs.step([0] * 4)
    envs.reset()
    envs.reset(seed=envs.np_random_seed)
    assert plain(envs.step([0] * 4)) == plain(first)


def test_setting_np_random_decides_an_unseeded_reset():
    envs, games = make(), []
    for seed in (1, 2, 1):
        envs.np_random = np.random.default_rng(seed)
        games.append((envs.reset()[1]["index"].tolist(), envs.batch.seeds.tolist()))
    assert games[0] == games[2] != games[1]


def test_a_masked_reset_leaves_the_other_boards():
    envs = make(2, mines=6)
    envs.reset(seed=1)
    before = envs.step([0, 0])[0]
    views, info = envs.reset(seed=2, options={"reset_mask": np.array([False, True])})
    assert np.array_equal(views[0], before[0])
    assert (views[1] == ms.Cell.COVERED).all()
    assert (envs.batch.seeds.tolist(), info["index"].tolist()) == ([1, 2], [0, 1])


def test_without_autoreset_an_ended_board_stays_as_it_is():
    envs = make(32, autoreset_mode="Disabled", max_episode_steps=2)
    envs.reset(seed=1)
    envs.step(np.full(32, 0))
    views, _, terminated, truncated, _ = envs.step(np.full(32, 11))
    assert terminated.any()
    assert np.array_equal(truncated, ~terminated)
    later = envs.step(np.full(32, 6))
    assert plain(later[:4]) == plain((views, np.zeros(32), terminated, truncated))


@pytest.mark.parametrize("mode", MODES)
def test_it_works_under_the_vector_wrappers(mode):
    wrappers = gymnasium.wrappers.vector

    def wrapped(envs):
        if mode != "SameStep":  # Gymnasium's observation wrappers refuse that mode
            envs = wrappers.FlattenObservation(envs)
        return wrappers.RecordEpisodeStatistics(wrappers.ClipReward(envs, -0.5, 0.5))

    ours = wrapped(make(autoreset_mode=mode))
    theirs = wrapped(make(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}))
    assert [plain(r[0]) for r in play(ours)] == [plain(r[0]) for r in play(theirs)]
    assert ours.episode_count == theirs.episode_count > 20
    listed = list(play(wrappers.DictInfoToList(make(autoreset_mode=mode)), steps=10))
    assert listed[0][1][2]["action_mask"].shape == (12,)


def test_the_mode_is_of_one_instance():
    assert make(autoreset_mode="SameStep").metadata != make().metadata


@pytest.mark.parametrize("render_mode", ["ansi", "rgb_array"])
def test_frames_are_those_of_the_single_environment(render_mode):
    frames = []
    for how in ("sync", None):
        envs = make(render_mode=render_mode, vectorization_mode=how)
        list(play(envs, steps=2))
        frames.append(envs.render())
    assert np.array_equal(*frames)


@pytest.mark.parametrize(
    "call",
    [
        lambda envs: envs.step([0, 0, 0, -1]),
        lambda envs: envs.step([0, 0, 0, 12]),
        lambda envs: envs.step([0, 0]),
        lambda envs: envs.step([0.5] * 4),
        lambda envs: envs.reset(seed=[1, 2]),
        lambda envs: envs.reset(seed=[1, 2, 3, -4]),
        lambda envs: envs.reset(seed=1, options={"index": -1}),
        lambda envs: envs.reset(options={"reset_mask": np.ones(3, dtype=bool)}),
        lambda envs: envs.reset(options={"reset_mask": [0, 1, 1, 0]}),
        lambda envs: envs.reset(options={"mask": None}),
    ],
)
def test_bad_calls_change_nothing(call):
    envs = make()
    list(play(envs, steps=3))
    twin = copy.deepcopy(envs)
    with pytest.raises(ms.MinesweeperError):
        call(envs)
    for cell in range(8):
        assert plain(envs.step([cell] * 4)) == plain(twin.step([cell] * 4))


def test_bad_settings_and_a_step_before_the_first_reset():
    for settings in ({"size": 0}, {"autoreset_mode": "never"}, {"render_mode": "human"}):
        with pytest.raises(ms.MinesweeperError):
            make(**settings)
    with pytest.raises(gymnasium.error.ResetNeeded):
        make().step([0] * 4)
