"""How little a limb must give way for bounded forces to balance it.

Find the displacement d with   K d + r = A a,   0 <= a <= 1,   that makes d^T K d least.

r is the moment that is needed, K what giving way saves of it, and each column of A the moment of
one muscle, or stop, at full force. A force comes on as d goes against it, and is full within
`_SHARPNESS`. That makes a convex, piecewise quadratic cost, which Newton's method with an exact
line search minimises in a finite number of steps.
"""

import numpy as np

from myostage.support.arrays import Floats

_SHARPNESS = 1e-6  # rad
_MOST_ITERATIONS = 400


def give_way(
    stiffness: Floats, needed: Floats, columns: Floats, gaps: Floats, start: Floats
) -> Floats:
    """`columns` is A^T. A force waits until A^T d has fallen by its gap. A muscle has none."""
    sizes = np.linalg.norm(columns, axis=1)
    columns, gaps, widths = columns[sizes > 0], gaps[sizes > 0], _SHARPNESS * sizes[sizes > 0]
    d = start.copy()
    for _ in range(_MOST_ITERATIONS):
        drive = -(columns @ d + gaps) / widths
        gradient = stiffness @ d + needed - np.clip(drive, 0, 1) @ columns
        free = (drive > 0) & (drive < 1)
        hessian = stiffness + (columns[free].T / widths[free]) @ columns[free]
        step = -np.linalg.solve(hessian, gradient)
        change = -(columns @ step) / widths
        after = drive + change
        same = ((after > 0) == (drive > 0)) & ((after < 1) == (drive < 1))
        if (same | (np.abs(change) < 1e-7)).all() or gradient @ step >= 0:
            return np.asarray(d + step)
        d += step * _search(
            float(gradient @ step), float(step @ stiffness @ step), drive, change, widths
        )
    return d


def _search(slope: float, bend: float, drive: Floats, change: Floats, widths: Floats) -> float:
    """Where the cost's slope along a step is zero. It rises faster while a force is coming on."""
    moving = np.abs(change) > 1e-12
    drive, change, widths = drive[moving], change[moving], widths[moving]
    ends = np.maximum([-drive / change, (1 - drive) / change], 0)
    times = np.concatenate([[0.0], ends.min(axis=0), ends.max(axis=0)])
    extra = widths * change**2
    order = np.argsort(times, kind="stable")
    times = times[order]
    bends = bend + np.maximum(np.cumsum(np.concatenate([[0.0], extra, -extra])[order]), 0)
    slopes = slope + np.concatenate([[0.0], np.cumsum(bends[:-1] * np.diff(times))])
    k = int(np.searchsorted(slopes, 0)) - 1
    return float(times[k] - slopes[k] / bends[k])
