"""A taut line round a circle: the plane geometry that all wrapping surfaces reduce to.

Points are three-vectors whose third component is ignored. The circle is centred on the origin.
`sense` is +1 for a path that goes round it anticlockwise, and -1 for clockwise.
"""

import math
from typing import TypeAlias

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.vectors import ZERO, Vec, cross, dot, norm, unit

# How a stretch of path meets a surface. It must wrap one that it CUTS; of the stretches that are
# only BENT by lying on the wrong side, the one that lengthens least is wrapped.
STARTS_INSIDE, MISSES, BENT, CUTS = -1, 0, 1, 2

# That, where the path arrives and leaves, and the length between them over the surface.
Contact: TypeAlias = tuple[int, Vec, Vec, float]

NO_CONTACT: Contact = (MISSES, ZERO, ZERO, 0.0)
INSIDE: Contact = (STARTS_INSIDE, ZERO, ZERO, 0.0)


@inlined
def flat_dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1]


@inlined
def flat_cross(a: Vec, b: Vec) -> float:
    return a[0] * b[1] - a[1] * b[0]


@inlined
def reach(p: Vec, radius: float) -> float:
    """The length of a tangent from p."""
    return math.sqrt(max(flat_dot(p, p) - radius * radius, 0.0))


@inlined
def tangent(p: Vec, radius: float, sense: float) -> Vec:
    """Where a path from p lands. For where a path to p leaves, reverse the sense."""
    k, side = radius / flat_dot(p, p), sense * reach(p, radius)
    return (k * (radius * p[0] - side * p[1]), k * (radius * p[1] + side * p[0]), 0.0)


@inlined
def sweep(a: Vec, b: Vec, sense: float) -> float:
    """The angle from a to b, between 0 and 2 pi. Rounding does not turn 0 into a whole turn."""
    angle = math.atan2(sense * flat_cross(a, b), flat_dot(a, b))
    return angle + math.tau if angle < -1e-7 else abs(angle)


@inlined
def nearest_share(p: Vec, q: Vec) -> float:
    """How far from p (0) to q (1) their line comes nearest to the centre."""
    d = (q[0] - p[0], q[1] - p[1], 0.0)
    return -flat_dot(p, d) / max(flat_dot(d, d), 1e-300)


@kernel
def plane_through(p: Vec, q: Vec) -> tuple[Vec, Vec, Vec]:
    """Axes in which p lies along x, and q in the upper half of the xy plane."""
    x, normal = unit(p), cross(p, q)
    if norm(normal) < 1e-14 * dot(p, p):
        normal = cross(x, (1.0, 0.0, 0.0) if abs(x[0]) < 0.7 else (0.0, 1.0, 0.0))
    z = unit(normal)
    return x, cross(z, x), z
