"""Strategies as a researcher would write them, in a module that workers can import."""

import os
import sys

import numpy as np

import minesweeper_np as ms

COVERED = 9


def any_covered(view, mines, rng):
    return rng.choice(np.argwhere(view == COVERED))


@ms.batched
def any_covered_at_once(views, mines, context):
    counts = (views == COVERED).reshape(len(views), -1).cumsum(axis=1)
    return (counts > (context.random() * counts[:, -1])[:, None]).argmax(axis=1)


@ms.guessing
def first_safest(views, mines, analysis):
    risks = analysis.probabilities.round(9) + (views != COVERED)
    return risks.reshape(len(views), -1).argmin(axis=1)


@ms.batched
def fails_in_game_17(views, mines, context):
    if 17 in context.index:
        raise RuntimeError("no idea")
    return any_covered_at_once(views, mines, context)


def dies(view, mines, rng):
    os._exit(1)


def dies_in_mid_answer(view, mines, rng):
    """Leave the parent the start of a long message, as a kill at the worst moment would."""
    frame = sys._getframe()
    while "pipe" not in frame.f_locals:
        frame = frame.f_back
    os.write(frame.f_locals["pipe"].fileno(), b"\0\1\0\0cut short")
    os._exit(1)
