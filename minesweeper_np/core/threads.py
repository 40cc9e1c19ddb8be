"""Threads for labelling one very large board, during which SciPy releases Python's lock.

They live only for one stage, so a process never has any left when it forks its workers.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from minesweeper_np.core.checks import as_int

MAX_THREADS = 256
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_threads = 1


def set_threads(count: int) -> int:
    """Let the floods of a very large dense board use `count` threads.

    The default is 1, and the results never depend on it. Returns the number that was set before.

    >>> before = set_threads(2)
    >>> set_threads(before)
    2
    """
    global _threads
    before, _threads = _threads, as_int(count, "count", 1, MAX_THREADS)
    return before


def thread_count() -> int:
    """What `set_threads` has allowed."""
    return _threads


def in_threads(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`function` of each item, in order."""
    if min(_threads, len(items)) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(_threads) as pool:
        return list(pool.map(function, items))
