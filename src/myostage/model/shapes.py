"""How big each muscle is, and where its belly lies. `kernels.shapes` gives it that shape.

These are estimates for drawing, from what every model holds: strength and fibre length.
"""

import math

import numpy as np

from myostage.kernels import shapes
from myostage.kernels.layout import Records
from myostage.kernels.shapes import BELLY_END, BELLY_START, RINGS, SIDES, Shapes
from myostage.model.model import Parts
from myostage.model.solver import Solver
from myostage.model.transforms import with_z_along
from myostage.support.arrays import Floats, Ints

_MUSCLE_STRESS = 0.5e6  # Pa at full activation; models assume between 0.45 and 1.4 MPa
_TENDON_STRESS = 35e6
_SLENDERNESS = 60.0  # a belly's length cubed over its volume, where the path leaves room
# A model's line for a broad muscle is often much shorter than the muscle, and would be drawn as a
# ball. So a belly is at most half as wide as it is long, and no wider than this.
_WIDEST = 0.08  # m

_ALONG_BELLY = np.clip((np.arange(RINGS) - BELLY_START) / (BELLY_END - BELLY_START), 0, 1)
PROFILE: Floats = np.sin(math.pi * _ALONG_BELLY**0.9) ** 1.5
# For each ring, 0 where it is tendon and 1 where it is flesh.
FLESH: Floats = np.clip(np.sqrt(PROFILE) * 2.6 - 0.1, 0, 1)


class MuscleShapes:
    """Shapes a model's muscles, one pose at a time."""

    def __init__(self, parts: Parts) -> None:
        rest = parts.held(None)
        count, nodes = rest.paths.nodes.shape
        line = np.zeros(nodes * shapes.ARC_STEPS + 1, shapes.CORNER)
        # One row stays in the processor's cache, where a row for each muscle would not.
        rings = np.zeros((1, RINGS), shapes.RING)
        self.arrays = Shapes(_size(parts, rest), PROFILE, rings, line)
        self._packed = np.zeros((count, RINGS, 8), np.int16)

    @property
    def volumes(self) -> Floats:
        """Cubic metres, by muscle."""
        volumes: Floats = self.arrays.builds["volume"]
        return volumes

    def shape(self, solver: Solver, origin: Floats) -> Ints:
        """Packed rings for the paths that a solver last laid. The next call overwrites them."""
        self._last = solver, origin
        shapes.shape_muscles(solver.pose, solver.paths, self.arrays, origin, self._packed)
        return self._packed

    def rings(self) -> Records:
        """(muscles, RINGS), for the solver last shaped."""
        rings, (solver, origin) = np.zeros(self._packed.shape[:2], shapes.RING), self._last
        every = self.arrays._replace(rings=rings)
        shapes.shape_muscles(solver.pose, solver.paths, every, origin, self._packed)
        return rings

    def vertices(self) -> Floats:
        """(muscles, RINGS, SIDES, 3): the mesh that viewers make of those."""
        rings, angles = self.rings(), np.arange(SIDES)[:, None] * (math.tau / SIDES)
        outward = rings["x"][:, :, None] * np.cos(angles) + rings["y"][:, :, None] * np.sin(angles)
        corners: Floats = rings["centre"][:, :, None] + rings["radius"][..., None, None] * outward
        return corners


def triangles() -> Ints:
    """One muscle's triangles, wound outwards, over its RINGS x SIDES vertices."""
    ring, side = np.mgrid[: RINGS - 1, :SIDES]
    a, b = ring * SIDES + side, ring * SIDES + (side + 1) % SIDES
    return np.stack([a, b, b + SIDES, a, b + SIDES, a + SIDES], axis=-1).reshape(-1, 3)


def _size(parts: Parts, rest: Solver) -> np.ndarray:
    table, length = parts.muscles.muscles, np.maximum(rest.paths.muscles["length"], 1e-3)
    force = np.maximum(table["max_force"], 1.0)
    # Some models' fibres are longer than their whole paths.
    fibre = np.minimum(table["fibre_length"], 0.75 * length)
    volume = force / _MUSCLE_STRESS * fibre
    # A pennate belly is much longer than its fibres.
    belly = np.maximum.reduce([1.25 * fibre, np.cbrt(_SLENDERNESS * volume), 0.5 * length])
    belly = np.minimum(belly, 0.9 * length)
    builds = np.zeros(len(table), shapes.BUILD)
    builds["volume"] = np.minimum(volume, math.pi / 8 * np.minimum(belly / 2, _WIDEST) ** 2 * belly)
    builds["tendon_radius"] = np.maximum(np.sqrt(force / _TENDON_STRESS / math.pi), 1e-3)
    builds["tendon_length"] = length - belly
    # The long tendon of a limb muscle is the one at its insertion.
    builds["origin_share"] = np.clip(0.02 / (length - belly), 0.08, 0.4)
    for build, nodes in zip(builds, rest.paths.nodes, strict=True):
        link = rest.pose.links[nodes["link"][0]]
        ahead = (
            np.array([link["x"], link["y"], link["z"]]) @ np.diff(nodes["position"][:2], axis=0)[0]
        )
        size = np.linalg.norm(ahead)
        frame = with_z_along(ahead / size if size else np.eye(3)[2])
        build["across"], build["heading"] = frame[:3, 0], frame[:3, 2]
    return builds
