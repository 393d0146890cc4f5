"""Cylinders, spheres and tori, wrapped to give OpenSim's lengths and moment arms.

Published models were tuned against OpenSim's paths, so these follow its choices even where they
are not the shortest path. A quadrant is an axis and a sign, which is 0 if any side will do.
"""

import math

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.vectors import (
    Vec,
    add,
    along,
    cross,
    dot,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)
from myostage.kernels.wrap_circle import (
    BENT,
    CUTS,
    INSIDE,
    MISSES,
    NO_CONTACT,
    Contact,
    flat_cross,
    flat_dot,
    nearest_share,
    plane_through,
    reach,
    sweep,
    tangent,
)

_SHORTEST_STRAIGHTENED_ARC = 0.004  # m


@inlined
def on_side(p: Vec, axis: int, sign: float) -> bool:
    return (p[axis] >= 0.0) == (sign > 0.0)


@inlined
def _cylinder_status(p: Vec, q: Vec, radius: float, axis: int, sign: float) -> int:
    share = nearest_share(p, q)
    nearest = along(p, share, sub(q, p))
    cuts = flat_dot(nearest, nearest) < radius * radius and 0.0 < share < 1.0
    if sign == 0.0:
        return CUTS if cuts else MISSES
    p_on, q_on = on_side(p, axis, sign), on_side(q, axis, sign)
    if not (p_on or q_on):
        return BENT
    if cuts:
        return CUTS
    return BENT if p_on != q_on and not on_side(nearest, axis, sign) else MISSES


@inlined
def _lands_on_side(p: Vec, radius: float, sense: float, axis: int, sign: float) -> bool:
    t = tangent(p, radius, sense)
    return on_side((t[0], t[1], p[2]), axis, sign)


@inlined
def _cylinder_sense(p: Vec, q: Vec, radius: float, axis: int, sign: float) -> float:
    """The way round that lands in the quadrant; failing that, the way that leaves from it."""
    if sign == 0.0:
        return math.copysign(1.0, flat_cross(p, q))
    anticlockwise = _lands_on_side(p, radius, 1.0, axis, sign)
    if anticlockwise != _lands_on_side(p, radius, -1.0, axis, sign):
        return 1.0 if anticlockwise else -1.0
    if _lands_on_side(q, radius, 1.0, axis, sign):
        return -1.0
    if anticlockwise or _lands_on_side(q, radius, -1.0, axis, sign):
        return 1.0
    one = flat_dot(tangent(p, radius, 1.0), tangent(q, radius, -1.0))
    other = flat_dot(tangent(p, radius, -1.0), tangent(q, radius, 1.0))
    return 1.0 if one < other else -1.0


@inlined
def _section_heights(p: Vec, q: Vec, a: Vec, b: Vec) -> tuple[float, float]:
    """Heights of the tangent points a and b on a plane through p, q and the axis between them."""
    from_p, from_q = math.sqrt(flat_dot(p, p)), math.sqrt(flat_dot(q, q))
    rise = q[2] - p[2]
    centre = (0.0, 0.0, p[2] + rise * from_p / (from_p + from_q))
    normal = cross(sub(p, centre), sub(q, centre))
    za, zb = (
        centre[2] - flat_dot(normal, a) / normal[2],
        centre[2] - flat_dot(normal, b) / normal[2],
    )
    return (
        za if abs(za - q[2]) < abs(rise) else p[2],
        zb if abs(zb - p[2]) < abs(rise) else q[2],
    )


