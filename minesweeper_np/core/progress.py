"""The progress bar of every long job, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from minesweeper_np.core.checks import as_switch

_SHORTENED_FROM = 10**7  # such totals read as 12.5M


class ShowProgress(Protocol):
    """Takes how much is done in all, and a note to print after the bar."""

    def __call__(self, done: int, note: str = "") -> None: ...


@contextmanager
def progress_bar(
    total: int, unit: str, shown: bool | None, done: int = 0
) -> Iterator[ShowProgress]:
    """A function to call as the work goes on. With `shown=None`, only a terminal gets a bar."""
    if not (sys.stderr and sys.stderr.isatty() if shown is None else as_switch(shown, "progress")):
        yield lambda done, note="": None
        return
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # its thread would keep the workers from being forked

    def show(done: int, note: str = "") -> None:
        bar.set_postfix_str(note, refresh=False)
        bar.update(done - bar.n)

    with Bar(
        total=total,
        initial=done,
        unit=f" {unit}",
        unit_scale=total >= _SHORTENED_FROM,
        leave=bool(shown),  # a bar that nobody asked for clears itself away
        smoothing=0,
        miniters=1,
    ) as bar:
        yield show
