"""Stretches a model's bodies, and all that they carry.

A body's factors are along forward, up and right as the model stands with every joint at zero, so
they mean the same whatever axes its file gave the body.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from myostage.kernels import layout
from myostage.model.spec import GROUND, BodySpec, ModelSpec, Motion, PointSpec, Station, WrapSpec
from myostage.support.arrays import Floats

_CYLINDERS = (layout.OPENSIM_CYLINDER, layout.MUJOCO_CYLINDER)
_UNCHANGED = (1.0, 1.0, 1.0)


def upright_axes(bodies: list[BodySpec]) -> dict[str, Floats]:
    """Each body's axes in the world, with no joint turned."""
    axes: dict[str, Floats] = {GROUND: np.eye(3)}
    for body in bodies:
        axes[body.name] = axes[body.parent]
        for step in body.steps:
            if not isinstance(step, Motion):
                axes[body.name] = axes[body.name] @ step[:3, :3]
    return axes


class Stretch:
    def __init__(self, bodies: list[BodySpec], factors: Mapping[str, Sequence[float]]) -> None:
        self._bodies, self._axes = bodies, upright_axes(bodies)
        self._factors = {name: np.array(factors.get(name, _UNCHANGED)) for name in self._axes}
        self._own = {name: (r.T * self._factors[name]) @ r for name, r in self._axes.items()}

    def station(self, station: Station) -> Station:
        return replace(station, position=self._own[station.body] @ station.position)

    def bodies(self, mass_ratio: float = 1.0) -> list[BodySpec]:
        return [self._body(body, mass_ratio) for body in self._bodies]

    def _body(self, body: BodySpec, mass_ratio: float) -> BodySpec:
        """Up to its joint, and in its joint's sliding, a body's place goes with its parent."""
        axes, parents = self._axes[body.parent], self._factors[body.parent]
        factors, steps = parents, list(body.steps)
        for k, step in enumerate(steps):
            if not isinstance(step, Motion):
                steps[k] = moved = step.copy()
                moved[:3, 3] = axes.T @ (factors * (axes @ step[:3, 3]))
                axes = axes @ step[:3, :3]
            elif not step.slides:
                factors = self._factors[body.name]
            elif body.parent != GROUND:
                longer = float(np.linalg.norm(parents * (axes @ step.axis)))
                steps[k] = replace(step, function=step.function.scaled(longer))
        own = self._own[body.name]
        # The second moments of the mass stretch as lengths do, which the inertia does not.
        spread = own @ (np.trace(body.inertia) / 2 * np.eye(3) - body.inertia) @ own
        inertia = mass_ratio * (np.trace(spread) * np.eye(3) - spread)
        centre = own @ body.centre
        return BodySpec(body.name, body.parent, steps, mass_ratio * body.mass, centre, inertia)

    def _point(self, point: PointSpec) -> PointSpec:
        own, movers = self._own[point.body], []
        for mover in point.movers:
            longer = float(np.linalg.norm(own @ mover.axis))
            axis = own @ mover.axis / longer
            movers.append(replace(mover, axis=axis, function=mover.function.scaled(longer)))
        return replace(point, position=own @ point.position, movers=movers)

    def _wrap(self, wrap: WrapSpec) -> WrapSpec:
        own, frame = self._own[wrap.body], wrap.frame.copy()
        frame[:3, 3] = own @ frame[:3, 3]
        x, y, z = np.linalg.norm(own @ frame[:3, :3], axis=0).tolist()
        if wrap.kind in _CYLINDERS:
            x, y = (x + y) / 2, z
        elif wrap.kind != layout.OPENSIM_ELLIPSOID:
            x = y = (x + y + z) / 3
        size = (x * wrap.size[0], y * wrap.size[1], z * wrap.size[2])
        side = wrap.side_site and self.station(wrap.side_site)
        return replace(wrap, frame=frame, size=size, side_site=side)

    def whole(self, spec: ModelSpec, mass: float) -> ModelSpec:
        """Every body keeps its share of the mass. Fibres and tendons are left as they were."""
        muscles = [
            replace(m, points=[*map(self._point, m.points)], wraps=[*map(self._wrap, m.wraps)])
            for m in spec.muscles
        ]
        meshes = []
        for mesh in spec.meshes:
            own, frame = self._own[mesh.body], mesh.frame.copy()
            frame[:3] = own @ frame[:3]
            omit = None if mesh.omit is None else mesh.omit @ own
            meshes.append(replace(mesh, frame=frame, omit=omit))
        return replace(
            spec,
            bodies=self.bodies(mass / math.fsum(body.mass for body in spec.bodies)),
            markers={name: self.station(marker) for name, marker in spec.markers.items()},
            muscles=muscles,
            meshes=meshes,
        )
