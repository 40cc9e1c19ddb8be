"""Going through one game after it was played: what each move risked, and what was on offer."""
