"""Measure how far logic gets on a torus and on a hexagonal torus, and where it stops.

Run it as `python where_logic_stops.py picture.png`. It needs the `plot` extra.
A number after the path multiplies the boards that are played.

The curves follow Dempsey and Guinn (arXiv 2008.04116): an N x N torus with floor(p N^2) mines and
an opening at (0, 0). That opening may lead nowhere on a board of any size. So the threshold is
measured from an open band round the torus, as the density at which logic reaches the far side of
half of the boards. It is then extrapolated to an unbounded board.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product, repeat
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy import special, stats

import minesweeper_np as ms

TOPOLOGIES, LEVELS = ("torus", "hex-torus"), ("single", "numbers", "total")
BOARDS = {20: 500, 50: 200, 100: 80, 200: 30, 500: 10, 1000: 7}  # of each side, at each density
PERCENTS = range(2, 33, 2)
BAND_ROWS, SCAN_POINTS, RESAMPLES = 4, 7, 400
FITTED_SIDES = 4  # the largest ones
EXPONENT, OTHER_EXPONENTS = 3 / 4, (1 / 2, 1.0)  # 3/4 is that of percolation in the plane


class Study(NamedTuple):
    """One level on one topology. Each array has an entry for each side."""

    solved: np.ndarray  # for each of PERCENTS: the share, and the ends of its 95% interval
    flagged: np.ndarray
    thresholds: np.ndarray  # the estimate, and then the estimate from each resample
    inexact: int  # the boards on which a frontier was past the solver's budget
    seconds: float


def from_an_opening(side, percent, count, level, topology):
    """The shares of boards solved and of mines flagged, and how many boards were inexact."""
    mines, rule = percent * side**2 // 100, {"start": (0, 0), "topology": topology}
    seed = 100 * side + percent
    layouts = ms.generate(count, (side, side), mines, seed=seed, first_click="opening", **rule)
    found = ms.deduce(layouts, level=level, **rule)
    solved = stats.binomtest(int(found.cleared.sum()), count)
    shares = found.flagged / mines
    error = stats.t.ppf(0.975, count - 1) * stats.sem(shares)
    return (
        [solved.statistic, *solved.proportion_ci(method="wilson")],
        np.clip(shares.mean() + np.array([0, -error, error]), 0, 1),
        np.sum(~found.exact),
    )


def from_a_band(side, density, count, level, topology):
    """On how many boards logic reaches the far side, and how many were inexact."""
    mines = int(density * side**2)
    layouts = ms.generate(count, (side, side), mines, seed=mines + side**3, first_click="any")
    is_open = ~layouts & (np.arange(side) < BAND_ROWS)[:, None]
    views = np.where(is_open, ms.count_mines(layouts, topology=topology), ms.Cell.COVERED)
    found = ms.deduce(layouts, views=views, level=level, topology=topology)
    far_side = found.views[:, (side + BAND_ROWS) // 2]
    return np.sum((far_side < ms.Cell.COVERED).any(axis=1)), np.sum(~found.exact)


def logistic_fit(places, reached, count):
    """The middle and the width of the falling curve that fits best within the scan."""
    terms, weights = np.stack([np.ones_like(places), -places]), np.zeros(2)
    damping = 0.01  # keeps the fit finite where the boards change all at once
    for _ in range(25):  # Newton's method
        chances = special.expit(weights @ terms)
        slope = terms @ (reached - count * chances) - damping * weights
        bend = (terms * count * chances * (1 - chances)) @ terms.T + damping * np.eye(2)
        weights += np.linalg.solve(bend, slope)
    steepness = max(weights[1], damping)
    return np.clip(weights[0] / steepness, places[0], places[-1]), 1 / steepness


def study(topology, level, boards):
    """Go through the sides in order. Each scans the densities round the threshold of the last."""
    began, rng = time.process_time(), np.random.default_rng(1)
    solved, flagged, thresholds, inexact = [], [], [], 0
    centre, width, places = 0.38, 0.04, np.linspace(-4, 1, SCAN_POINTS)  # thresholds fall
    for side, count in boards.items():
        curves = [from_an_opening(side, p, count, level, topology) for p in PERCENTS]
        scan = [from_a_band(side, p, count, level, topology) for p in centre + width * places]
        inexact += sum(point[-1] for point in curves + scan)
        solved.append([point[0] for point in curves])
        flagged.append([point[1] for point in curves])
        middle, spread = logistic_fit(places, np.array(scan)[:, 0], count)
        chances = special.expit((middle - places) / spread)
        resamples = rng.binomial(count, chances, (RESAMPLES, SCAN_POINTS))
        middles = [middle, *(logistic_fit(places, again, count)[0] for again in resamples)]
        thresholds.append(centre + width * np.array(middles))
        centre, width = centre + width * middle, width * np.clip(spread, 0.4, 1)
    return Study(
        *map(np.array, (solved, flagged, thresholds)), inexact, time.process_time() - began
    )


def extrapolate(sides, thresholds, exponent=EXPONENT):
    """The slopes and limits of `limit + slope * side ** -exponent`, for each resample too."""
    sides, thresholds = sides[-FITTED_SIDES:], thresholds[-FITTED_SIDES:]
    return np.polyfit(sides**-exponent, thresholds, 1, w=1 / thresholds.std(axis=1))


def with_interval(estimates):
    low, high = 100 * np.quantile(estimates[1:], [0.025, 0.975])
    return f"{100 * estimates[0]:.2f} ({low:.2f} to {high:.2f})"


def report(studies, sides):
    print("Thresholds in % of mines, with 95% intervals")
    for (topology, level), found in studies.items():
        print(f"{topology}, {level}: {found.inexact} inexact boards, {found.seconds:.0f} s of CPU")
        for side, estimates in zip(sides, found.thresholds, strict=True):
            print(f"  side {side:<6}{with_interval(estimates)}")
        for exponent in (EXPONENT, *OTHER_EXPONENTS):
            limits = extrapolate(sides, found.thresholds, exponent)[1]
            print(f"  unbounded  {with_interval(limits)} with the exponent {exponent}")


def picture(studies, sides):
    figure = Figure(figsize=(10, 12), layout="constrained")
    panels = figure.subplots(5, len(LEVELS), sharey="row")
    for (topology, level), found in studies.items():
        column, kind = panels[:, LEVELS.index(level)], TOPOLOGIES.index(topology)
        shares = {"boards solved": found.solved, "mines flagged": found.flagged}
        for panel, (name, curves) in zip(column[2 * kind :], shares.items(), strict=False):
            for side, (share, low, high) in zip(sides, 100 * curves.mT, strict=True):
                panel.plot(PERCENTS, share, ".-", label=f"N = {side}")
                panel.fill_between(PERCENTS, low, high, alpha=0.12)
            panel.set(title=f"{topology}, {level}", xlabel="mines, %", ylabel=f"{name}, %")
        places, thresholds = sides**-EXPONENT, 100 * found.thresholds
        colour, ends = ("black", "tab:pink")[kind], [0, places[-FITTED_SIDES:][0]]
        errors = 1.96 * thresholds.std(axis=1)
        column[-1].errorbar(places, thresholds[:, 0], errors, fmt=".", c=colour, label=topology)
        column[-1].plot(ends, np.polyval(extrapolate(sides, thresholds)[:, 0], ends), c=colour)
        column[-1].set(title=f"from a band, {level}", xlabel="$N^{-3/4}$", ylabel="threshold, %")
    for panel in panels.flat:
        panel.grid(alpha=0.3)
    panels[0, 0].legend(fontsize="small")
    panels[-1, 0].legend(fontsize="small")
    return figure


def main(path, boards, run_each=map):
    cases, sides = list(product(TOPOLOGIES, LEVELS)), np.array(list(boards))
    found = run_each(study, *zip(*cases, strict=True), repeat(boards))
    studies = dict(zip(cases, found, strict=True))
    report(studies, sides)
    picture(studies, sides).savefig(path)


if __name__ == "__main__":
    path = sys.argv[1] if len(sys.argv) > 1 else "where_logic_stops.png"
    times = int(sys.argv[2]) if len(sys.argv) > 2 else 1
    with ProcessPoolExecutor() as pool:
        main(path, {side: times * count for side, count in BOARDS.items()}, pool.map)
