"""A skeleton of some size with markers on it, and how they move as its joints do."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from myostage.analysis.subject.segments import Segments
from myostage.analysis.tracker import Tracker
from myostage.model.model import Parts
from myostage.model.scaling import Stretch
from myostage.model.spec import Motion, Station
from myostage.model.transforms import transform
from myostage.signals.trial import Task, Tracking
from myostage.support.arrays import Floats, Ints

# Enough to settle a joint that the markers leave open, and too little to bend any other.
_FAINT = Task(2e-6)


class Posed(NamedTuple):
    """Each array starts with an axis of frames."""

    points: Floats  # (markers, 3)
    origins: Floats  # (links, 3)
    axes: Floats  # (links, 3, 3)
    spins: Floats  # (links, 3): each joint's twist, for a unit of the coordinate that leads it
    drifts: Floats


class Rig:
    """A model's skeleton without its muscles. Unlike a model, it can be changed in place."""

    def __init__(self, segments: Segments, markers: Mapping[str, Station]) -> None:
        spec = segments.parts.spec
        coordinates = [
            replace(each, default=value)
            for each, value in zip(spec.coordinates, segments.neutral.tolist(), strict=True)
        ]
        bare = replace(spec, coordinates=coordinates, muscles=[], markers=dict(markers))
        self.segments, self.parts = segments, Parts(bare)
        links = self.parts.tree.links
        self._leaders = self.parts.tree.coordinates["leader"][links["coordinate"]]
        self.moves = np.zeros((len(links), len(links)), bool)  # whether a link moves with a joint
        for k, parent in enumerate(links["parent"][1:], 1):
            self.moves[k] = self.moves[parent]
            self.moves[k, k] = True

    def restretch(self, stretch: Stretch) -> None:
        """Stretching turns nothing, so only offsets and slides change. Place the markers again."""
        parts, link = self.parts, 0
        parts.spec.bodies, links, seats = stretch.bodies(), parts.tree.links, parts.skeleton.seats
        for body in parts.spec.bodies:
            frame = seats[body.parent][1]
            for step in body.steps:
                if not isinstance(step, Motion):
                    frame = frame @ step
                    continue
                link += 1
                record, rows = links[link], step.function.pieces
                record["origin"] = frame[:3, 3]
                parts.tree.pieces[record["first"] :][: len(rows), : rows.shape[1]] = rows
                axes = np.array([record["x"], record["y"], record["z"]])
                frame = transform(axes @ frame[:3, :3])
            seats[body.name] = seats[body.name][0], frame

    def place(self, markers: Mapping[str, Station]) -> None:
        self.parts.spec.markers = dict(markers)
        self.parts.markers = self.parts.skeleton.stations(list(markers.values()))

    def tracker(self, weights: Mapping[str, float]) -> Tracker:
        parts = self.parts
        tasks = {parts.names[c]: _FAINT for c in np.flatnonzero(self.segments.minor)}
        return Tracker(parts, list(weights), Tracking(weights, tasks), "the trial")

    def pose(self, q: Floats) -> Posed:
        solver, points, links = self.parts.skeleton_solver(), [], []
        for row in q:
            points.append(solver.locate(row[None].copy(), self.parts.markers)[0])
            links.append(solver.pose.links.copy())
        state = np.array(links)
        axes, gain = np.stack([state[axis] for axis in "xyz"], axis=3), state["gain"][:, :, None]
        return Posed(np.array(points), state["origin"], axes, gain * state["w"], gain * state["v"])

    def turned(self, posed: Posed, body: str) -> Floats:
        """(frames, 3, 3): how a body has turned from upright."""
        link, seat = self.parts.skeleton.seats[body]
        rotation: Floats = posed.axes[:, link] @ (seat[:3, :3] @ self.segments.upright[body].T)
        return rotation

    def slopes(self, posed: Posed, links: Ints, vectors: Floats, are_points: bool) -> Floats:
        """(frames, vectors, 3, coordinates) for points, or else directions, fixed to links."""
        out = np.zeros((len(self.parts.names), len(links), len(vectors), 3))
        carried, joints = np.nonzero(self.moves[links])
        speeds = np.cross(posed.spins[:, joints], vectors[:, carried])
        speeds += are_points * posed.drifts[:, joints]
        np.add.at(out, (self._leaders[joints], carried), speeds.swapaxes(0, 1))
        return out.transpose(2, 1, 3, 0)

    def marker_slopes(self, posed: Posed) -> Floats:
        return self.slopes(posed, self.parts.markers["link"], posed.points, True)
