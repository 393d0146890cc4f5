"""Shares the wrench that a body needs among its feet. docs/ground-forces.md gives the reasons.

Each sole is a set of *rays*: pushes at a point, all inside the friction cone. A ray's wrench about
the centre of mass, times the root of how likely it is to be in use, is a row of G in `pushes`. Both
G and the needed wrench b are divided by the error expected in b. Units are as in `touch`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from myostage.kernels.jit import entry, inlined, kernel
from myostage.kernels.layout import Records
from myostage.kernels.pushes import balance, times
from myostage.kernels.stance import POINTS, Stance
from myostage.kernels.touch import fade, flat, on_floor, weigh_feet, weigh_points
from myostage.kernels.vectors import (
    ZERO,
    Vec,
    accumulate,
    add,
    along,
    cross,
    dot,
    norm,
    put,
    scale,
    sub,
    unit,
    vec,
)
from myostage.support.arrays import Bools, Floats

FRICTION = 0.8
_RIM = 0.1  # the share of a sole's likelihood that is on its outline; the rest is in between
_PIVOT = 1.25  # pushes aim at this many times the height of the centre of mass
# The likelihood of a push along the cone's edge, beside an aimed one: in walking, and otherwise.
_STRICT, _LOOSE = 0.0005, 0.05
_AT_REST, MOVING = 0.005, 0.03  # the error in the needed force
_LEVER = 2 / 3  # and in the moment, as a share of that times the centre's height
# Walking lies between these speeds and under this force. Beyond them by `_BEYOND`, it is running.
_SLOWEST, _FASTEST, _HARDEST, _BEYOND = 0.3, 1.2, 1.3, 0.5


class Sharing(NamedTuple):
    """Working space."""

    feet: Floats  # (feet,) likelihoods
    points: Floats  # (POINTS,)
    rays: Floats  # (rays, 10): a row of G, its whole moment, and its foot
    hessian: Floats
    vectors: Floats  # (3, 6), as in `pushes`
    trust: Floats  # (7,): 1 / the error in each part of b, and then how likely the cone's edge is


def new_sharing(feet: int) -> Sharing:
    shapes = feet, POINTS, (feet * (POINTS + 1) * 5, 10), (6, 6), (3, 6), 7
    return Sharing(*(np.zeros(shape) for shape in shapes))


@inlined
def _free(body: Any, kind: int, v: Vec) -> Vec:
    rows = body.freedom[kind]
    return (dot(vec(rows[0]), v), dot(vec(rows[1]), v), dot(vec(rows[2]), v))


@kernel
def _add_rays(
    body: Any, work: Sharing, count: int, foot: int, arm: Vec, across: Vec, likelihood: float
) -> int:
    """Five rays at `arm` from the centre of mass: one aimed, and four on the cone's edge."""
    up = vec(body.up)
    lean = scale(-1.0 / (_PIVOT * max(-dot(arm, up), body.length)), flat(body, arm))
    lean = scale(min(1.0, FRICTION / max(norm(lean), 1e-12)), lean)
    size = math.sqrt(likelihood)
    for k in range(5):
        force = _free(body, 0, scale(size, add(up, lean)))
        ray = work.rays[count + k]
        put(ray, force)
        put(ray[3:], _free(body, 1, cross(arm, force)))
        for i in range(6):
            ray[i] *= work.trust[i]
        put(ray[6:], cross(arm, force))
        ray[9] = foot
        lean = scale(FRICTION, across) if k == 0 else cross(up, lean)
        size = math.sqrt(likelihood * work.trust[6])
    return count + 5


@kernel
def _add_sole(
    body: Any, ground: Any, sole: Floats, centre: Vec, work: Sharing, count: int, foot: int
) -> int:
    weigh_points(body, ground, sole, centre, work.points)
    up, between = vec(body.up), ZERO
    across = unit(flat(body, sub(vec(sole[0, 0]), vec(sole[1, 0]))))
    for p in range(POINTS + 1):
        arm, share = between, 1.0 - _RIM
        if p < POINTS:
            arm = sub(along(flat(body, vec(sole[p, 0])), ground.floor, up), centre)
            between, share = along(between, work.points[p], arm), _RIM * work.points[p]
        if share > 0.0:
            count = _add_rays(body, work, count, foot, arm, across, share * work.feet[foot])
    return count


@inlined
def _set_trust(travel: float, pressing: float, height: float, noise: float, trust: Floats) -> None:
    """Accelerations err more once the body travels, and only walking aims its pushes closely."""
    moving = 1.0 - fade(travel / _SLOWEST)
    walking = moving * fade((travel - _FASTEST) / _BEYOND) * fade((pressing - _HARDEST) / _BEYOND)
    error = max(_AT_REST + moving * (MOVING - _AT_REST), noise)
    for i in range(3):
        trust[i], trust[3 + i] = 1.0 / error, 1.0 / (_LEVER * error * height)
    trust[6] = _STRICT + _LOOSE * (1.0 - walking) ** 2


@entry
def share_ground(
    bodies: Records, grounds: Records, stance: Stance, usable: Bools, work: Sharing, out: Floats
) -> None:
    """Fill `out` (frames, feet + 1, 6) with each foot's wrench, and then with what they leave.

    That last is in body weights, with its moment about the floor under the centre of mass, in foot
    lengths. Only the feet that are `usable` (feet,) get a share. `bodies` holds one record.
    """
    body, feet = bodies[0], len(usable)
    up, trust, b = vec(body.up), work.trust, work.vectors[0]
    for t in range(len(out)):
        ground, centre = grounds[t], vec(stance.centre[t, 0])
        force = _free(body, 0, scale(1.0 / body.weight, vec(stance.needed[t])))
        moment = sub(vec(stance.needed[t, 3:]), cross(centre, vec(stance.needed[t])))
        moment = _free(body, 1, scale(1.0 / body.weight, moment))
        height = dot(centre, up) - ground.floor
        belt = scale(0.5, add(vec(ground.belts[0]), vec(ground.belts[feet - 1])))
        travel = norm(flat(body, sub(vec(stance.centre[t, 1]), belt))) / body.speed
        _set_trust(travel, dot(force, up), max(height, body.length), ground.noise, trust)
        for i in range(3):
            b[i], b[3 + i] = force[i] * trust[i], moment[i] * trust[3 + i]
        lowest = weigh_feet(body, ground, stance.points[t], travel, work.feet)
        touching = on_floor(body, ground, lowest, stance.lowest[t], dot(force, up))
        count = 0
        for f in range(feet):
            for i in range(6):
                out[t, f, i] = 0.0
            if usable[f] and work.feet[f] * touching > 0.0:
                count = _add_sole(body, ground, stance.points[t, f], centre, work, count, f)
        balance(work.rays, count, work.vectors, work.hessian)
        for k in range(count):
            ray = work.rays[k]
            push = touching * max(times(ray, work.vectors[1]), 0.0)
            own, turning = scale(push / trust[0], vec(ray)), scale(push, vec(ray[6:]))
            force, moment = sub(force, own), sub(moment, _free(body, 1, turning))
            wrench = out[t, int(ray[9])]
            accumulate(wrench, scale(body.weight, own))
            accumulate(wrench[3:], scale(body.weight, add(turning, cross(centre, own))))
        put(out[t, feet], force)
        put(out[t, feet, 3:], scale(1.0 / body.length, along(moment, height, cross(up, force))))
