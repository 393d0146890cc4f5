"""Shares the wrench that a body needs among its feet. docs/ground-forces.md gives the reasons.

Each sole is a set of *rays*: unit pushes at a point, all inside the friction cone. With each ray's
wrench about the centre of mass as a row of G, times the root of how likely it is to be in use, and
with G and the needed wrench b both over the error expected in b, each frame solves

    minimise  |a|^2 + |b - G^T a|^2   subject to  a >= 0

The answer is a = max(G r, 0), where r + G^T max(G r, 0) = b has only six unknowns.
Forces are in body weights, lengths in foot lengths L, and speeds in units of sqrt(g L).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from myostage.kernels.jit import entry, inlined, kernel
from myostage.kernels.layout import Records
from myostage.kernels.linear import factorise, solve
from myostage.kernels.stance import POINTS, Stance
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
_CLEAR, _SLIDING = 0.2, 0.75  # a foot this much higher, or faster, than the other bears nothing
_TILTED = 0.2  # nor does a point this far above the lowest of its sole
_RIM = 0.2  # the share of a sole's likelihood that is on its outline; the rest is in between
_ASKEW = 0.01  # the likelihood of a push along the cone's edge, beside one aimed at the trunk
_PIVOT = 1.25  # pushes aim at this many times the height of the centre of mass
_AT_REST, _MOVING, _WALKING = 0.005, 0.03, 0.3  # the error in b, and the speed of the greater
# How far from the floor the feet may seem to be, while the body needs little and much force.
_NEAR, _FAR, _FADE = 0.05, 0.3, 0.15
_UNLIKELY = 1e-4
_MOST_ITERATIONS = 50

_VEC = ("f8", (3,))
BODY = np.dtype(
    [
        ("weight", "f8"),  # N
        ("length", "f8"),  # of a foot, m
        ("speed", "f8"),  # sqrt(g L)
        ("up", *_VEC),
        ("freedom", "f8", (2, 3, 3)),  # projections on the ways that the root slides, and turns
    ]
)
GROUND = np.dtype(
    [
        ("floor", "f8"),  # its height
        ("level", "f8"),  # the height at which the model's soles rest
        ("slack", "f8"),  # how much that varies, m
        ("belts", "f8", (2, 3)),  # the floor's velocity under each foot
    ]
)


class Sharing(NamedTuple):
    """Working space."""

    feet: Floats  # (feet,) likelihoods
    points: Floats  # (POINTS,)
    rays: Floats  # (rays, 10): a row of G, its whole moment, and its foot
    hessian: Floats
    vectors: Floats  # (4, 6): 1 / error, b, r, and a step in r


def new_sharing(feet: int) -> Sharing:
    shapes = feet, POINTS, (feet * (POINTS + 1) * 5, 10), (6, 6), (4, 6)
    return Sharing(*(np.zeros(shape) for shape in shapes))


@inlined
def _fade(x: float) -> float:
    """From 1 at x = 0, smoothly, to 0 at x = 1."""
    x = min(max(x, 0.0), 1.0)
    return 1.0 - x * x * (3.0 - 2.0 * x)


@inlined
def _flat(body: Any, v: Vec) -> Vec:
    return along(v, -dot(v, vec(body.up)), vec(body.up))


@inlined
def _free(body: Any, kind: int, v: Vec) -> Vec:
    rows = body.freedom[kind]
    return (dot(vec(rows[0]), v), dot(vec(rows[1]), v), dot(vec(rows[2]), v))


@kernel
def _lowest_and_slowest(body: Any, sole: Floats, belt: Floats) -> tuple[float, float]:
    height = slip = math.inf
    for p in range(POINTS):
        height = min(height, dot(vec(sole[p, 0]), vec(body.up)))
        slip = min(slip, norm(sub(vec(sole[p, 1]), vec(belt))))
    return height, slip


@kernel
def _weigh_feet(body: Any, ground: Any, soles: Floats, feet: Floats) -> float:
    """Each foot is judged beside the other, which forgives errors in the floor and the belt.

    Returns the height of the lowest point.
    """
    lowest = slowest = math.inf
    for f in range(len(feet)):
        height, slip = _lowest_and_slowest(body, soles[f], ground.belts[f])
        lowest, slowest = min(lowest, height), min(slowest, slip)
    total = 0.0
    for f in range(len(feet)):
        height, slip = _lowest_and_slowest(body, soles[f], ground.belts[f])
        low = _fade((height - max(lowest, ground.level)) / (_CLEAR * body.length + ground.slack))
        still = _fade((slip - slowest) / (_SLIDING * body.speed))
        feet[f] = low * low * (still * still + 1e-9)
        total += feet[f]
    for f in range(len(feet)):
        feet[f] = max(feet[f] / total - _UNLIKELY, 0.0)
    return lowest


@kernel
def _weigh_points(body: Any, ground: Any, sole: Floats, centre: Vec, points: Floats) -> None:
    """A foot rolls: it is loaded where it is lowest, and towards the body."""
    lowest, _ = _lowest_and_slowest(body, sole, ground.belts[0])
    total = 0.0
    for p in range(POINTS):
        midline = scale(0.5, add(vec(sole[p, 0]), vec(sole[p ^ 1, 0])))
        away = min(norm(_flat(body, sub(midline, centre))) / body.length, 10.0)
        raised = dot(vec(sole[p, 0]), vec(body.up)) - lowest
        points[p] = _fade(raised / (_TILTED * body.length + ground.slack)) * math.exp(-away * away)
        total += points[p]
    for p in range(POINTS):
        points[p] /= total


@kernel
def _add_rays(
    body: Any, work: Sharing, count: int, foot: int, arm: Vec, across: Vec, likelihood: float
) -> int:
    """Five rays at `arm` from the centre of mass: one aimed, and four on the cone's edge."""
    up = vec(body.up)
    lean = scale(-1.0 / (_PIVOT * max(-dot(arm, up), body.length)), _flat(body, arm))
    lean = scale(min(1.0, FRICTION / max(norm(lean), 1e-12)), lean)
    size = math.sqrt(likelihood)
    for k in range(5):
        force = _free(body, 0, scale(size, add(up, lean)))
        ray = work.rays[count + k]
        put(ray, force)
        put(ray[3:], _free(body, 1, cross(arm, force)))
        for i in range(6):
            ray[i] *= work.vectors[0, i]
        put(ray[6:], cross(arm, force))
        ray[9] = foot
        lean = scale(FRICTION, across) if k == 0 else cross(up, lean)
        size = math.sqrt(likelihood * _ASKEW)
    return count + 5


