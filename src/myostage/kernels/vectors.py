"""Three-vectors as tuples, which stay in registers. A rotation is its three columns."""

import math
from typing import Any, TypeAlias

from myostage.kernels.jit import inlined

Vec: TypeAlias = tuple[float, float, float]
Rotation: TypeAlias = tuple[Vec, Vec, Vec]

ZERO: Vec = (0.0, 0.0, 0.0)


@inlined
def vec(field: Any) -> Vec:
    return (field[0], field[1], field[2])


@inlined
def put(field: Any, v: Vec) -> None:
    field[0], field[1], field[2] = v


@inlined
def accumulate(field: Any, v: Vec) -> None:
    field[0] += v[0]
    field[1] += v[1]
    field[2] += v[2]


@inlined
def axes(record: Any) -> Rotation:
    """The rotation held in a record's fields x, y and z."""
    return (vec(record.x), vec(record.y), vec(record.z))


@inlined
def add(a: Vec, b: Vec) -> Vec:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@inlined
def sub(a: Vec, b: Vec) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@inlined
def scale(s: float, a: Vec) -> Vec:
    return (s * a[0], s * a[1], s * a[2])


@inlined
def along(a: Vec, s: float, b: Vec) -> Vec:
    """a + s b"""
    return (a[0] + s * b[0], a[1] + s * b[1], a[2] + s * b[2])


@inlined
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vec, b: Vec) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@inlined
def norm(a: Vec) -> float:
    return math.sqrt(dot(a, a))


@inlined
def unit(a: Vec) -> Vec:
    """The direction of a, or zero if it has none."""
    return scale(1.0 / max(norm(a), 1e-150), a)


@inlined
def rotate(r: Rotation, v: Vec) -> Vec:
    return along(along(scale(v[0], r[0]), v[1], r[1]), v[2], r[2])


@inlined
def unrotate(r: Rotation, v: Vec) -> Vec:
    return (dot(r[0], v), dot(r[1], v), dot(r[2], v))


@inlined
def compose(a: Rotation, b: Rotation) -> Rotation:
    return (rotate(a, b[0]), rotate(a, b[1]), rotate(a, b[2]))


@inlined
def to_world(frame: Any, point: Vec) -> Vec:
    return add(vec(frame.origin), rotate(axes(frame), point))
