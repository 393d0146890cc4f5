"""Fills short gaps in markers from the markers around them.

Over the seconds around a gap, a marker's path is regressed on those of its steadiest neighbours by
a Gaussian process. Its covariance has a linear part, which is exact on a rigid segment; a part for
like postures, which recalls other strides; and a part for nearness in time, which meets the gap's
edges without a step. Stretches of the gap's length, left out in turn, show how well that will do.
"""

import numpy as np

from myostage.signals import gaps
from myostage.support.arrays import Bools, Floats, Ints

_AROUND, _TRAINING_RATE = 2.0, 35.0  # s on each side, and Hz
_NEIGHBOURS, _FEWEST_NEIGHBOURS, _TIES = 10, 3, 4
_LINEAR = 0.03
_POSTURE, _DRIFT, _LEAST_NOISE = 0.02, 0.002, 0.001  # m
_MEMORY = 0.06  # s
_MOST_ERROR = 0.025  # m; a gap that might be filled worse than this is left open


def fill_gaps(positions: Floats, rate: float, longest: float) -> Bools:
    """Fill gaps of up to `longest` seconds in (frames, markers, 3). Returns (frames, markers)."""
    hidden = np.isnan(positions[:, :, 0])
    most, around = round(longest * rate), round(_AROUND * rate)
    # With half of the markers gone, the rest say too little about the posture.
    counts = (~hidden).sum(axis=1)
    sparse = counts < 0.5 * counts.max(initial=0)
    short = [
        (stop - start, m, start)
        for m in np.flatnonzero(hidden.any(axis=0)).tolist()
        for start, stop in gaps.runs(hidden[:, m])
        if stop - start <= most and not sparse[start:stop].any()
    ]
    # The briefest come first, since once filled they help with the rest, and the rest with them.
    for length, m, start in sorted(short) * 2:
        rows = slice(max(start - around, 0), start + length + around)
        gap = np.arange(length) + start - rows.start
        path = _predict(np.array(positions[rows], float), ~hidden[rows, m], m, gap, rate)
        if path is not None:
            positions[start : start + length, m] = path
    filled: Bools = hidden & ~np.isnan(positions[:, :, 0])
    return filled


def _neighbours(window: Floats, known: Bools, m: int, gap: Ints, rate: float) -> Ints | None:
    """The steadiest first, of those that are seen through the gap and with m for long enough."""
    missing = np.isnan(window[:, :, 0])
    others = np.flatnonzero(~missing[max(gap[0] - 1, 0) : gap[-1] + 2].any(axis=0))
    others = others[others != m]
    some = window[known][:: max(int(known.sum()) // 40, 1)]
    distances = np.linalg.norm(some[:, others] - some[:, [m]], axis=2)
    often = 2 * np.isnan(distances).sum(axis=0) < len(some)
    others, distances = others[often], distances[:, often]
    if len(others) < _FEWEST_NEIGHBOURS:
        return None
    unsteady = np.nanstd(distances, axis=0) + 0.03 * np.nanmean(distances, axis=0)
    chosen: Ints = others[np.argsort(unsteady)[:_NEIGHBOURS]]
    while len(chosen) >= _FEWEST_NEIGHBOURS:
        lost = missing[known][:, chosen]
        together = np.count_nonzero(~lost.any(axis=1))
        enough = together >= max(1.5 * len(gap), 0.4 * rate, 8)
        if enough and (together > 0.7 * len(lost) or len(chosen) <= _TIES + 1):
            return chosen
        chosen = np.delete(chosen, np.argmax(lost.sum(axis=0) * (1 + np.arange(len(chosen)))))
    return None


def _predict(window: Floats, known: Bools, m: int, gap: Ints, rate: float) -> Floats | None:
    neighbours = _neighbours(window, known, m, gap, rate)
    if neighbours is None:
        return None
    origin = window[:, neighbours[0]]
    x = (window[:, neighbours[1:]] - origin[:, None]).reshape(len(window), -1)
    y = np.where(known[:, None], window[:, m] - origin, np.nan)
    frames = np.arange(len(window))
    at_edge = (frames >= gap[0] - 3) & (frames <= gap[-1] + 3)
    sampled = at_edge | (frames % max(round(rate / _TRAINING_RATE), 1) == 0)
    seen = np.flatnonzero(sampled & ~np.isnan(x.sum(axis=1) + y[:, 0]))
    if len(seen) < 4:
        return None
    both, n, centre = np.concatenate([seen, gap]), len(seen), y[seen].mean(axis=0)
    covariance = _covariance(x[both] - x[seen].mean(axis=0), both / rate)
    jitter = np.abs(np.diff(y, 3, axis=0))
    noise = max(np.nanmedian(jitter) / 3 if np.isfinite(jitter).any() else 0.0, _LEAST_NOISE)
    inverse = np.linalg.inv(covariance[:n, :n] + noise**2 * np.eye(n))
    weights = inverse @ (y[seen] - centre)
    stretches = np.array_split(np.arange(n), np.clip(np.ptp(seen) // len(gap), 2, min(n, 20)))
    misses = np.vstack([np.linalg.solve(inverse[np.ix_(s, s)], weights[s]) for s in stretches])
    error = float(np.median(np.linalg.norm(misses, axis=1)))
    if error > _MOST_ERROR:
        return None
    path = origin[gap] + centre + covariance[n:, :n] @ weights
    return _keep_distances(path, error + 1e-5, window[:, neighbours[:_TIES]], y + origin, gap)


def _covariance(postures: Floats, time: Floats) -> Floats:
    products = postures @ postures.T
    apart = np.diag(products)[:, None] + np.diag(products) - 2 * products
    lag = np.abs(time[:, None] - time) / _MEMORY
    alike = np.exp(-apart / (apart.mean() + _LEAST_NOISE**2))
    covariance: Floats = _LINEAR * products + _POSTURE**2 * alike
    covariance += _DRIFT**2 * (1 + lag) * np.exp(-lag)
    return covariance


def _keep_distances(first: Floats, doubt: float, others: Floats, own: Floats, gap: Ints) -> Floats:
    """Move a path, known to within `doubt`, towards its usual distances from other markers."""
    lengths = np.linalg.norm(own[:, None] - others, axis=2)
    usual, spread = np.nanmean(lengths, axis=0), np.nanstd(lengths, axis=0) + 1e-4
    path = first
    for _ in range(2):
        lines = path[:, None] - others[gap]
        now = np.linalg.norm(lines, axis=2)
        slopes = lines / (np.maximum(now, 1e-6) * spread)[:, :, None]
        pull = slopes.mT @ ((usual - now) / spread)[:, :, None]
        pull += (first - path)[:, :, None] / doubt**2
        path = path + np.linalg.solve(slopes.mT @ slopes + np.eye(3) / doubt**2, pull)[:, :, 0]
    # The correction fades in, so that the filled path still has no step.
    edge = np.minimum(gap - gap[0], gap[-1] - gap) + 1
    faded: Floats = first + (path - first) * np.minimum(4 * edge / (len(gap) + 4), 1)[:, None]
    return faded
