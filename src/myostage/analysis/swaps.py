"""Finds two markers that carry each other's labels, throughout a trial or for a stretch of it."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from myostage.analysis.tracker import Tracker
from myostage.signals.markers import ever_seen
from myostage.support.arrays import Bools, Floats

SUSPECT = 0.04  # m of one marker's error that are worth looking into
_SUSPECTS, _MOST_SWAPS = 6, 4
_LOST = 1.0  # m; stands for the errors of a frame that fits no pose


class Swap(NamedTuple):
    first: int
    second: int
    frames: Bools


def unswap(
    new_tracker: Callable[[], Tracker], positions: Floats, suspect: float = SUSPECT
) -> list[Swap]:
    """Put `positions` (frames, the tracker's markers, 3) right, in place.

    A pair counts as swapped where exchanging it removes much of the frame's squared error.
    """
    swaps: list[Swap] = []
    errors = _errors(new_tracker, positions)
    while len(swaps) < _MOST_SWAPS:
        pair = _find_pair(new_tracker, positions, errors, suspect)
        if pair is None:
            break
        exchanged = _exchanged(positions, *pair)
        after = _errors(new_tracker, exchanged)
        gain = np.nansum(errors**2, axis=1) - np.nansum(after**2, axis=1)
        clear = np.flatnonzero(np.abs(gain) > suspect**2 / 4)
        if not (gain[clear] > 0).any():
            break
        # A frame that cannot tell, as when both are hidden, goes with the nearest one that can.
        frames = np.interp(np.arange(len(gain)), clear, gain[clear] > 0) > 0.5
        positions[frames], errors[frames] = exchanged[frames], after[frames]
        swaps.append(Swap(*pair, frames))
    return swaps


def _errors(new_tracker: Callable[[], Tracker], positions: Floats) -> Floats:
    tracker = new_tracker()
    tracker.expect(ever_seen(positions))
    errors = tracker.track(np.zeros(len(positions)), np.ascontiguousarray(positions))[1]
    visible = ~np.isnan(positions[:, :, 0])
    # With few markers in view, a frame is lost for that reason.
    crowded = visible.sum(axis=1, keepdims=True) > 0.7 * visible.sum(axis=1).max()
    errors[np.isnan(errors) & visible & crowded] = _LOST
    return errors


def _exchanged(positions: Floats, a: int, b: int) -> Floats:
    out = positions.copy()
    out[..., [a, b], :] = positions[..., [b, a], :]
    return out


def _find_pair(
    new_tracker: Callable[[], Tracker], positions: Floats, errors: Floats, suspect: float
) -> tuple[int, int] | None:
    """Try exchanging the worst markers, in the worst frame and then in a typical bad one."""
    worst = np.fmax.reduce(errors, axis=1, initial=0)
    doubtful = np.flatnonzero(worst > suspect)
    if not len(doubtful):
        return None
    ranked = doubtful[np.argsort(-worst[doubtful], kind="stable")]
    for t in dict.fromkeys([ranked[0], ranked[len(ranked) // 2]]):
        frame = positions[t]
        own = np.nan_to_num(_errors(new_tracker, frame[None])[0])
        suspects = np.argsort(-own)[:_SUSPECTS].tolist()
        pairs = [
            (min(a, b), max(a, b))
            for a, b in combinations(suspects, 2)
            if np.linalg.norm(frame[a] - frame[b]) > suspect and max(own[a], own[b]) > suspect
        ]
        if not pairs:
            continue
        tried = _errors(new_tracker, np.array([_exchanged(frame, *pair) for pair in pairs]))
        best = int(np.argmin(np.nansum(tried**2, axis=1)))
        before, after = (own**2).sum(), np.nansum(tried[best] ** 2)
        both = list(pairs[best])
        settled = np.linalg.norm(tried[best, both]) < 0.5 * np.linalg.norm(own[both])
        if settled and before - after > max(0.2 * before, 2 * suspect**2):
            return pairs[best]
    return None
