"""From filtered motion and loads to moments and muscle forces, frame after frame.

Whole trials and live frames both come through here.
"""

import math
from typing import NamedTuple

from myostage.kernels.balls import read_balls
from myostage.kernels.dynamics import accelerate, joint_moments
from myostage.kernels.jit import entry, inlined
from myostage.kernels.kinematics import place
from myostage.kernels.layout import Balance, Muscles, Paths, Pose, Tree
from myostage.kernels.muscles import find_capacities, share_load
from myostage.kernels.paths import lay_paths
from myostage.support.arrays import Floats, Ints

# How far to go with each frame.
MOMENTS, PATHS, MUSCLES = 1, 2, 3


class Outputs(NamedTuple):
    moments: Floats  # (frames, coordinates)
    powers: Floats
    reserves: Floats
    activations: Floats  # (frames, muscles)
    forces: Floats


@inlined
def _name_reserves(
    tree: Tree, pose: Pose, muscles: Muscles, balance: Balance, reserves: Floats
) -> None:
    """Reserves by coordinate. One about a ball's world axis is projected on the ball's hinges."""
    n = len(reserves)
    for c in range(n):
        reserves[c] = 0.0
    for r in range(len(muscles.rows)):
        axis, reserve = muscles.rows[r], muscles.reserve_scale[r] ** 2 * balance.dual[r]
        if axis < n:
            reserves[axis] = reserve
            continue
        ball = tree.balls[(axis - n) // 3]
        for i in range(ball.first, ball.last + 1):
            frame = pose.links[i]
            reserves[frame.leader] += frame.gain * frame.w[(axis - n) % 3] * reserve


@entry
def solve_frames(
    tree: Tree,
    muscles: Muscles,
    pose: Pose,
    paths: Paths,
    balance: Balance,
    demand: Floats,
    motion: Floats,
    loaded: Ints,
    loads: Floats,
    stages: int,
    out: Outputs,
) -> None:
    """`motion` is (3, frames, channels): values, rates and accelerations.

    `loads` (frames, n, 6) are wrenches on the links `loaded`. `demand` (axes,) is working space.
    Where the muscle solve fails, its outputs are NaN.
    """
    n = len(tree.coordinates)
    for t in range(motion.shape[1]):
        value, rate, acceleration = motion[0, t], motion[1, t], motion[2, t]
        read_balls(pose, value, rate, acceleration)
        place(tree, pose, value, True)
        accelerate(tree, pose, rate, acceleration)
        joint_moments(tree, pose, loaded, loads[t], out.moments[t], demand)
        for c in range(n):
            out.powers[t, c] = out.moments[t, c] * pose.coordinates[c].rate
        if stages < PATHS:
            continue
        lay_paths(tree, pose, muscles, paths)
        find_capacities(muscles, paths)
        if stages < MUSCLES:
            continue
        solved = share_load(muscles, paths, balance, demand)
        _name_reserves(tree, pose, muscles, balance, out.reserves[t])
        for i in range(len(muscles.muscles)):
            activation = paths.muscles[i].activation if solved else math.nan
            out.activations[t, i] = activation
            out.forces[t, i] = activation * paths.muscles[i].capacity
        if not solved:
            for c in range(n):
                out.reserves[t, c] = math.nan
