"""What each muscle can do, and how the muscles share a set of joint moments.

    minimise  sum(a^2) + sum((r / s)^2)   subject to   A a + r = demand,  floor <= a <= ceiling

A holds each muscle's moments at full activation, r the reserves and s their scale. The dual has one
unknown y a row, with a = clip(A^T y) and r = s^2 y. It is concave and piecewise quadratic, so
Newton's method with a line search ends exactly, as soon as no muscle reaches or leaves a bound.
"""

import math
from typing import Any

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.layout import (
    CURVE_POINTS,
    LENGTH_RANGE,
    VELOCITY_RANGE,
    Balance,
    Muscles,
    Paths,
)
from myostage.kernels.linear import factorise, solve
from myostage.support.arrays import Floats

_MOST_ITERATIONS = 200


@inlined
def _look_up(curves: Floats, curve: int, span: tuple[float, float], x: float) -> float:
    position = (x - span[0]) * ((CURVE_POINTS - 1) / (span[1] - span[0]))
    position = min(position, CURVE_POINTS - 1.0) if position > 0.0 else 0.0
    k = min(int(position), CURVE_POINTS - 2)
    return float(curves[curve, k] + (position - k) * (curves[curve, k + 1] - curves[curve, k]))


@kernel
def find_capacities(muscles: Muscles, paths: Paths) -> None:
    """Each muscle's force at full activation, with a rigid tendon."""
    for i in range(len(muscles.muscles)):
        muscle, state = muscles.muscles[i], paths.muscles[i]
        belly = state.length - muscle.slack_length
        cosine = belly / math.sqrt(belly * belly + muscle.height * muscle.height + 1e-30)
        stretch, speed = belly / muscle.fibre_length, state.speed * cosine / muscle.top_speed
        state.capacity = (
            muscle.max_force
            * _look_up(muscles.curves, muscle.length_curve, LENGTH_RANGE, stretch)
            * _look_up(muscles.curves, muscle.velocity_curve, VELOCITY_RANGE, speed)
        )


@inlined
def _clip(muscle: Any, drive: float) -> float:
    return float(min(max(drive, muscle.floor), muscle.ceiling))


@inlined
def _zone(muscle: Any, drive: float) -> int:
    return int(drive > muscle.floor) + int(drive >= muscle.ceiling)


@kernel
def _times_transpose(muscles: Muscles, balance: Balance, y: Floats, out: Floats) -> None:
    for i in range(len(muscles.muscles)):
        muscle, total = muscles.muscles[i], 0.0
        for k in range(muscle.first_entry, muscle.first_entry + muscle.entries):
            total += balance.strength[k] * y[muscles.entries[k]]
        out[i] = total


@inlined
def _linearise(muscles: Muscles, balance: Balance) -> None:
    """Put the unbalanced moments in `step`, and s^2 + A A^T over unclipped muscles in `hessian`."""
    for r in range(len(muscles.rows)):
        softness = muscles.reserve_scale[r] ** 2
        balance.step[r] = balance.demand[r] - softness * balance.dual[r]
        for other in range(r):
            balance.hessian[r, other] = 0.0
        balance.hessian[r, r] = softness
    for i in range(len(muscles.muscles)):
        muscle = muscles.muscles[i]
        activation, inside = _clip(muscle, balance.drive[i]), _zone(muscle, balance.drive[i]) == 1
        for k in range(muscle.first_entry, muscle.first_entry + muscle.entries):
            r, strength = muscles.entries[k], balance.strength[k]
            balance.step[r] -= strength * activation
            if inside:
                for j in range(muscle.first_entry, k + 1):
                    balance.hessian[r, muscles.entries[j]] += strength * balance.strength[j]


@inlined
def _search(muscles: Muscles, balance: Balance) -> float:
    """Nearly the best length for the step: the root of the dual's slope, which only falls."""
    offset = softness = 0.0
    for r in range(len(muscles.rows)):
        s, step = muscles.reserve_scale[r] ** 2, balance.step[r]
        offset += step * (balance.demand[r] - s * balance.dual[r])
        softness += s * step * step
    t, low, high = 1.0, 0.0, math.inf
    for _ in range(60):
        slope, curve = offset - t * softness, softness
        for i in range(len(muscles.muscles)):
            muscle, change = muscles.muscles[i], balance.drive_step[i]
            drive = balance.drive[i] + t * change
            slope -= change * _clip(muscle, drive)
            curve += change * change if _zone(muscle, drive) == 1 else 0.0
        correction = slope / curve
        if not abs(correction) > 0.02 * t:
            return t + correction if abs(correction) < t else t
        low, high = (t, high) if slope > 0.0 else (low, t)
        t = t + correction if low < t + correction < high else 0.5 * (low + high)
    return t


@kernel
def share_load(muscles: Muscles, paths: Paths, balance: Balance, demand: Floats) -> bool:
    """Set activations that balance `demand` (axes,). False if no solution was found."""
    n, count = len(muscles.rows), len(muscles.muscles)
    for r in range(n):
        balance.demand[r] = demand[muscles.rows[r]]
    for i in range(count):
        muscle = muscles.muscles[i]
        for k in range(muscle.first_entry, muscle.first_entry + muscle.entries):
            arm = paths.arms[i, muscles.rows[muscles.entries[k]]]
            balance.strength[k] = arm * paths.muscles[i].capacity
    _times_transpose(muscles, balance, balance.dual, balance.drive)
    for _ in range(_MOST_ITERATIONS):
        _linearise(muscles, balance)
        if not factorise(balance.hessian, n):
            break
        solve(balance.hessian, n, balance.step)
        _times_transpose(muscles, balance, balance.step, balance.drive_step)
        settled, total = True, 0.0
        for i in range(count):
            muscle, drive, change = muscles.muscles[i], balance.drive[i], balance.drive_step[i]
            settled &= _zone(muscle, drive) == _zone(muscle, drive + change) or abs(change) < 1e-11
            total += abs(change)
        if not total < math.inf:
            break
        t = 1.0 if settled else _search(muscles, balance)
        for r in range(n):
            balance.dual[r] += t * balance.step[r]
        for i in range(count):
            balance.drive[i] += t * balance.drive_step[i]
            paths.muscles[i].activation = _clip(muscles.muscles[i], balance.drive[i])
        if settled:
            return True
    for r in range(n):
        balance.dual[r] = 0.0
    return False
