"""No-guess boards from ms-toollib and from Tatham's Mines, which Debian has in sgt-puzzles."""

import os
import shutil
import subprocess

import numpy as np

START = (3, 3)
TATHAM = shutil.which("sgt-mines", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/games")


def toollib_boards(count, shape, mines):
    """Lists of lists, in which a mine is negative."""
    import ms_toollib

    return [ms_toollib.laymine_solvable_adjust(*shape, mines, *START)[0] for _ in range(count)]


def toollib_layouts(count, shape, mines):
    return np.array(toollib_boards(count, shape, mines)) < 0


def tatham_ids(count, shape, mines):
    """Game IDs from a fixed seed. Each has a start of its own."""
    settings = f"{shape[1]}x{shape[0]}n{mines}#1"
    command = [TATHAM, "--generate", str(count), settings]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
