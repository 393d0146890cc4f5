"""Rigid transforms as 4 x 4 matrices, for building models."""

import math

import numpy as np
from numpy.typing import ArrayLike

from myostage.support.arrays import Floats

X, Y, Z = np.eye(3)


def transform(rotation: ArrayLike | None = None, translation: ArrayLike = (0, 0, 0)) -> Floats:
    matrix = np.eye(4)
    if rotation is not None:
        matrix[:3, :3] = rotation
    matrix[:3, 3] = translation
    return matrix


def inverse(matrix: Floats) -> Floats:
    rotation = matrix[:3, :3].T
    return transform(rotation, -rotation @ matrix[:3, 3])


def apply(matrix: Floats, point: ArrayLike) -> Floats:
    moved: Floats = matrix[:3, :3] @ np.asarray(point, float) + matrix[:3, 3]
    return moved


def about(axis: Floats, angle: float) -> Floats:
    """The 3 x 3 rotation by `angle` about a unit axis."""
    x, y, z = axis
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation: Floats = np.eye(3) + math.sin(angle) * skew + (1 - math.cos(angle)) * skew @ skew
    return rotation


def from_xyz_angles(angles: tuple[float, ...]) -> Floats:
    """The 3 x 3 rotation about x, then the new y, then the new z."""
    return about(X, angles[0]) @ about(Y, angles[1]) @ about(Z, angles[2])


def with_z_along(axis: Floats) -> Floats:
    """A transform that turns z on to a unit axis."""
    x = np.eye(3)[np.argmin(np.abs(axis))]
    x = x - (x @ axis) * axis
    x /= np.linalg.norm(x)
    return transform(np.column_stack([x, about(axis, math.pi / 2) @ x, axis]))
