"""Minesweeper for language models: questions with exact keys, and whole games in words."""

from minesweeper_np.language.asking import questions, reward, score
from minesweeper_np.language.text_game import TextGame

__all__ = ["TextGame", "questions", "reward", "score"]
