"""What the ground must supply to a moving body, and where its soles are."""

from typing import Any, NamedTuple

import numpy as np

from myostage.kernels.balls import read_balls
from myostage.kernels.dynamics import accelerate
from myostage.kernels.jit import entry, inlined
from myostage.kernels.kinematics import place
from myostage.kernels.layout import Pose, Records, Tree
from myostage.kernels.vectors import (
    ZERO,
    Vec,
    add,
    along,
    cross,
    dot,
    put,
    scale,
    to_world,
    unit,
    vec,
)
from myostage.support.arrays import Floats

# A sole has two points at the heel, two at the ball and, from `TOES` on, two under the toes.
POINTS, TOES = 6, 4


class Stance(NamedTuple):
    needed: Floats  # (frames, 6): the wrench that moves the whole body so, against gravity
    centre: Floats  # (frames, 2, 3): the position and velocity of its centre of mass
    points: Floats  # (frames, feet, POINTS, 2, 3): the same for the soles
    lowest: Floats  # (frames, feet, 4): the height and velocity of the lowest heel or ball point


def new_stance(frames: int, feet: int) -> Stance:
    shapes = (6,), (2, 3), (feet, POINTS, 2, 3), (feet, 4)
    return Stance(*(np.empty((frames, *shape)) for shape in shapes))


@inlined
def _velocity(frame: Any, point: Vec) -> Vec:
    return add(vec(frame.drift), cross(vec(frame.spin), point))


@entry
def read_stance(tree: Tree, pose: Pose, motion: Floats, soles: Records, out: Stance) -> None:
    """`motion` is as for `solve_frames`, and `soles` (feet * POINTS,) are stations."""
    up = unit(scale(-1.0, vec(tree.gravity)))
    for t in range(motion.shape[1]):
        read_balls(pose, motion[0, t], motion[1, t], motion[2, t])
        place(tree, pose, motion[0, t], True)
        accelerate(tree, pose, motion[1, t], motion[2, t])
        force = moment = centre = momentum = ZERO
        mass = 0.0
        for i in range(1, len(tree.links)):
            link, frame = tree.links[i], pose.links[i]
            force, moment = add(force, vec(frame.force)), add(moment, vec(frame.moment))
            point = to_world(frame, vec(link.centre))
            centre = along(centre, link.mass, point)
            momentum = along(momentum, link.mass, _velocity(frame, point))
            mass += link.mass
        put(out.needed[t], force)
        put(out.needed[t, 3:], moment)
        put(out.centre[t, 0], scale(1.0 / mass, centre))
        put(out.centre[t, 1], scale(1.0 / mass, momentum))
        for k in range(len(soles)):
            frame, foot, p = pose.links[soles[k].link], k // POINTS, k % POINTS
            point = to_world(frame, vec(soles[k].position))
            height, velocity = dot(point, up), _velocity(frame, point)
            put(out.points[t, foot, p, 0], point)
            put(out.points[t, foot, p, 1], velocity)
            # Rigid toes would dip under the floor at every push-off.
            if p == 0 or (p < TOES and height < out.lowest[t, foot, 0]):
                out.lowest[t, foot, 0] = height
                put(out.lowest[t, foot, 1:], velocity)
