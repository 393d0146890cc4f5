"""Simple bones for bodies that have no mesh: tapered capsules from joint to joint."""

import math

import numpy as np

from myostage.model import transforms
from myostage.model.spec import BodySpec, ModelSpec, Motion, Surface
from myostage.support.arrays import Floats

_AROUND = 14
_RINGS_IN_A_CAP = 4
_SHORTEST = 0.004  # m; joints closer than this are in one place
_TAPER = 0.7


def simple_bones(spec: ModelSpec) -> dict[str, list[Surface]]:
    """Each body's capsules, in its own frame. A massless link between two axes has none."""
    values = {coordinate.name: coordinate.default for coordinate in spec.coordinates}
    for coupling in spec.couplings:
        values[coupling.dependent] = float(coupling.function(values[coupling.source]))
    joints = {body.name: _joint(body, values) for body in spec.bodies}
    bones = {}
    for body in spec.bodies:
        start = joints[body.name][1]
        ends = [joints[child.name][0] for child in spec.bodies if child.parent == body.name]
        ends = [end for end in ends if math.dist(start, end) > _SHORTEST]
        # A hand or a head leads to no joint, so its centre of mass shows where it lies.
        if body.mass > 0 and not any(_passes(start, end, body.centre) for end in ends):
            ends.append(start + 1.8 * (body.centre - start))
        bones[body.name] = [_capsule(start, end) for end in ends]
    return bones


def _joint(body: BodySpec, values: dict[str, float]) -> tuple[Floats, Floats]:
    """Where a body turns on its parent in the default pose: in the parent's frame, and its own."""
    frame, centre = np.eye(4), None
    for step in body.steps:
        if not isinstance(step, Motion):
            frame = frame @ step
            continue
        value = float(step.function(values[step.coordinate]))
        if step.slides:
            frame = frame @ transforms.transform(None, value * step.axis)
        else:
            centre = frame[:3, 3] if centre is None else centre
            frame = frame @ transforms.transform(transforms.about(step.axis, value))
    centre = frame[:3, 3] if centre is None else centre
    return centre, transforms.apply(transforms.inverse(frame), centre)


def _passes(start: Floats, end: Floats, point: Floats) -> bool:
    """Whether a bone runs near a point."""
    along = end - start
    nearest = start + np.clip((point - start) @ along / (along @ along), 0, 1) * along
    return math.dist(nearest, point) < 0.3 * math.dist(start, end)


def _capsule(start: Floats, end: Floats) -> Surface:
    """Its rings close to a point at each pole, where welding leaves one vertex."""
    length = math.dist(start, end)
    radius = min(0.003 + 0.045 * length, 0.022)
    latitude = np.linspace(0, math.pi / 2, _RINGS_IN_A_CAP + 1)
    rise, girth = np.sin(latitude), np.cos(latitude).round(12)
    heights = radius * np.concatenate([-rise[::-1], length / radius + _TAPER * rise])
    radii = radius * np.concatenate([girth[::-1], _TAPER * girth])
    turn = np.arange(_AROUND) * math.tau / _AROUND
    x, y = np.outer(radii, np.cos(turn)), np.outer(radii, np.sin(turn))
    points = np.column_stack([x.ravel(), y.ravel(), np.repeat(heights, _AROUND)])
    here = np.arange(len(points) - _AROUND)
    beside = here - here % _AROUND + (here + 1) % _AROUND
    corners = [here, beside, beside + _AROUND, here, beside + _AROUND, here + _AROUND]
    axis = (end - start) / length if length > 1e-9 else transforms.Y
    rotation = transforms.with_z_along(axis)[:3, :3]
    return Surface(points @ rotation.T + start, np.column_stack(corners).reshape(-1, 3))