@kernel
def _add_sole(
    body: Any, ground: Any, sole: Floats, centre: Vec, work: Sharing, count: int, foot: int
) -> int:
    _weigh_points(body, ground, sole, centre, work.points)
    up, between = vec(body.up), ZERO
    across = unit(_flat(body, sub(vec(sole[0, 0]), vec(sole[1, 0]))))
    for p in range(POINTS + 1):
        arm, share = between, 1.0 - _RIM
        if p < POINTS:
            arm = sub(along(_flat(body, vec(sole[p, 0])), ground.floor, up), centre)
            between, share = along(between, work.points[p], arm), _RIM * work.points[p]
        if share > 0.0:
            count = _add_rays(body, work, count, foot, arm, across, share * work.feet[foot])
    return count


@inlined
def _times(ray: Floats, r: Floats) -> float:
    return dot(vec(ray), vec(r)) + dot(vec(ray[3:]), vec(r[3:]))


@kernel
def _search(work: Sharing, count: int) -> float:
    """The best length for the step, by Newton's method on the cost's slope, which only rises."""
    b, r, step = work.vectors[1], work.vectors[2], work.vectors[3]
    t, low, high = 1.0, 0.0, math.inf
    for _ in range(_MOST_ITERATIONS):
        curve = _times(step, step)
        slope = _times(step, r) - _times(step, b) + t * curve
        for k in range(count):
            change = _times(work.rays[k], step)
            push = _times(work.rays[k], r) + t * change
            if push > 0.0:
                slope, curve = slope + push * change, curve + change * change
        correction = -slope / curve
        if not abs(correction) > 1e-3 * t:
            break
        low, high = (t, high) if slope < 0.0 else (low, t)
        t = t + correction if low < t + correction < high else 0.5 * (low + high)
    return t


