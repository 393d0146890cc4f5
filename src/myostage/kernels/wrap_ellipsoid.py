"""Ellipsoids, wrapped to give OpenSim's lengths and moment arms.

The path follows a plane section, not a geodesic. The plane holds both ends and an *apex* on the
surface. A line nearly along a principal axis takes its apex from the cross-section at the centre
("axial"); an oblique one from the mean direction out of the surface along its chord ("fan"); and
the default method blends the two.
"""

import math

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.layout import AXIAL, MIDPOINT
from myostage.kernels.vectors import (
    ZERO,
    Vec,
    add,
    along,
    cross,
    dot,
    norm,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)
from myostage.kernels.wrap_circle import (
    CUTS,
    INSIDE,
    NO_CONTACT,
    Contact,
    flat_cross,
    flat_dot,
    tangent,
)
from myostage.kernels.wrap_opensim import on_side

_ALL_FAN, _ALL_AXIAL = 0.7073, 0.9  # cosines between the line and the nearest principal axis
_END_FADE = 0.3  # the axial apex fades out over this share of the chord at each end
_FAN_BLADES = 48
_ARC_PANELS = 4
_GAUSS = ((-math.sqrt(0.6), 5 / 18), (0.0, 8 / 18), (math.sqrt(0.6), 5 / 18))


@inlined
def _times(a: Vec, b: Vec) -> Vec:
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


@inlined
def _over(a: Vec, b: Vec) -> Vec:
    return (a[0] / b[0], a[1] / b[1], a[2] / b[2])


@inlined
def _with(a: Vec, axis: int, value: float) -> Vec:
    return (
        value if axis == 0 else a[0],
        value if axis == 1 else a[1],
        value if axis == 2 else a[2],
    )


@kernel
def _onto_surface(p: Vec, radii: Vec) -> Vec:
    """The nearest point of the surface, or of its section if p lies in a principal plane.

    It is r^2 p / (r^2 + t), with t such that the point is on the surface. 1 / |r p / (r^2 + t)|
    is nearly linear in t, so Newton's method rises to the root in a few steps.
    """
    squares, rp = _times(radii, radii), _times(radii, p)
    t = -math.inf
    for k in range(3):
        if abs(p[k]) > 1e-12:
            t = max(t, abs(rp[k]) - squares[k])
        else:
            rp, squares = _with(rp, k, 0.0), _with(squares, k, 1e6)
    if t == -math.inf:
        return (radii[0], 0.0, 0.0)
    u = ZERO
    for _ in range(40):
        shifted = add(squares, (t, t, t))
        u = _over(rp, shifted)
        size = norm(u)
        if size < 1.0 + 1e-10:
            break
        t += (size - 1.0) * size * size / dot(u, _over(u, shifted))
    return _times(radii, unit(u))


@kernel
def _fan_apex(enters: Vec, chord: Vec, radii: Vec) -> Vec:
    outward = ZERO
    for k in range(_FAN_BLADES):
        inner = along(enters, (k + 0.5) / _FAN_BLADES, chord)
        outward = add(outward, unit(sub(_onto_surface(inner, radii), inner)))
    mean_radius = (radii[0] + radii[1] + radii[2]) / 3.0
    return _onto_surface(along(along(enters, 0.5, chord), mean_radius, unit(outward)), radii)


@kernel
def _apex(enters: Vec, chord: Vec, radii: Vec, method: int) -> tuple[Vec, float]:
    """The apex for this chord, and the share of it that is not the fan's."""
    d = unit(chord)
    k = 0
    for other in range(1, 3):
        if abs(d[other]) > abs(d[k]):
            k = other
    share = -enters[k] / chord[k]
    if method == MIDPOINT:
        return _onto_surface(along(enters, 0.5, chord), radii), 1.0
    axial = max(abs(d[k]) - _ALL_FAN, 0.0) / (_ALL_AXIAL - _ALL_FAN)
    axial *= min(max(min(share, 1.0 - share) / _END_FADE, 0.0), 1.0)
    central = _onto_surface(_with(along(enters, share, chord), k, 0.0), radii)
    if method == AXIAL or axial >= 1.0:
        return central, 1.0
    fan = _fan_apex(enters, chord, radii)
    return _onto_surface(along(fan, axial, sub(central, fan)), radii), axial


@inlined
def _arc_length(x: Vec, y: Vec, start: float, turn: float) -> float:
    """Along the ellipse x cos(a) + y sin(a)."""
    total = 0.0
    for panel in range(_ARC_PANELS):
        for offset, weight in _GAUSS:
            angle = start + turn * (panel + 0.5 + 0.5 * offset) / _ARC_PANELS
            total += weight * norm(along(scale(-math.sin(angle), x), math.cos(angle), y))
    return total * abs(turn) / _ARC_PANELS


@kernel
def _over_section(p: Vec, q: Vec, apex: Vec, toward: Vec, radii: Vec, sided: bool) -> Contact:
    """Wrap the section through p, q and the apex. All are scaled to the unit sphere."""
    x = unit(sub(q, p))
    z = unit(cross(x, sub(apex, p)))
    r = (x, cross(z, x), z)
    height = dot(z, p)
    radius = math.sqrt(max(1.0 - height * height, 1e-12))
    u, v, seed = unrotate(r, p), unrotate(r, q), unrotate(r, toward)
    arriving, leaving = (
        math.copysign(1.0, flat_cross(u, seed)),
        math.copysign(1.0, flat_cross(seed, v)),
    )
    a, b = tangent(u, radius, arriving), tangent(v, radius, -leaving)
    turn = math.atan2(flat_cross(a, b), flat_dot(a, b))
    arrives = _times(radii, rotate(r, (a[0], a[1], height)))
    leaves = _times(radii, rotate(r, (b[0], b[1], height)))
    doubles_back = turn * arriving < 0.0 or turn * leaving < 0.0
    if sided and doubles_back and norm(sub(leaves, arrives)) >= 0.002:
        turn -= math.copysign(math.tau, turn)
    major, minor = _times(radii, scale(radius, r[0])), _times(radii, scale(radius, r[1]))
    return CUTS, arrives, leaves, _arc_length(major, minor, math.atan2(a[1], a[0]), turn)


@kernel
def opensim_ellipsoid(p: Vec, q: Vec, radii: Vec, axis: int, sign: float, method: int) -> Contact:
    """Only a line that cuts the ellipsoid is wrapped. A quadrant mirrors the apex into itself."""
    u, v = _over(p, radii), _over(q, radii)
    if min(dot(u, u), dot(v, v)) < 1.0 - 1e-4:
        return INSIDE
    d = sub(v, u)
    middle = -dot(u, d) / dot(d, d)
    half_squared = middle * middle - (dot(u, u) - 1.0) / dot(d, d)
    half = math.sqrt(max(half_squared, 0.0))
    cuts = half > 0.0 and middle - half > 0.0 and middle + half < 1.0
    if not cuts or dot(unit(p), unit(q)) > 1.0 - 1e-4:
        return NO_CONTACT
    line = sub(q, p)
    apex, axial = _apex(along(p, middle - half, line), scale(2.0 * half, line), radii, method)
    toward = apex
    if sign != 0.0 and not on_side(apex, axis, sign):
        toward = _with(apex, axis, -apex[axis])
        apex = _onto_surface(_with(apex, axis, axial * toward[axis]), radii)
    return _over_section(u, v, _over(apex, radii), _over(toward, radii), radii, sign != 0.0)
