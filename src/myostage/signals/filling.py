"""Fills short gaps in markers from the markers around them.

Over the seconds around a gap, a marker's path is regressed on those of its steadiest neighbours.
That holds exactly on a rigid segment, and closely across a joint. What the regression misses at the
gap's edges is carried across, so the filled path has no step.
"""

import numpy as np

from myostage.signals import gaps
from myostage.support.arrays import Bools, Floats

_AROUND = 2.0  # s on each side
_NEIGHBOURS, _FEWEST_NEIGHBOURS = 10, 3
_NOISE = 0.002  # m; keeps the regression from resting on differences smaller than this
_FASTER = 5.0  # Hz above which changes count for more than positions do
_MOST_ERROR = 0.02  # m; a gap that might be filled worse than this is left open


def fill_gaps(positions: Floats, rate: float, longest: float) -> Bools:
    """Fill gaps of up to `longest` seconds in (frames, markers, 3). Returns (frames, markers)."""
    hidden = np.isnan(positions[:, :, 0])
    filled = np.zeros_like(hidden)
    most, around = round(longest * rate), round(_AROUND * rate)
    short = [
        (m, start, stop)
        for m in np.flatnonzero(hidden.any(axis=0)).tolist()
        for start, stop in gaps.runs(hidden[:, m])
        if stop - start <= most and stop - start < len(hidden)
    ]
    # The second time, neighbours that were hidden for a while themselves have been filled.
    for _ in range(2):
        for m, start, stop in short:
            rows = slice(max(start - around, 0), stop + around)
            gap = slice(start - rows.start, stop - rows.start)
            path = _predict(np.array(positions[rows], float), hidden[rows], m, gap, rate)
            if path is not None:
                positions[start:stop, m], filled[start:stop, m] = path, True
    return filled


def _predict(window: Floats, hidden: Bools, m: int, gap: slice, rate: float) -> Floats | None:
    own, known = window[:, m], ~hidden[:, m]
    edges = slice(max(gap.start - 2, 0), gap.stop + 2)
    missing = np.isnan(window[:, :, 0])
    others = (
        ~hidden[gap].any(axis=0) & ~missing[edges].any(axis=0) & (missing[known].mean(axis=0) < 0.4)
    )
    if others.sum() < _FEWEST_NEIGHBOURS:
        return None
    some = window[known][:: max(int(known.sum()) // 40, 1)]
    distances = np.ma.masked_invalid(np.linalg.norm(some[:, others] - some[:, [m]], axis=2))
    unsteady = (distances.std(axis=0) + 0.03 * distances.mean(axis=0)).filled(np.inf)
    neighbours = np.flatnonzero(others)[np.argsort(unsteady)[:_NEIGHBOURS]]
    length = gap.stop - gap.start
    while (known & ~missing[:, neighbours].any(axis=1)).sum() < max(2 * length, 0.5 * rate):
        if len(neighbours) == _FEWEST_NEIGHBOURS:
            return None
        neighbours = np.delete(neighbours, np.argmax(missing[known][:, neighbours].sum(axis=0)))
    origin = window[:, neighbours[0]]
    x = (window[:, neighbours[1:]] - origin[:, None]).reshape(len(window), -1)
    y = np.where(known[:, None], own - origin, np.nan)
    usable = ~np.isnan(x.sum(axis=1) + y[:, 0])
    x, centre = x - x[usable].mean(axis=0), y[usable].mean(axis=0)
    both = np.hstack([x, y - centre])
    changes = np.diff(both, axis=0)[usable[1:] & usable[:-1]] * rate / _FASTER
    rows = np.vstack([both[usable], changes])
    moments = rows.T @ rows / usable.sum()
    gains = np.linalg.solve(moments[:-3, :-3] + _NOISE**2 * np.eye(x.shape[1]), moments[:-3, -3:])
    rest = y - x @ gains
    # The same bridge, where the truth is known, shows how well this one will do.
    half = length // 2 + 1
    misses = np.linalg.norm(rest[half:-half] - (rest[: -2 * half] + rest[2 * half :]) / 2, axis=1)
    if np.isnan(misses).all() or np.sqrt(np.nanmean(misses**2)) > _MOST_ERROR:
        return None
    near = slice(max(gap.start - 3, 0), gap.stop + 3)
    inner = gap.start > 0 and gap.stop < len(window)
    gaps.bridge(rest[near], smooth=inner)
    path: Floats = (origin + x @ gains + rest)[gap]
    return None if np.isnan(path).any() else path
