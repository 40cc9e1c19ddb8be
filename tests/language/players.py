"""Players that know only the words that a model is sent."""

import json
import re

import numpy as np

import minesweeper_np as ms
from minesweeper_np.solver.guesses.safest import safest_cells


def view_in(message):
    if listed := re.search(r"^\[$.*^\]$", message, re.MULTILINE | re.DOTALL):
        rows = json.loads(listed[0])
    else:
        rows = [row.split() for row in re.findall(r"^ *\d+ \|(.*)", message, re.MULTILINE)]
    return np.array([[".12345678#".index(mark) for mark in row] for row in rows], np.uint8)


def total_in(prompt):
    stated = re.search(r"mines is exactly (\d+)", prompt)
    return stated and int(stated[1])


def reply_of(cells):
    return f"I think so. <answer>{', '.join(f'({row}, {col})' for row, col in cells)}</answer>"


def perfect(prompt, message):
    """The right reply to a question, or the move of `greedy`."""
    view = view_in(message)
    chances = ms.probabilities(view, total_in(prompt))
    if "Name all" in message:
        return reply_of(np.argwhere((view == 9) & (chances == ("certainly mines" in message))))
    return reply_of([divmod(safest_cells(view[None], chances[None])[0], view.shape[1])])


def careless(prompt, message):
    """The last covered cell."""
    return reply_of(np.argwhere(view_in(message) == 9)[-1:])


def mute(prompt, message):
    return "I would rather not."
