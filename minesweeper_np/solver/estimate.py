"""Estimated chances for a position that is too tangled to solve.

The web is narrowed as far as small tables can, which proves most of its certain cells. Its numbers
are then joined into clusters, each of which is summed exactly, so the short loops that mislead
belief propagation lie inside them. Beliefs pass only between the clusters. Meanwhile the weight of
a mine is steered toward the total, if there is one.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, logsumexp

from minesweeper_np.core.arrays import Floats, Ints, fold, segment_members, segment_starts, sums
from minesweeper_np.solver.counting.constraints import EVEN, Constraints, mine_chances
from minesweeper_np.solver.counting.elimination import sum_up, weigh_down
from minesweeper_np.solver.counting.webs import Web

_PROVING_CAP, _CLUSTER_CAP = 2**10, 2**12  # of the entries of a table
_MOST_CAP_BY_NUMBERS = 2**25  # a huge web has smaller clusters, which bounds the memory
_ROUNDS, _DAMPING, _TILTS = 12, 0.5, 3
_MOST_LOG_ODDS, _MOST_TILT, _CLOSE_TILT = 25.0, 8.0, 0.03
_VALUES = 9  # of a variable, at most


class Estimate(NamedTuple):
    """The estimate for one position."""

    chances: Floats  # of each frontier cell, and then of the interior
    log_layouts: float  # minus infinity if it is proved that none fits


def estimate_position(constraints: Constraints, web: Web | None) -> Estimate:
    """Estimate the one position of `constraints`, with its `web` if that has been narrowed."""
    frontiers, (interior,), total, density, _ = constraints
    if web is None:
        web = Web(frontiers)
        web.narrow(0, (_PROVING_CAP,))
    if web.culprit is not None:
        return Estimate(np.full(len(frontiers.place) + 1, EVEN), -np.inf)
    web.plan(min(_CLUSTER_CAP, _MOST_CAP_BY_NUMBERS // len(frontiers.degree)), 0)
    if total is None:
        chances, log_sum = _at_tilt(web, float(logit(density)), interior)
        return Estimate(
            chances, max(log_sum if density == EVEN else _at_tilt(web, 0, interior)[1], 0)
        )
    cells, mines = np.append(np.ones(len(frontiers.place)), interior), total.item()
    tilt = shift = float(logit((mines + 0.5) / (cells.sum() + 1)))
    for turn in range(_TILTS):
        tilt = np.clip(tilt + shift * (turn > 0), -_MOST_TILT, _MOST_TILT)
        chances, log_sum = _at_tilt(web, tilt, interior)
        chances, shift = _meet_total(chances, cells, mines)
        if abs(shift) < _CLOSE_TILT:
            break
    variance = (cells * chances * (1 - chances)).sum()
    return Estimate(chances, max(log_sum - tilt * mines - np.log1p(2 * np.pi * variance) / 2, 0))


def _at_tilt(web: Web, tilt: float, interior: int) -> Estimate:
    """The chances with no total if a mine weighs exp(`tilt`), and the log of all the weight."""
    leaves, log_peaks = web.weigh_leaves(np.array([tilt]))
    summed = sum_up(web.tree, leaves)
    outside, log_sum = _propagate(web, np.concatenate(summed.roots, axis=1)[0])
    roots = np.split(outside, np.cumsum([root.size for root in summed.roots])[:-1])
    shares = web.shares((leaves * weigh_down(web.tree, summed, roots))[0])
    shares = np.append(shares, expit([[-tilt], [tilt]]), axis=1)
    log_sum += log_peaks[0] + summed.log_scale[0] + interior * np.logaddexp(0, tilt)
    return Estimate(mine_chances(np.maximum(shares, 1e-12) * web.possible()), log_sum)


def _propagate(web: Web, entries: Floats) -> tuple[Floats, float]:
    """The weight outside each entry of the clusters, and the Bethe estimate of their log sum."""
    scopes = list(web.tree.roots.values())
    variable = np.array([each for scope in scopes for each in scope], dtype=np.int64)  # of a link
    widths, live = np.array(list(map(len, scopes))), entries.nonzero()[0]
    cluster, entry, link, value = _terms(widths, web.lengths[variable], live)
    heard_at, said_at = variable[:, None] * _VALUES + np.arange(_VALUES), link * _VALUES + value
    is_value = np.arange(_VALUES) < web.lengths[:, None]
    said, own = np.zeros(heard_at.shape), np.log(entries[live])  # by each cluster, as logs
    for turn in range(_ROUNDS + 1):
        heard = sums(heard_at.ravel(), said.ravel(), is_value.size)
        told = heard[heard_at] - said  # by all the others
        logs = own + sums(entry, told.take(said_at), len(live))
        peaks = fold(np.maximum, cluster, logs, len(scopes), -np.inf)
        beliefs = np.exp(logs - peaks[cluster])
        if turn < _ROUNDS:
            news = np.log(sums(said_at, beliefs[entry], said.size) + 1e-300).reshape(said.shape)
            news = np.where(is_value[variable], news - told, -np.inf)
            news = np.maximum(news - news.max(axis=1, keepdims=True), -_MOST_LOG_ODDS)
            said += (1 - _DAMPING) * (news - said)
    weights, outside = sums(cluster, beliefs, len(scopes)), np.zeros(len(entries))
    outside[live] = beliefs / weights[cluster] / entries[live]
    repeats = np.maximum(np.bincount(variable, minlength=len(is_value)) - 1, 0)
    of_variables = logsumexp(heard.reshape(is_value.shape), axis=1, b=is_value)
    return outside, (np.log(weights) + peaks).sum() - (repeats * of_variables).sum()


def _terms(widths: Ints, lengths: Ints, live: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The cluster of each `live` entry. Then for each axis of each: the entry, link and value."""
    owner, axis = segment_members(widths)
    shapes = np.ones((len(widths), widths.max() + 1), dtype=np.int64)
    shapes[owner, axis] = lengths
    spans = shapes[:, ::-1].cumprod(axis=1)[:, ::-1]
    cluster, index = (each[live] for each in segment_members(spans[:, 0]))
    entry, axis = segment_members(widths[cluster])
    link = segment_starts(widths)[cluster[entry]] + axis
    return cluster, entry, link, index[entry] // spans[cluster[entry], axis + 1] % lengths[link]


def _meet_total(chances: Floats, cells: Floats, mines: int) -> tuple[Floats, float]:
    """Shift the log odds of the uncertain `cells` alike, until their chances add up to `mines`."""
    log_odds, shift = logit(chances), 0.0
    for halving in range(40):
        expected = (cells * expit(log_odds + shift)).sum()
        shift += (_MOST_LOG_ODDS if expected < mines else -_MOST_LOG_ODDS) / 2**halving
    shifted = expit(np.clip(log_odds + shift, -_MOST_LOG_ODDS, _MOST_LOG_ODDS))
    return np.where(np.isinf(log_odds), chances, shifted), shift
