"""How likely each foot, and each point of its sole, is to be bearing load.

Forces are in body weights, lengths in foot lengths L, and speeds in units of sqrt(g L).
"""

import math
from typing import Any

import numpy as np

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.stance import POINTS
from myostage.kernels.vectors import (
    Vec,
    add,
    along,
    dot,
    norm,
    scale,
    sub,
    vec,
)
from myostage.support.arrays import Floats

_CLEAR = 0.2  # a foot this much higher than the other bears nothing
_SLIDING, _PER_TRAVEL = (
    0.3,
    0.6,
)  # nor one faster by this, plus this share of the body's speed
_TILTED = 0.2  # nor a point this far above the lowest of its sole
# How far from the floor the feet may seem to be, while the body needs little and much force.
_NEAR, _FAR, _FADE = 0.05, 0.3, 0.15
_UNLIKELY = 1e-4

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
        ("noise", "f8"),  # in the needed force, if the data have shown it to be unusually great
        ("belts", "f8", (2, 3)),  # the floor's velocity under each foot
    ]
)


@inlined
def fade(x: float) -> float:
    """From 1 at x = 0, smoothly, to 0 at x = 1."""
    x = min(max(x, 0.0), 1.0)
    return 1.0 - x * x * (3.0 - 2.0 * x)


@inlined
def flat(body: Any, v: Vec) -> Vec:
    return along(v, -dot(v, vec(body.up)), vec(body.up))


@kernel
def _lowest_and_slowest(body: Any, sole: Floats, belt: Floats) -> tuple[float, float]:
    height = slip = math.inf
    for p in range(POINTS):
        height = min(height, dot(vec(sole[p, 0]), vec(body.up)))
        slip = min(slip, norm(sub(vec(sole[p, 1]), vec(belt))))
    return height, slip


@kernel
def weigh_feet(body: Any, ground: Any, soles: Floats, travel: float, feet: Floats) -> float:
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
        low = fade((height - max(lowest, ground.level)) / (_CLEAR * body.length + ground.slack))
        still = fade((slip - slowest) / ((_SLIDING + _PER_TRAVEL * travel) * body.speed))
        feet[f] = low * low * (still * still + 1e-9)
        total += feet[f]
    for f in range(len(feet)):
        feet[f] = max(feet[f] / total - _UNLIKELY, 0.0)
    return lowest


@kernel
def weigh_points(body: Any, ground: Any, sole: Floats, centre: Vec, points: Floats) -> None:
    """A foot rolls: it is loaded where it is lowest, and towards the body."""
    lowest, _ = _lowest_and_slowest(body, sole, ground.belts[0])
    total = 0.0
    for p in range(POINTS):
        midline = scale(0.5, add(vec(sole[p, 0]), vec(sole[p ^ 1, 0])))
        away = min(norm(flat(body, sub(midline, centre))) / body.length, 10.0)
        raised = dot(vec(sole[p, 0]), vec(body.up)) - lowest
        points[p] = fade(raised / (_TILTED * body.length + ground.slack)) * math.exp(-away * away)
        total += points[p]
    for p in range(POINTS):
        points[p] /= total


@inlined
def on_floor(body: Any, ground: Any, lowest: float, soles: Floats, pressing: float) -> float:
    """1 on the floor, and 0 well above or below it. A body that needs force is given the doubt."""
    sunk = 0.0
    for f in range(len(soles)):
        sunk = max(sunk, ground.level - soles[f, 0])
    reach = _FAR + (_NEAR - _FAR) * fade(2.0 * pressing - 0.5)
    beyond = max(lowest - ground.level - reach * body.length, sunk - _FAR * body.length)
    return fade((beyond - 0.5 * ground.slack) / (_FADE * body.length))
