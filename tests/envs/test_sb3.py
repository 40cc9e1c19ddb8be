"""The Stable-Baselines3 environment, beside that library's own `DummyVecEnv`."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms

pytest.importorskip("sb3_contrib")

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from minesweeper_np.envs import MinesweeperEnv
from minesweeper_np.envs.sb3 import MinesweeperVecEnv
from tests.envs.test_vector import LAYOUTS, SMALL, VARIANTS


def plain(value):
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    return type(value), np.asarray(value).dtype, np.asarray(value).tolist()


def play(envs):
    envs.seed(7)
    envs.set_options({"index": 5})
    for _ in range(2):
        yield plain((envs.reset(), envs.reset_infos))
        for actions in np.random.default_rng(0).integers(12, size=(20, 4)):
            yield plain((envs.step(actions), envs.reset_infos, get_action_masks(envs)))
    yield plain(envs.render())


@pytest.mark.parametrize("variant", [{}, *VARIANTS[:2], *VARIANTS[3:]])
def test_it_equals_dummy_vec_env(variant):
    settings = {**SMALL, **variant, "render_mode": "rgb_array"}
    ours = MinesweeperVecEnv(4, **settings)
    theirs = DummyVecEnv([lambda: MinesweeperEnv(**settings)] * 4)
    assert list(play(ours)) == list(play(theirs))
    for name in ("observation_space", "action_space", "metadata"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert ours.get_attr("action_space", [1, 2]) == theirs.get_attr("action_space", [1, 2])


def test_given_layouts_are_shared_out_among_the_boards():
    envs = MinesweeperVecEnv(3, layouts=LAYOUTS)
    envs.seed(1)
    for first in (0, 3):
        envs.reset()
        assert np.array_equal(envs.batch.layouts, LAYOUTS[first : first + 3])


def test_one_index_for_all_boards_does_not_give_them_one_layout():
    envs = MinesweeperVecEnv(3, layouts=LAYOUTS)
    for options, games in [
        ({"index": 2}, [2, 3, 4]),
        ([{"index": n} for n in (4, 0, 1)], [4, 0, 1]),
    ]:
        envs.set_options(options)
        envs.reset()
        assert np.array_equal(envs.batch.layouts, LAYOUTS[games])


def test_boards_that_were_never_seeded_play_different_games_of_one_index():
    envs = MinesweeperVecEnv(3, (16, 16), 40, start=True)
    envs.set_options({"index": 5})
    envs.reset()
    assert len(np.unique(envs.batch.layouts, axis=0)) == 3


def test_what_the_boards_cannot_do_is_refused():
    envs = MinesweeperVecEnv(2)
    assert is_masking_supported(envs)
    assert not envs.has_attr("game")
    with pytest.raises(AttributeError, match="'step'"):
        envs.env_method("step", 0)
    with pytest.raises(ms.MinesweeperError, match="share"):
        envs.set_attr("name", 1, indices=0)
    envs.set_options([{"index": 1}, {}])
    with pytest.raises(ms.MinesweeperError, match="every board"):
        envs.reset()


def test_maskable_ppo_trains_on_it_and_wastes_no_click():
    rewards = {"win": 0, "loss": 0, "progress": 0, "wasted": -1}
    envs = VecMonitor(MinesweeperVecEnv(8, (4, 4), 2, observation="one_hot", rewards=rewards))
    model = MaskablePPO("MlpPolicy", envs, n_steps=16, batch_size=128, n_epochs=1, seed=1)
    model.learn(128)
    assert len(model.ep_success_buffer) == len(model.ep_info_buffer) > 8
    assert evaluate_policy(model, envs, n_eval_episodes=8) == (0, 0)


def test_the_training_example_runs(capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "examples" / "train_ppo.py"))
    example["main"](["--steps", "1", "--games", "20"])
    assert "trained  wins" in capsys.readouterr().out
