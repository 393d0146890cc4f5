"""Retimes the footfalls that the motion shows by the file's own events, or else by the plates."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from myostage.analysis.feet import Feet
from myostage.analysis.gait_motion import SIDES, Footfall
from myostage.analysis.soundness import estimated, flagged
from myostage.model.model import Parts
from myostage.model.spec import GROUND
from myostage.signals.gaps import runs
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.errors import listed

_CONTACT = 20.0  # N
_STEP = 0.3  # share of body weight that a contact must reach
_AGREEMENT = 0.12  # s
_EDGE = 0.3  # s from the trial's ends, within which the motion may not show a footfall
_KINDS = [(side, label) for side in SIDES for label in ("strike", "off")]


def retimed(
    seen: list[Footfall], parts: Parts, trial: Trial, quality: Series, delay: float
) -> tuple[list[Footfall], list[str]]:
    """The best time for each footfall, on the result's clock, and notes."""
    first, last = quality.time[[0, -1]]
    marked = [
        Footfall(float(event.time + delay), event.side, event.label, "file")
        for event in trial.events
        if event.side
        and (event.side, event.label) in _KINDS
        and first <= event.time + delay <= last
    ]
    pressed = list(_on_plates(parts, trial, quality, delay))
    best = [
        by_file or by_plate or each
        for each, by_file, by_plate in zip(
            seen, _nearest(seen, marked), _nearest(seen, pressed), strict=True
        )
    ]
    best = _without_bias(seen, best)
    strays = [e for e, twin in zip(marked, _nearest(marked, seen), strict=True) if twin is None]
    at_edge = [min(each.time - first, last - each.time) <= _EDGE for each in strays]
    # Events that cannot be checked are believed only if none of the others is wrong.
    believed, refused = all(at_edge), []
    for event in strays:
        if not (believed and _extend(best, event)):
            refused.append(f"{SIDES[event.side]} {event.label} at {event.time - delay:.2f} s")
    notes = [f"Events in the file that the motion does not bear out: {listed(refused)}."]
    return sorted(best, key=lambda each: each.time), notes if refused else []


def _nearest(wanted: Sequence[Footfall], among: Sequence[Footfall]) -> list[Footfall | None]:
    """For each, the footfall of the same side and kind that agrees with it best, if any does."""
    ordered = sorted(among, key=lambda each: each.time)
    by_kind = {kind: [e for e in ordered if (e.side, e.label) == kind] for kind in _KINDS}
    found: list[Footfall | None] = []
    for each in wanted:
        alike = by_kind[each.side, each.label]
        at = bisect_left(alike, each.time, key=lambda other: other.time)
        near = [(abs(e.time - each.time), e) for e in alike[max(at - 1, 0) : at + 1]]
        apart, other = min(near, key=lambda pair: pair[0], default=(np.inf, None))
        found.append(other if apart <= _AGREEMENT else None)
    return found


def _without_bias(seen: list[Footfall], best: list[Footfall]) -> list[Footfall]:
    """Shift those that only the motion shows by its usual error, or it would look like a limp."""
    errors: dict[tuple[str, str], list[float]] = {kind: [] for kind in _KINDS}
    for guess, each in zip(seen, best, strict=True):
        if each.source != "motion":
            errors[each.side, each.label].append(each.time - guess.time)
    shifts = {
        (side, label): float(np.median(own or errors["l", label] + errors["r", label] or [0.0]))
        for (side, label), own in errors.items()
    }
    return [
        replace(e, time=e.time + shifts[e.side, e.label]) if e.source == "motion" else e
        for e in best
    ]


def _extend(found: list[Footfall], event: Footfall) -> bool:
    """Take an event that starts or ends its foot's sequence, if strikes and offs then alternate."""
    own = sorted((each for each in found if each.side == event.side), key=lambda each: each.time)
    if own and own[0].time <= event.time <= own[-1].time:
        return False
    if own and own[0 if event.time < own[0].time else -1].label == event.label:
        return False
    found.append(event)
    return True


def _on_plates(parts: Parts, trial: Trial, quality: Series, delay: float) -> Iterator[Footfall]:
    """From the unfiltered forces. A plate with no foot named offers its contacts to both."""
    time, sides = quality.time, Feet(parts).sides
    unsound = flagged(quality, "unsupported", "no_force_data")
    doubted = {side: unsound | estimated(quality, side) for side in SIDES}
    for load in trial.loads:
        if load.force_frame != GROUND or (load.body and load.body not in sides):
            continue
        pressing = load.force @ parts.up.astype(load.force.dtype)
        for start, stop in runs(pressing > _CONTACT):
            if pressing[start:stop].max() < _STEP * parts.weight:
                continue
            for label, off, on in (("strike", start - 1, start), ("off", stop, stop - 1)):
                if not 0 <= off < len(pressing) or np.isnan(pressing[off]):
                    continue
                at = float(np.interp(_CONTACT, pressing[[off, on]], load.time[[off, on]])) + delay
                frame = int(np.searchsorted(time, at))
                for side in sides[load.body] if load.body else SIDES:
                    if 0 < frame < len(time) and not doubted[side][frame - 1 : frame + 1].any():
                        yield Footfall(at, side, label, "forces")
