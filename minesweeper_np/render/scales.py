"""Colour scales. Each changes steadily in lightness, so it reads with no colour vision at all."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, ListedColormap

from minesweeper_np.core.arrays import Floats, Ints
from minesweeper_np.render import look

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_FAINTEST = 0.3  # of the way from a clear block to a full one, for a count of 1


@dataclass(frozen=True)
class Scale:
    """Colours from 0 to 1, the labels at some places among them, and what they stand for."""

    colours: Colormap
    ticks: dict[float, str]
    meaning: str


RISK_SCALE = Scale(
    ListedColormap(colormaps["YlOrBr"](np.linspace(0.12, 1, 256))),
    {percent / 100: str(percent) for percent in range(0, 101, 25)},
    "chance of a mine, %",
)


def risk_colours(risks: Floats) -> Floats:
    """The RGB of each chance of a mine; a cell that is certainly safe stands apart in blue."""
    safe = (risks == 0)[..., None]
    return np.where(safe, look.channels(look.LIGHT_BLUE), RISK_SCALE.colours(risks)[..., :3])


def count_colours(counts: Ints, most: int, meaning: str) -> tuple[Floats, Scale]:
    """The RGB of each count, and their scale: light for 0, then darker by logarithm to `most`."""
    clear = look.channels(look.LIGHT_BLUE)
    steps = np.linspace(_FAINTEST, 1, 256)[:, None]
    colours = ListedColormap(clear + steps * (look.channels(look.SLATE) - clear))
    decades = max(math.log10(most), 1)
    ticks = {
        power / decades: f"{10**power:,}" if power < 4 else "10" + str(power).translate(_RAISED)
        for power in range(0, int(decades) + 1, math.ceil(decades / 5))
    }
    shades = colours(np.log10(np.maximum(counts, 1)) / decades)[..., :3]
    return np.where((counts == 0)[..., None], clear, shades), Scale(colours, ticks, meaning)
