"""The least pushes a >= 0 along given rays that nearly make a wrench b.

    minimise  |a|^2 + |b - G^T a|^2   subject to  a >= 0

The answer is a = max(G r, 0), where r + G^T max(G r, 0) = b has only six unknowns. The first six
columns of `rays` are G, and `vectors` (3, 6) holds b, r and a step in r.
"""

import math

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.linear import factorise, solve
from myostage.kernels.vectors import (
    dot,
    vec,
)
from myostage.support.arrays import Floats

_MOST_ITERATIONS = 50


@inlined
def times(ray: Floats, r: Floats) -> float:
    return dot(vec(ray), vec(r)) + dot(vec(ray[3:]), vec(r[3:]))


@kernel
def _search(rays: Floats, count: int, vectors: Floats) -> float:
    """The best length for the step, by Newton's method on the cost's slope, which only rises."""
    b, r, step = vectors[0], vectors[1], vectors[2]
    t, low, high = 1.0, 0.0, math.inf
    for _ in range(_MOST_ITERATIONS):
        curve = times(step, step)
        slope = times(step, r) - times(step, b) + t * curve
        for k in range(count):
            change = times(rays[k], step)
            push = times(rays[k], r) + t * change
            if push > 0.0:
                slope, curve = slope + push * change, curve + change * change
        correction = -slope / curve
        if not abs(correction) > 1e-3 * t:
            break
        low, high = (t, high) if slope < 0.0 else (low, t)
        t = t + correction if low < t + correction < high else 0.5 * (low + high)
    return t


@kernel
def balance(rays: Floats, count: int, vectors: Floats, hessian: Floats) -> None:
    """Newton's method for r. It is exact once the same rays push before and after a step."""
    b, r, step = vectors[0], vectors[1], vectors[2]
    for i in range(6):
        r[i] = 0.0
    for _ in range(_MOST_ITERATIONS):
        for i in range(6):
            step[i] = b[i]
            for j in range(i + 1):
                hessian[i, j] = 1.0 if i == j else 0.0
        for k in range(count):
            ray = rays[k]
            if times(ray, r) >= 0.0:
                for i in range(6):
                    for j in range(i + 1):
                        hessian[i, j] += ray[i] * ray[j]
        factorise(hessian, 6)
        solve(hessian, 6, step)
        settled = True
        for k in range(count):
            settled &= (times(rays[k], r) >= 0.0) == (times(rays[k], step) >= 0.0)
        for i in range(6):
            step[i] -= r[i]
        t = 1.0 if settled else _search(rays, count, vectors)
        for i in range(6):
            r[i] += t * step[i]
        if settled:
            return
