"""A planar model cannot move sideways, so a lab's trial is brought to it."""

from dataclasses import replace

import numpy as np

from myostage.model.labels import recognise
from myostage.model.landmarks import LANDMARKS
from myostage.model.model import Parts
from myostage.model.spec import GROUND
from myostage.signals.markers import ever_seen
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats


def in_plane(parts: Parts, trial: Trial) -> Trial:
    """Give each marker a fixed Z, its landmark's if it has one. The plates follow the pelvis."""
    coordinates, markers = parts.tree.coordinates, trial.markers
    if markers is None or np.count_nonzero(coordinates["root"] & coordinates["slides"]) != 2:
        return trial
    found = recognise(markers.names, trial.meanings)
    own = {
        label: LANDMARKS[n].position[2]
        for label, n in found.items()
        if LANDMARKS[n].segment == "pelvis"
    }
    across = np.array([markers[label][:, 2] - usual / 1000 for label, usual in own.items()])
    seen = ~np.isnan(across)
    if not seen.any():
        return trial
    times = np.broadcast_to(trial.time, across.shape)[seen]
    line = np.polynomial.Polynomial.fit(
        times, across[seen], int(np.ptp(times) > 0), (times.min() - 1, times.max() + 1)
    )

    def sideways(time: Floats) -> Floats:
        return np.outer(line(time), [0, 0, 1])

    loads = [
        replace(load, point=load.point - sideways(load.time), corners=None)
        if load.point_frame == GROUND
        else load
        for load in trial.loads
    ]
    values = markers.values - sideways(trial.time)[:, None]
    for m in np.flatnonzero(ever_seen(values)):
        name, z = found.get(markers.names[m]), values[:, m, 2]
        z[~np.isnan(z)] = LANDMARKS[name].position[2] / 1000 if name else np.nanmedian(z)
    notes = [*trial.notes, "The model is planar, so the markers' sideways motion was left out."]
    flat = Series(trial.time, markers.names, values)
    return replace(trial, markers=flat, loads=loads, notes=notes)
