"""Making and saving Matplotlib figures, without pyplot: no window opens, and no state is kept."""

import errno
import io
import os
import textwrap
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from minesweeper_np.core import extras
from minesweeper_np.core.atomic import replacing
from minesweeper_np.core.checks import quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.render import look

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FilePath = str | os.PathLike[str]

DPI = 150
# Without a date, the same picture is the same file.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def check_picture_path(path: FilePath) -> str:
    """The format that `path` asks for. Raises now what saving a picture there would raise later."""
    if not isinstance(path, str | os.PathLike):
        raise MinesweeperError(f"a picture needs a file name, got {quote(path)}")
    target = Path(path)
    kind = target.suffix[1:].lower()
    if kind not in _METADATA:
        raise MinesweeperError(
            f"a picture's name must end in .png, .svg or .pdf, got {quote(target.name)}"
        )
    extras.require("plot")
    if target.is_dir() or not target.parent.is_dir():
        code = errno.EISDIR if target.is_dir() else errno.ENOENT
        raise OSError(code, os.strerror(code), os.fspath(path))
    return kind


def new_figure(width: float, height: float, **options: Any) -> "Figure":
    """An empty figure of so many inches."""
    extras.require("plot")
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure((width, height), dpi=DPI, facecolor=look.PAPER, **options)
    FigureCanvasAgg(figure)
    # A notebook shows a figure by itself only once pyplot has been used.
    vars(figure)["_repr_png_"] = partial(png_bytes, figure, 2000)
    return figure


def set_title(ax: "Axes", title: str, *, inches: float) -> None:
    """A title wrapped to about `inches`, as plain text: a `$` in it starts no formula."""
    if not isinstance(title, str):
        raise MinesweeperError(f"title must be a string, got {quote(title)}")
    printable = "".join(
        letter if letter.isprintable() else "?" for letter in " ".join(title.split())
    )
    lines = textwrap.fill(printable, int(inches * 13), max_lines=4, placeholder=" ...")
    ax.set_title(lines, loc="left", color=look.INK, size=10, pad=8, parse_math=False, usetex=False)


def _write(figure: "Figure", file: BinaryIO, kind: str, dpi: float) -> None:
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": "minesweeper_np", "savefig.bbox": "standard"}):
        figure.savefig(file, format=kind, dpi=dpi, facecolor=look.PAPER, metadata=_METADATA[kind])


def save_figure(path: FilePath, figure: "Figure") -> None:
    """Write `figure` in the format of the ending. A failure leaves the old file whole."""
    kind = check_picture_path(path)
    with replacing(path) as file:
        _write(figure, file, kind, DPI)


def png_bytes(figure: "Figure", longest_side: int) -> bytes:
    """`figure` as a PNG, scaled down if a side would have more pixels than `longest_side`."""
    file = io.BytesIO()
    _write(figure, file, "png", min(DPI * 2 / 3, longest_side / max(figure.get_size_inches())))
    return file.getvalue()
