"""Flexion, adduction and internal rotation to plane, elevation and rotation, and back.

The first three turn about Z, the new X and the new Y of a right arm; a left one is its mirror
image. Unlike `retarget` this is exact and takes microseconds, because both sets of angles are
taken about the joint's own axes. Arrays are (frames, 3).
"""

import numpy as np
from scipy.spatial.transform import Rotation

from myostage.support.arrays import Floats

_HANGING = 1e-6  # rad of elevation, below which the arm has no plane


def wrapped(angles: Floats, middle: Floats | float = 0.0) -> Floats:
    """Within half a turn of `middle`. An angle that is there already is not touched."""
    turned: Floats = angles - 2 * np.pi * np.round((angles - middle) / (2 * np.pi))
    return turned


def to_polar(angles: Floats, plane: Floats) -> Floats:
    """A hanging arm takes the plane of the nearest frames that have one, or else `plane`."""
    x, y, z, w = Rotation.from_euler("ZXY", np.nan_to_num(angles)).as_quat().T
    half = np.arctan2(y, w)
    elevation = 2 * np.arctan2(np.hypot(x, z), np.hypot(y, w))
    if len(raised := np.flatnonzero(elevation > _HANGING)):
        planes = np.unwrap((np.arctan2(z, -x) + half)[raised])
        plane = wrapped(np.interp(np.arange(len(angles)), raised, planes))
    polar = np.column_stack([plane, elevation, wrapped(2 * half)])
    polar[np.isnan(angles).any(axis=1)] = np.nan
    return polar


def from_polar(polar: Floats) -> Floats:
    """Of the two sets of angles that give each rotation, the smaller."""
    plane, elevation, rotation = np.nan_to_num(polar).T
    turn = Rotation.from_euler("YXY", np.column_stack([plane, -elevation, rotation - plane]))
    first = turn.as_euler("ZXY", suppress_warnings=True)
    second = wrapped(first * [1, -1, 1] + np.pi)
    smaller = np.abs(first).sum(axis=1) <= np.abs(second).sum(axis=1)
    angles: Floats = np.where(smaller[:, None], first, second)
    angles[np.isnan(polar).any(axis=1)] = np.nan
    return angles