@kernel
def opensim_cylinder(
    p: Vec, q: Vec, radius: float, length: float, axis: int, sign: float, geodesic: bool
) -> Contact:
    """A helix between tangent points that lie in one plane with p and q.

    OpenSim slides those points on to the `geodesic` only if the path has several wraps. The path
    slips off if both lie beyond the cylinder's ends.
    """
    if min(flat_dot(p, p), flat_dot(q, q)) < radius * radius:
        return INSIDE
    status = _cylinder_status(p, q, radius, axis, sign)
    if status == MISSES:
        return NO_CONTACT
    sense = _cylinder_sense(p, q, radius, axis, sign)
    a, b = tangent(p, radius, sense), tangent(q, radius, -sense)
    za, zb = _section_heights(p, q, a, b)
    if min(abs(za), abs(zb)) > 0.5 * length:
        return NO_CONTACT
    arc = radius * sweep(a, b, sense)
    if geodesic and math.hypot(arc, zb - za) >= _SHORTEST_STRAIGHTENED_ARC:
        before, after = reach(p, radius), reach(q, radius)
        slope = (q[2] - p[2]) / (before + arc + after)
        za, zb = p[2] + slope * before, q[2] - slope * after
    return status, (a[0], a[1], za), (b[0], b[1], zb), math.sqrt(arc * arc + (zb - za) ** 2)


@kernel
def opensim_sphere(p: Vec, q: Vec, radius: float, axis: int, sign: float) -> Contact:
    """A great circle, only for a line that cuts the sphere; the long way if the quadrant asks."""
    if min(dot(p, p), dot(q, q)) < radius * radius:
        return INSIDE
    r = plane_through(p, q)
    u, v = unrotate(r, p), unrotate(r, q)
    share = nearest_share(u, v)
    nearest = along(u, share, sub(v, u))
    if not (flat_dot(nearest, nearest) < radius * radius and 0.0 < share < 1.0):
        return NO_CONTACT
    status, sense = BENT, 1.0
    if sign != 0.0:
        p_on, q_on = on_side(p, axis, sign), on_side(q, axis, sign)
        status = CUTS if p_on or q_on else BENT
        long_way = add(tangent(u, radius, -1.0), tangent(v, radius, 1.0))
        pull = rotate(r, sub(long_way, add(u, v)))
        if not (p_on and q_on) and pull[axis] * sign >= 0.0:
            sense = -1.0
    a, b = tangent(u, radius, sense), tangent(v, radius, -sense)
    return status, rotate(r, a), rotate(r, b), radius * sweep(a, b, sense)


@kernel
def _nearest_to_ring(p: Vec, q: Vec, ring: float) -> Vec:
    """The point on the line, reached from p, that is locally nearest to a ring in the xy plane."""
    d = unit(sub(q, p))
    x = p
    for _ in range(60):
        rho = math.sqrt(max(flat_dot(x, x), 1e-30))
        outward = flat_dot(x, d) / rho
        slope = dot(x, d) - ring * outward
        curve = 1.0 - ring * (flat_dot(d, d) - outward * outward) / rho
        step = -slope / max(curve, 0.2)
        x = along(x, step, d)
        if abs(step) < 1e-9:
            break
    return x


@kernel
def opensim_torus(
    p: Vec, q: Vec, tube: float, ring: float, axis: int, sign: float, geodesic: bool
) -> Contact:
    """The inner side of a cylinder that stands in for the tube where the line passes it."""
    # OpenSim looks for the passing place on a ring of twice the radius.
    one, other = _nearest_to_ring(p, q, 2.0 * ring), _nearest_to_ring(q, p, 2.0 * ring)
    nearer = dot(one, one) - 2.0 * ring * math.sqrt(flat_dot(one, one)) < dot(
        other, other
    ) - 2.0 * ring * math.sqrt(flat_dot(other, other))
    if sign != 0.0:
        one_on, other_on = on_side(one, axis, sign), on_side(other, axis, sign)
        if not (one_on or other_on):
            return NO_CONTACT
        nearer = one_on and (nearer or not other_on)
    passing = one if nearer else other
    inward, down = unit((-passing[0], -passing[1], 0.0)), (0.0, 0.0, -1.0)
    r, centre = (inward, down, cross(inward, down)), scale(-ring, inward)
    u, v = unrotate(r, sub(p, centre)), unrotate(r, sub(q, centre))
    status, a, b, arc = opensim_cylinder(u, v, tube, math.inf, 0, 1.0, geodesic)
    if status < BENT:
        return NO_CONTACT
    return BENT, add(centre, rotate(r, a)), add(centre, rotate(r, b)), arc