@kernel
def _balance(work: Sharing, count: int) -> None:
    """Newton's method for r. It is exact once the same rays push before and after a step."""
    b, r, step = work.vectors[1], work.vectors[2], work.vectors[3]
    for i in range(6):
        r[i] = 0.0
    for _ in range(_MOST_ITERATIONS):
        for i in range(6):
            step[i] = b[i]
            for j in range(i + 1):
                work.hessian[i, j] = 1.0 if i == j else 0.0
        for k in range(count):
            ray = work.rays[k]
            if _times(ray, r) >= 0.0:
                for i in range(6):
                    for j in range(i + 1):
                        work.hessian[i, j] += ray[i] * ray[j]
        factorise(work.hessian, 6)
        solve(work.hessian, 6, step)
        settled = True
        for k in range(count):
            settled &= (_times(work.rays[k], r) >= 0.0) == (_times(work.rays[k], step) >= 0.0)
        for i in range(6):
            step[i] -= r[i]
        t = 1.0 if settled else _search(work, count)
        for i in range(6):
            r[i] += t * step[i]
        if settled:
            return


@inlined
def _touching(body: Any, ground: Any, lowest: float, soles: Floats, pressing: float) -> float:
    """1 on the floor, and 0 well above or below it. A body that needs force is given the doubt."""
    sunk = 0.0
    for f in range(len(soles)):
        sunk = max(sunk, ground.level - soles[f, 0])
    reach = _FAR + (_NEAR - _FAR) * _fade(2.0 * pressing - 0.5)
    beyond = max(lowest - ground.level - reach * body.length, sunk - _FAR * body.length)
    return _fade((beyond - 0.5 * ground.slack) / (_FADE * body.length))


@entry
def share_ground(
    bodies: Records, grounds: Records, stance: Stance, usable: Bools, work: Sharing, out: Floats
) -> None:
    """Fill `out` (frames, feet + 1, 6) with each foot's wrench, and then with what they leave.

    That last is in body weights, with its moment about the floor under the centre of mass, in foot
    lengths. Only the feet that are `usable` (feet,) get a share. `bodies` holds one record.
    """
    body, feet = bodies[0], len(usable)
    up, trust, b = vec(body.up), work.vectors[0], work.vectors[1]
    for t in range(len(out)):
        ground, centre = grounds[t], vec(stance.centre[t, 0])
        force = _free(body, 0, scale(1.0 / body.weight, vec(stance.needed[t])))
        moment = sub(vec(stance.needed[t, 3:]), cross(centre, vec(stance.needed[t])))
        moment = _free(body, 1, scale(1.0 / body.weight, moment))
        height = dot(centre, up) - ground.floor
        belt = scale(0.5, add(vec(ground.belts[0]), vec(ground.belts[feet - 1])))
        travel = norm(sub(vec(stance.centre[t, 1]), belt)) / body.speed
        error = _MOVING + (_AT_REST - _MOVING) * _fade(travel / _WALKING)
        for i in range(3):
            trust[i], trust[3 + i] = 1.0 / error, 1.0 / (error * max(height, body.length))
            b[i], b[3 + i] = force[i] * trust[i], moment[i] * trust[3 + i]
        lowest = _weigh_feet(body, ground, stance.points[t], work.feet)
        touching = _touching(body, ground, lowest, stance.lowest[t], dot(force, up))
        count = 0
        for f in range(feet):
            for i in range(6):
                out[t, f, i] = 0.0
            if usable[f] and work.feet[f] * touching > 0.0:
                count = _add_sole(body, ground, stance.points[t, f], centre, work, count, f)
        _balance(work, count)
        for k in range(count):
            ray = work.rays[k]
            push = touching * max(_times(ray, work.vectors[2]), 0.0)
            own, turning = scale(push / trust[0], vec(ray)), scale(push, vec(ray[6:]))
            force, moment = sub(force, own), sub(moment, _free(body, 1, turning))
            wrench = out[t, int(ray[9])]
            accumulate(wrench, scale(body.weight, own))
            accumulate(wrench[3:], scale(body.weight, add(turning, cross(centre, own))))
        put(out[t, feet], force)
        put(out[t, feet, 3:], scale(1.0 / body.length, along(moment, height, cross(up, force))))
