"""From a force plate's force and moment to a load with a centre of pressure."""

import numpy as np

from myostage.signals.trial import LoadRecord
from myostage.support.arrays import Floats

LOADED = 20.0  # N; under less, a centre of pressure is mostly noise


def pressure_centres(force: Floats, moment: Floats, normal: Floats) -> Floats:
    """Where the force meets the surface, from the point that `moment` is about. NaN if unloaded."""
    pressing = force @ normal
    pressing[~(np.abs(pressing) > LOADED)] = np.nan
    centres: Floats = np.cross(normal, moment) / pressing[:, None]
    return centres


def plate_record(
    name: str,
    time: Floats,
    force: Floats,
    moment: Floats,
    centre: Floats,
    normal: Floats,
    corners: Floats | None = None,
) -> LoadRecord:
    """`moment` is about `centre`, a point of the surface. All are in the lab's axes.

    While unloaded, the point stays at the nearest centre of pressure under load. The torque is
    whatever moment the force does not give from there, so the wrench is kept at every sample.
    """
    arm = pressure_centres(force, moment, normal)
    sound = np.flatnonzero(~np.isnan(arm).any(axis=1))
    if len(sound):
        nearest = np.interp(np.arange(len(arm)), sound, np.arange(len(sound)))
        arm = arm[sound[np.rint(nearest).astype(int)]]
    else:
        arm[:] = 0
    torque = moment - np.cross(arm, force)
    return LoadRecord(name, time, None, force, centre + arm, torque, corners=corners)
