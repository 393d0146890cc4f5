"""Readies a trial's markers for a model: their names, short gaps and swapped labels."""

from dataclasses import replace

import numpy as np

from myostage.analysis.result import Result, verdict_of
from myostage.analysis.swaps import SUSPECT, unswap
from myostage.analysis.tracker import Tracker
from myostage.model.model import Parts
from myostage.signals.filling import fill_gaps
from myostage.signals.gaps import runs
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats
from myostage.support.errors import listed, unknown_name

_LONG, _TRIED = 30_000, 40  # frames


def _with(trial: Trial, markers: Series, notes: list[str]) -> Trial:
    return replace(trial, markers=markers, notes=[*trial.notes, *notes])


def renamed(trial: Trial, parts: Parts) -> Trial:
    """For a model that has its own markers, a label's meaning is the name of one of them."""
    known = {name.casefold() for name in parts.spec.markers}
    if (
        trial.markers is None
        or not trial.meanings
        or (parts.spec.subject and parts.spec.subject.markers)
    ):
        return trial
    for label, meaning in trial.meanings.items():
        if meaning.casefold() not in known:
            raise unknown_name("marker", meaning, parts.spec.markers, f"The meaning of {label}")
    taken = {meaning.casefold() for meaning in trial.meanings.values()}
    names = [trial.meanings.get(n, f"{n}#2" if n.casefold() in taken else n) for n in trial.markers]
    return _with(trial, Series(trial.time, names, trial.markers.values), [])


def filled(trial: Trial, longest: float) -> Trial:
    markers = trial.markers
    if markers is None or not longest or not np.isnan(markers.values[:, :, 0]).any():
        return trial
    positions = markers.values.copy()
    done = fill_gaps(positions, trial.rate, longest)
    if not done.any():
        return trial
    names = listed(markers.names[m] for m in np.flatnonzero(done.any(axis=0)))
    note = (
        f"Filled gaps of up to {longest:g} s from neighbouring markers, {done.mean():.1%} of all "
        f"samples, in {names}; set that with --longest-gap."
    )
    trial = replace(trial, filled=np.any(done, axis=1))
    return _with(trial, Series(markers.time, markers.names, positions), [note])


def may_be_swapped(result: Result) -> bool:
    """Whether one marker fits badly throughout, or the fit changes from one frame to the next."""
    errors, rms = verdict_of(result)["marker_errors_m"], result.quality["marker_rms_m"]
    if not errors:
        return False
    squares = len(errors) * rms[~np.isnan(rms)] ** 2
    jump = np.abs(np.diff(squares)).max(initial=0) > SUSPECT**2
    return bool(max(errors.values()) > SUSPECT or jump or len(squares) < len(rms))


def unswapped(trial: Trial, parts: Parts, rows: slice, fit: Series) -> Trial:
    """With the swaps in `rows` put right and named, or else the same trial.

    `fit` is the quality of its first analysis.
    """
    markers = trial.markers
    assert markers is not None
    tracking = replace(trial.tracking, tasks={})
    if tracking.marker_weights is not None:
        # With uneven weights, the error of a swap would show on other markers than its own.
        even = {name: float(weight > 0) for name, weight in tracking.marker_weights.items()}
        tracking = replace(tracking, marker_weights=even)

    def new_tracker() -> Tracker:
        return Tracker(parts, markers.names, tracking, trial.name)

    labels = new_tracker().sources
    columns = [markers.names.index(label) for label in labels]
    if len(fit.time) > _LONG:
        # A search of every frame takes several copies of them, so the worst are tried first.
        ranked = np.argsort(-np.nan_to_num(fit["marker_rms_m"], nan=np.inf))
        some = ranked[np.unique(np.geomspace(1, len(ranked), _TRIED).astype(int)) - 1]
        frames = markers.values[trial.rows(*fit.time[[0, -1]])][some][:, columns].astype(float)
        if not any(unswap(new_tracker, frame[None]) for frame in frames):
            return trial
    positions: Floats = np.array(markers.values[rows][:, columns], float)
    swaps = unswap(new_tracker, positions)
    if not swaps:
        return trial
    values, time, notes = markers.values.copy(), trial.time[rows], []
    values[rows, columns] = positions
    for first, second, during in swaps:
        spans = listed((f"{time[a]:.2f}-{time[b - 1]:.2f} s" for a, b in runs(during)), 4)
        notes.append(
            f"The labels {labels[first]} and {labels[second]} are swapped "
            f"{'throughout' if during.all() else f'in {spans}'}, and were put right. Mend them "
            f"in {trial.name} too."
        )
    return _with(trial, Series(markers.time, markers.names, values), notes)
