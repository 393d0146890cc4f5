"""Spheres and endless cylinders, chosen between and wrapped as MuJoCo's tendons are."""

import math

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.vectors import Vec, add, along, dot, rotate, sub, unit, unrotate
from myostage.kernels.wrap_circle import (
    CUTS,
    NO_CONTACT,
    Contact,
    flat_cross,
    flat_dot,
    nearest_share,
    plane_through,
    sweep,
    tangent,
)


@inlined
def _lines_cross(p: Vec, a: Vec, q: Vec, b: Vec) -> bool:
    """Whether the segments p-a and q-b meet."""
    u, v, gap = sub(a, p), sub(b, q), sub(q, p)
    area = flat_cross(u, v)
    if abs(area) < 1e-15:
        return False
    return 0.0 <= flat_cross(gap, v) / area <= 1.0 and 0.0 <= flat_cross(gap, u) / area <= 1.0


@inlined
def _round(p: Vec, q: Vec, radius: float, sided: bool, side: Vec) -> Contact:
    """Round the circle the shorter way, or the way whose middle faces the side site."""
    nearest = along(p, min(max(nearest_share(p, q), 0.0), 1.0), sub(q, p))
    clear = flat_dot(nearest, nearest) > radius * radius
    if clear and (not sided or flat_dot(side, nearest) >= 0.0):
        return NO_CONTACT
    best, chosen = -math.inf, 0.0
    for sense in (1.0, -1.0):
        a, b = tangent(p, radius, sense), tangent(q, radius, -sense)
        merit = flat_dot(unit(add(a, b)), side) if sided else flat_dot(a, b)
        if merit > best and not _lines_cross(p, a, q, b):
            best, chosen = merit, sense
    if chosen == 0.0:
        return NO_CONTACT
    a, b = tangent(p, radius, chosen), tangent(q, radius, -chosen)
    return CUTS, a, b, radius * sweep(a, b, chosen)


@inlined
def _through(p: Vec, q: Vec, radius: float) -> Contact:
    """Through a ring. A line that misses it is drawn to the point where a ray would reflect.

    With angle of incidence i, p is i - asin(r sin i / |p|) round the circle from that point. That
    and the same for q add up to the angle between them, which Newton's method solves for i.
    """
    nearest = along(p, min(max(nearest_share(p, q), 0.0), 1.0), sub(q, p))
    if flat_dot(nearest, nearest) <= radius * radius:
        return NO_CONTACT
    a, b = radius / math.sqrt(flat_dot(p, p)), radius / math.sqrt(flat_dot(q, q))
    apart = math.atan2(flat_cross(p, q), flat_dot(p, q))
    i = min(abs(apart) / (2.0 - a - b), 0.5 * math.pi)
    for _ in range(30):
        s, c = math.sin(i), math.cos(i)
        ca, cb = math.sqrt(1.0 - (a * s) ** 2), math.sqrt(1.0 - (b * s) ** 2)
        excess = 2.0 * i - math.asin(a * s) - math.asin(b * s) - abs(apart)
        change = excess / (2.0 - a * c / ca - b * c / cb)
        i -= change
        if abs(change) < 1e-6:
            break
    turn = math.copysign(i - math.asin(a * math.sin(i)), apart)
    s, c = a * math.sin(turn), a * math.cos(turn)
    point = (c * p[0] - s * p[1], s * p[0] + c * p[1], 0.0)
    return CUTS, point, point, 0.0


@kernel
def _on_circle(p: Vec, q: Vec, radius: float, sided: bool, side: Vec) -> Contact:
    """A side site inside the surface means that the path goes through it."""
    if min(flat_dot(p, p), flat_dot(q, q)) <= radius * radius:
        return NO_CONTACT
    if sided and dot(side, side) < radius * radius:
        return _through(p, q, radius)
    return _round(p, q, radius, sided, side)


@kernel
def mujoco_cylinder(p: Vec, q: Vec, radius: float, sided: bool, side: Vec) -> Contact:
    """The geodesic: unrolled, the path climbs at one slope from p to q."""
    status, a, b, arc = _on_circle(p, q, radius, sided, side)
    if status != CUTS:
        return NO_CONTACT
    u, v = sub(a, p), sub(b, q)
    before, after = math.sqrt(flat_dot(u, u)), math.sqrt(flat_dot(v, v))
    slope = (q[2] - p[2]) / (before + arc + after)
    arrives, leaves = (a[0], a[1], p[2] + slope * before), (b[0], b[1], q[2] - slope * after)
    return CUTS, arrives, leaves, arc * math.sqrt(1.0 + slope * slope)


@kernel
def mujoco_sphere(p: Vec, q: Vec, radius: float, sided: bool, side: Vec) -> Contact:
    """The great circle in the plane of p, q and the centre."""
    r = plane_through(p, q)
    status, a, b, arc = _on_circle(unrotate(r, p), unrotate(r, q), radius, sided, unrotate(r, side))
    return status, rotate(r, a), rotate(r, b), arc
