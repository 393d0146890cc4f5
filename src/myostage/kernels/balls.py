"""Three-angle joints as rotations.

Angles can race or jump where the rotation that they describe is calm: at gimbal lock, or with an
arm hanging straight down. So each ball's quaternion is filtered beside the angles, and dynamics
can take the ball's motion from that. A row of *channels* holds the coordinates and then four
numbers a ball.
"""

import math
from typing import TypeAlias

from myostage.kernels.jit import entry, inlined, kernel
from myostage.kernels.kinematics import place
from myostage.kernels.layout import Pose, Tree
from myostage.kernels.vectors import Vec, along, axes, cross, dot, put, scale, unrotate, vec
from myostage.support.arrays import Floats

Quaternion: TypeAlias = tuple[float, Vec]


@inlined
def quaternion(x: Vec, y: Vec, z: Vec) -> Quaternion:
    """From a rotation's columns, by way of its largest component. Not of unit length."""
    trace = x[0] + y[1] + z[2]
    if trace >= max(x[0], y[1], z[2]):
        return 1.0 + trace, (y[2] - z[1], z[0] - x[2], x[1] - y[0])
    if x[0] >= max(y[1], z[2]):
        return y[2] - z[1], (1.0 + 2.0 * x[0] - trace, x[1] + y[0], z[0] + x[2])
    if y[1] >= z[2]:
        return z[0] - x[2], (x[1] + y[0], 1.0 + 2.0 * y[1] - trace, y[2] + z[1])
    return x[1] - y[0], (z[0] + x[2], y[2] + z[1], 1.0 + 2.0 * z[2] - trace)


@inlined
def _read(row: Floats, at: int) -> Quaternion:
    return row[at], (row[at + 1], row[at + 2], row[at + 3])


@entry
def to_channels(tree: Tree, pose: Pose, q: Floats, last: Floats, out: Floats) -> None:
    """Channels, out (frames, n + 4 balls), from coordinates q (frames, n).

    `last` is the row before the first, and keeps each quaternion from changing sign.
    """
    n = q.shape[1]
    for t in range(len(q)):
        place(tree, pose, q[t], False)
        for c in range(n):
            out[t, c] = pose.coordinates[c].value
        for b in range(len(tree.balls)):
            base = axes(pose.links[tree.links[tree.balls[b].first].parent])
            x, y, z = axes(pose.links[tree.balls[b].last])
            first, second = pose.links[tree.balls[b].first], pose.links[tree.balls[b].first + 1]
            spread = abs(dot(cross(vec(first.z), vec(second.z)), z))
            pose.balls[b].clearance = min(pose.balls[b].clearance, spread)
            s, u = quaternion(unrotate(base, x), unrotate(base, y), unrotate(base, z))
            at = n + 4 * b
            last_s, last_u = _read(last, at)
            k = math.copysign(1.0 / math.sqrt(s * s + dot(u, u)), s * last_s + dot(u, last_u))
            out[t, at], out[t, at + 1], out[t, at + 2], out[t, at + 3] = (
                k * s,
                k * u[0],
                k * u[1],
                k * u[2],
            )
            for j in range(at, at + 4):
                last[j] = out[t, j]


@inlined
def _times_conjugate(a: Quaternion, b: Quaternion) -> Vec:
    """The vector part of a b*."""
    return along(along(cross(b[1], a[1]), b[0], a[1]), -a[0], b[1])


@kernel
def read_balls(pose: Pose, value: Floats, rate: Floats, acceleration: Floats) -> None:
    """Fill `pose.balls` from filtered channels, whose quaternions e need not have unit length.

    w = 2 e' e* / |e|^2, and its derivative is 2 (e'' e* - (e . e') w) / |e|^2.
    """
    for b in range(len(pose.balls)):
        at, ball = len(pose.coordinates) + 4 * b, pose.balls[b]
        e, de, dde = _read(value, at), _read(rate, at), _read(acceleration, at)
        s, u = e
        k = 2.0 / (s * s + dot(u, u))
        spin = scale(k, _times_conjugate(de, e))
        put(ball.spin, spin)
        growth = s * de[0] + dot(u, de[1])
        put(ball.spin_rate, scale(k, along(_times_conjugate(dde, e), -growth, spin)))
        c = 1.0 - k * dot(u, u)
        put(ball.x, along((c, k * s * u[2], -k * s * u[1]), k * u[0], u))
        put(ball.y, along((-k * s * u[2], c, k * s * u[0]), k * u[1], u))
        put(ball.z, cross(vec(ball.x), vec(ball.y)))
