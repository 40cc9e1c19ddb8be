"""Questions beside the positions that they ask about, and a turn in words beside its solving."""

import minesweeper_np as ms
from benchmarks.conftest import Side
from minesweeper_np import language
from tests.language.players import perfect

BOARD = ms.PRESETS["beginner"]


def test_questions(race):
    ours = Side(lambda: language.questions(10_000, *BOARD, seed=1, proofs=False), units=10_000)
    bare = Side(
        lambda: ms.positions(10_000, *BOARD, seed=1, kind="safe"), units=10_000, name="positions"
    )
    race("a question on beginner, without its proof", ours, bare, within=3, rounds=3)


def new_games():
    return [language.TextGame(*BOARD, seed=1, index=index) for index in range(30)]


def test_a_turn(race):
    turns, views = [], []
    for number, game in enumerate(new_games()):
        message = game.prompt
        while not game.done:
            views.append(game.view())
            turns.append((number, reply := perfect(game.prompt, message)))
            message, _, _ = game.step(reply)
    ours = Side(lambda games: [games[n].step(reply) for n, reply in turns], new_games, len(turns))
    solving = Side(
        lambda: [ms.probabilities(view, BOARD[1]) for view in views],
        units=len(views),
        name="probabilities",
    )
    race("a turn of TextGame on beginner", ours, solving, within=3)
