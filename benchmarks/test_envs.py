"""The vector environment beside Jumanji's, on 4,096 expert boards and one core each.

The policy's time is left out by playing each run once beforehand and timing a replay of its
actions. Ours restarts a board in the step that ends it, as Jumanji does, so every step is a click.
"""

import os

import numpy as np
import pytest

from benchmarks.conftest import Side

gymnasium = pytest.importorskip("gymnasium")

BOARDS, SHAPE, MINES = 4096, (16, 30), 99
CELLS = SHAPE[0] * SHAPE[1]
COVERED_IN_JUMANJI = -1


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
    envs = gymnasium.make_vec(
        "minesweeper_np.envs:Minesweeper-v0",
        BOARDS,
        shape=SHAPE,
        mines=MINES,
        autoreset_mode="SameStep",
    )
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


def jumanji_side(jax, safe_only, steps, autoreset):
    from jumanji import make, wrappers
    from jumanji.environments.logic.minesweeper.generator import UniformSamplingGenerator

    env = make("Minesweeper-v0", generator=UniformSamplingGenerator(*SHAPE, MINES))
    env = wrappers.VmapAutoResetWrapper(env) if autoreset else wrappers.VmapWrapper(env)
    step = jax.jit(env.step)
    first, _ = jax.jit(env.reset)(jax.random.split(jax.random.PRNGKey(1), BOARDS))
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

    name = "Jumanji" if autoreset else "Jumanji without auto-reset"
    return Side(replay, units=steps * BOARDS, name=name)


@pytest.fixture(scope="module")
def safe_clicks():
    """Long enough for every board to be dealt, won and dealt again."""
    return our_side(safe_only=True, steps=400)


def test_safe_clicks(race, jax, safe_clicks):
    theirs = jumanji_side(jax, safe_only=True, steps=2, autoreset=True)
    race("vector env step, safe clicks", safe_clicks, theirs, faster=100, rounds=3)


def test_safe_clicks_beside_no_autoreset(race, jax, safe_clicks):
    theirs = jumanji_side(jax, safe_only=True, steps=50, autoreset=False)
    race("vector env step, safe clicks", safe_clicks, theirs, faster=3, rounds=3)


def test_random_legal_clicks(race, jax):
    theirs = jumanji_side(jax, safe_only=False, steps=2, autoreset=True)
    ours = our_side(safe_only=False, steps=60)
    race("vector env step, random legal clicks", ours, theirs, faster=40, rounds=3)
