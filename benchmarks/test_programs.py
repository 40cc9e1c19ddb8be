"""A trivial C program plays whole games, beside bare round trips over a pipe to that program."""

import shutil
import subprocess

import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side

FIRST_COVERED = r"""
#include <stdio.h>
#include <string.h>
int main(void) {
    char line[128], *mark;
    for (int rows; fgets(line, sizeof line, stdin) && sscanf(line, "%d", &rows); fflush(stdout))
        for (int row = 0, done = 0; row < rows && fgets(line, sizeof line, stdin); row++)
            if (!done && (done = !!(mark = strchr(line, '?'))))
                printf("%d %d\n", row, (int)(mark - line));
}
"""
REQUEST = b"16 30 99 0\n" + (b"?" * 30 + b"\n") * 16


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_moves_of_a_trivial_program(race, tmp_path):
    path = tmp_path / "first"
    subprocess.run(["cc", "-O2", "-xc", "-o", path, "-"], input=FIRST_COVERED.encode(), check=True)
    moves = 0

    @ms.batched
    def counting_twin(views, mines, context):
        nonlocal moves
        moves += len(views)
        return (views == ms.Cell.COVERED).reshape(len(views), -1).argmax(axis=1)

    def play(strategy):
        return ms.simulate(strategy, *ms.PRESETS["expert"], games=10_000, seed=2026)

    def round_trips():
        with subprocess.Popen([path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            for _ in range(moves):
                process.stdin.write(REQUEST)
                process.stdin.flush()
                process.stdout.readline()

    assert (play(counting_twin).opened == play(ms.program(path)).opened).all()
    ours = Side(lambda: play(ms.program(path)), units=moves)
    bare = Side(round_trips, units=moves, name="a bare pipe's round trip")
    race("a trivial C program, per expert move with its share of the game", ours, bare, rounds=3)
