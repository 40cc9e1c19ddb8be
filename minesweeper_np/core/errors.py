"""The errors that bad input raises."""


class MinesweeperError(ValueError):
    """Bad input. The message names the cause, and nothing has been changed."""


class FormatError(MinesweeperError):
    """A file, link or game ID that cannot be read, or a board that a format cannot hold."""


class InconsistentPosition(MinesweeperError):
    """A position that no layout fits."""


class TooComplex(MinesweeperError):
    """A position that cannot be solved exactly within the budget."""


class TooManyLayouts(TooComplex):
    """A position that was solved, and that more layouts fit than the `limit` allows."""


class MissingExtra(MinesweeperError, ImportError):
    """A feature whose optional dependency is not installed."""
