"""The vector environments are raced against their peers, on expert boards and one core each.

The policy's time is left out by playing each run once beforehand and timing a replay of its
actions. Ours restarts a board in the step that ends it, as Jumanji does, so every step is a click.

Jumanji is raced by three routes. Its own auto-reset wrapper deals a new board for every board at
every step, and keeps only those that it needs. Its quickest route is the one written here, which
deals only for the boards that ended. With no reset at all it is quicker still, though it then does
less work than we do. By every route it opens one cell per click, since it has no floods.
"""

import os

import numpy as np
import pytest

from benchmarks.conftest import Side

pytest.importorskip("gymnasium")

BOARDS, SHAPE, MINES = 4096, (16, 30), 99
CELLS = SHAPE[0] * SHAPE[1]
COVERED_IN_JUMANJI = -1
DEALT_AT_ONCE = 32
RANDOM_JOB = "vector environment, random legal clicks, per board and step"


@pytest.fixture(scope="module")
def jax():
    """JAX, imported on one core so that the threads it starts stay there."""
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("this system cannot hold a process to one core")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        pytest.importorskip("jumanji")
        yield pytest.importorskip("jax")
    finally:
        os.sched_setaffinity(0, cores)


def random_policy():
    """A function from (boards, cells) masks to a random allowed cell on each board."""
    rng = np.random.default_rng(0)
    ranks = rng.integers(1, 2**16, (2 * BOARDS, CELLS), dtype=np.uint16)

    def choose(allowed):
        low = rng.integers(BOARDS)
        return (ranks[low : low + BOARDS] * allowed).argmax(axis=1)

    return choose


def our_side(safe_only, steps):
    from minesweeper_np.envs import MinesweeperVectorEnv

    envs = MinesweeperVectorEnv(BOARDS, SHAPE, MINES, autoreset_mode="SameStep")
    envs.reset(seed=1)
    choose, actions = random_policy(), []
    for _ in range(steps):
        allowed = envs.action_masks()
        if safe_only:
            allowed &= ~envs.batch.layouts.reshape(BOARDS, CELLS)
        actions.append(choose(allowed))
        envs.step(actions[-1])

    def replay(_):
        for each in actions:
            last = envs.step(each)  # held through the next step, as a training loop holds it
        return last

    return Side(replay, lambda: envs.reset(seed=1), units=steps * BOARDS)


def resetting_only_the_ended(jax, env):
    """A step of all boards that then deals new ones, a few at a time, only where a game ended."""

    def deal(key):
        return env.reset(jax.random.split(key)[0])[0]

    def step(state, actions):
        state, timestep = jax.vmap(env.step)(state, actions)
        ended = jax.numpy.nonzero(timestep.last(), size=BOARDS, fill_value=BOARDS)[0]

        def deal_some(turn, state):
            boards = jax.lax.dynamic_slice(ended, (turn * DEALT_AT_ONCE,), (DEALT_AT_ONCE,))
            dealt = jax.vmap(deal)(state.key[boards])
            return jax.tree.map(lambda old, new: old.at[boards].set(new, mode="drop"), state, dealt)

        turns = -(-timestep.last().sum() // DEALT_AT_ONCE)
        state = jax.lax.fori_loop(0, turns, deal_some, state)
        return state, timestep.replace(observation=jax.vmap(env._state_to_observation)(state))

    return step


def jumanji_side(jax, safe_only, steps, route):
    from jumanji import make, wrappers
    from jumanji.environments.logic.minesweeper.generator import UniformSamplingGenerator

    env = make("Minesweeper-v0", generator=UniformSamplingGenerator(*SHAPE, MINES))
    routes = {
        "by its quickest route": resetting_only_the_ended(jax, env),
        "with no reset": wrappers.VmapWrapper(env).step,
    }
    step = jax.jit(routes[route])
    first, _ = jax.jit(jax.vmap(env.reset))(jax.random.split(jax.random.PRNGKey(1), BOARDS))
    state, choose, actions = first, random_policy(), []
    for _ in range(steps):
        allowed = np.asarray(state.board).reshape(BOARDS, CELLS) == COVERED_IN_JUMANJI
        if safe_only:
            np.put_along_axis(allowed, np.asarray(state.flat_mine_locations), False, axis=1)
        actions.append(jax.numpy.asarray(np.stack(np.divmod(choose(allowed), SHAPE[1]), axis=1)))
        state, _ = step(state, actions[-1])

    def replay():
        state = first
        for each in actions:
            state, _ = jax.block_until_ready(step(state, each))

    return Side(replay, units=steps * BOARDS, name=f"Jumanji {route}")


@pytest.fixture(scope="module")
def safe_clicks():
    """Long enough for every board to be dealt, won and dealt again."""
    return our_side(safe_only=True, steps=400)


@pytest.fixture(scope="module")
def random_clicks():
    return our_side(safe_only=False, steps=60)


def test_safe_clicks(race, jax, safe_clicks):
    theirs = jumanji_side(jax, safe_only=True, steps=50, route="with no reset")
    job = "vector environment, safe clicks, per board and step"
    race(job, safe_clicks, theirs, faster=3, rounds=3)


def test_random_legal_clicks(race, jax, random_clicks):
    theirs = jumanji_side(jax, safe_only=False, steps=8, route="by its quickest route")
    race(RANDOM_JOB, random_clicks, theirs, faster=1, rounds=3)


def test_sb3_vec_env(race):
    dummy = pytest.importorskip("stable_baselines3.common.vec_env").DummyVecEnv
    from minesweeper_np.envs import MinesweeperEnv
    from minesweeper_np.envs.sb3 import MinesweeperVecEnv

    boards, steps, rng = 1024, 10, np.random.default_rng(0)
    ours = MinesweeperVecEnv(boards, SHAPE, MINES)
    theirs = dummy([lambda: MinesweeperEnv(SHAPE, MINES)] * boards)

    def restart(envs):
        envs.seed(1)
        envs.reset()
        return envs

    restart(ours)
    actions = []
    for _ in range(steps):
        actions.append((rng.random((boards, CELLS)) * ours.action_masks()).argmax(axis=1))
        ours.step(actions[-1])

    def replay(envs):
        for each in actions:
            masks = np.stack(envs.env_method("action_masks"))  # as MaskablePPO asks for them
            last = envs.step(each)
        return masks, *last[:3]

    assert all(map(np.array_equal, replay(restart(ours)), replay(restart(theirs))))
    race(
        "Stable-Baselines3 VecEnv of 1,024 expert boards, with masks, per board and step",
        Side(replay, lambda: restart(ours), units=steps * boards),
        Side(replay, lambda: restart(theirs), units=steps * boards, name="DummyVecEnv"),
        faster=10,
        rounds=3,
    )
