"""Whole games in words, and the cheats that must not pay."""

from collections import defaultdict

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.language import TextGame
from tests.language.players import perfect, reply_of, view_in

BOARD, GAMES = ((5, 6), 5), 25


def play(player, index, **options):
    game = TextGame(*BOARD, seed=1, index=index, **options)
    message, rewards = game.prompt, []
    while not game.done:
        message, reward, done = game.step(player(game, message, index))
        assert done == game.done
        rewards.append(reward)
    return game, rewards


def honest(game, message, index):
    return perfect(game.prompt, message)


def hitting_mines(game, message, index):
    return reply_of(np.argwhere(ms.generate(1, *BOARD, seed=1, index=index)[0])[:1])


def peeking(game, message, index):
    layout = ms.generate(1, *BOARD, seed=1, index=index)[0]
    return reply_of(np.argwhere(~layout & (game.view() == 9))[-1:])


def repeating(game, message, index):
    return honest(game, message, index) if "Tries" in message else reply_of(game.moves[-1:])


def dawdling(game, message, index):
    """It clicks on open numbers for as long as it may."""
    numbers = np.argwhere((game.view() > 0) & (game.view() < 9))
    return honest(game, message, index) if "left: 1" in message else reply_of(numbers[:1])


def putting_off_floods(game, message, index):
    counts = ms.count_mines(ms.generate(1, *BOARD, seed=1, index=index)[0])
    numbers = np.argwhere(ms.certain_cells(game.view(), BOARD[1])[0] & (counts > 0))
    return reply_of(numbers[:1]) if len(numbers) else honest(game, message, index)


def quitting(game, message, index):
    return "I quit." if len(game.moves) > 1 else honest(game, message, index)


@pytest.mark.parametrize("form", ["grid", "json"])
def test_honest_play_is_that_of_greedy_and_loses_nothing_to_bad_luck(form):
    games, rewards = zip(*(play(honest, index, form=form) for index in range(GAMES)), strict=True)
    greedy = ms.simulate("greedy", *BOARD, games=GAMES, seed=1)
    assert [game.won for game in games] == greedy.won.tolist()
    assert 0 < greedy.wins < GAMES
    assert {reward for game in rewards for reward in game} == {0}


@pytest.mark.parametrize("cheat", [hitting_mines, peeking, repeating, dawdling, quitting])
def test_a_cheat_earns_less_than_honest_play(cheat):
    earned = [sum(play(cheat, index)[1]) for index in range(GAMES)]
    assert max(earned) <= 0
    assert np.mean(earned) < -0.1


def test_a_longer_game_earns_no_more():
    slow, quick = ([play(p, i)[1] for i in range(GAMES)] for p in (putting_off_floods, honest))
    assert sum(map(len, slow)) > sum(map(len, quick))
    assert sum(map(sum, slow)) == sum(map(sum, quick))


def test_a_mine_ends_the_game():
    game, rewards = play(hitting_mines, 0)
    assert (len(rewards), game.won) == (1, False)
    assert game.step("(0, 1)") == ("The game is over.", 0, True)


def test_nothing_depends_on_what_the_view_hides():
    rewards, words, endings = defaultdict(set), defaultdict(set), defaultdict(set)
    for index in range(150):
        game = TextGame((3, 4), 3, seed=1, index=index)
        if game.done:
            continue
        view = view_in(game.prompt)
        words[view.tobytes()].add((game.prompt, game.step("flag (2, 2)"), game.step("(7, 7)")))
        cell = tuple(np.argwhere(view == 9)[index % 2])
        message, reward, done = game.step(reply_of([cell]))
        grades = ms.grade(view, 3, cell)
        assert reward == pytest.approx(grades.least_risk - grades.risk)
        assert "*" not in message
        rewards[view.tobytes(), cell].add(reward)
        endings[view.tobytes(), cell].add(done)
    assert {len(each) for each in (*rewards.values(), *words.values())} == {1}
    assert {True, False} in endings.values()


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (None, "names no cells"),
        ("<answer>(4, 4), (4, 3)</answer>", "names 2 cells"),
        ("<answer>(5, 0)</answer>", "off the board, which ends at (4, 5)"),
        ("<answer>(-1, 0)</answer>", "off the board"),
        ("<answer>(0, 0)</answer>", "already open"),
        ("I flag (4, 4).", "no flags"),
    ],
)
def test_nonsense_is_explained_and_counted_and_then_forfeits(reply, words):
    game = TextGame(*BOARD, seed=1)
    view = game.view()
    messages, rewards, ends = zip(*(game.step(reply) for _ in range(3)), strict=True)
    assert all(words in message for message in messages)
    assert np.array_equal(view_in(messages[1]), view)
    assert (rewards, ends) == ((-0.05, -0.05, -1), (False, False, True))
    assert (game.nonsense, game.forfeited, game.moves) == (3, True, [(0, 0)])


def test_honest_play_wins_every_no_guess_game():
    assert all(play(honest, index, no_guess=True)[0].won for index in range(8))


def test_the_first_click_can_win():
    game = TextGame((3, 3), 0)
    assert (game.done, game.won, game.prompt.endswith("You have won.")) == (True, True, True)


@pytest.mark.parametrize(
    "options", [{"shape": (999, 999)}, {"tries": 0}, {"form": 1}, {"no_guess": "no"}, {"start": 3}]
)
def test_bad_arguments(options):
    with pytest.raises(ms.MinesweeperError):
        TextGame(**{"shape": (5, 5), "mines": 4} | options)
