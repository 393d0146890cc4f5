"""The share of a bone's cross-section that a track removes. The bone is taken to be solid."""

from functools import cached_property

import numpy as np

from myostage.analysis.wound.track import Track
from myostage.model.meshes import rays
from myostage.model.spec import Surface
from myostage.model.transforms import with_z_along
from myostage.support.arrays import Floats

_PLANES = 7
_LINES = (np.arange(48) + 0.5) / 24 - 1  # across the track, in its radii


class Bone:
    """A closed mesh. Its sections are square to its longest axis."""

    def __init__(self, surface: Surface) -> None:
        self.surface, corners = surface, surface.vertices[surface.triangles]
        # By area, so that the axis does not depend on where the mesh is fine.
        sides = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas, middles = np.linalg.norm(sides, axis=1) + 1e-18, corners.mean(axis=1)
        self.middle: Floats = np.average(middles, axis=0, weights=areas)
        points = np.vstack([corners.reshape(-1, 3), middles]) - self.middle
        weights = np.append(np.repeat(areas, 3), 9 * areas)
        self.axis = np.linalg.eigh(points.T * weights @ points)[1][:, -1]
        self.reach = float(np.linalg.norm(points, axis=1).max())
        self._corners, self._heights = corners, corners @ self.axis
        self._low, self._high = self._heights.min(axis=1), self._heights.max(axis=1)

    @cached_property
    def _usual_area(self) -> float:
        heights = np.linspace(self._low.min(), self._high.max(), 11)[1:-1]
        across = with_z_along(self.axis)[:3, :2]
        return float(np.median([_area(self._section(h) @ across) for h in heights]))

    def waist(self) -> tuple[Floats, float]:
        """The middle of its section halfway along, and that section's radius."""
        points = self._section(self.middle @ self.axis).reshape(-1, 3)
        middle = points.mean(axis=0) if len(points) else self.middle
        return middle, float(np.linalg.norm(points - middle, axis=1).max(initial=0.005))

    def first_hit(self, track: Track) -> float:
        """The depth at which the track's line enters it, or infinity."""
        local = Surface(track.local(self.surface.vertices), self.surface.triangles)
        depths = rays.crossings(local, np.zeros((1, 2)), 1e-3)[2]
        return float(depths[depths > 0].min(initial=np.inf))

    def section_lost(self, track: Track) -> float:
        """In the worst section. One thinner than the median counts as that: a chip is no break."""
        depths = self._depths_near(track)
        if not len(depths):
            return 0.0
        rise = float(track.direction @ self.axis)
        ahead = track.direction - rise * self.axis
        run = float(np.linalg.norm(ahead))
        ahead = ahead / run if run > 1e-6 else with_z_along(self.axis)[:3, 0]
        across = np.column_stack([ahead, np.cross(self.axis, ahead)])
        run, worst = max(run, 1e-9), 0.0
        for depth, radius in zip(depths, track.radius(depths), strict=True):
            centre = track.entry + depth * track.direction
            edges = (self._section(centre @ self.axis) - centre) @ across
            # The track meets the plane in an ellipse, which its two ends may cut short.
            half = radius * np.sqrt(1 - _LINES**2) / max(abs(rise), 1e-9)
            ends = np.maximum(-half, -depth / run), np.minimum(half, (track.depth - depth) / run)
            lost = _length_inside(edges, radius * _LINES, *ends) * 2 * radius / len(_LINES)
            if lost > 0:
                worst = max(worst, lost / max(_area(edges), self._usual_area, 1e-12))
        return min(worst, 1.0)

    def _depths_near(self, track: Track) -> Floats:
        """Spread over the stretch of the track that has this bone beside it."""
        x, y, z = (each[self.surface.triangles.T] for each in track.local(self.surface.vertices).T)
        near, radius = np.ones(x.shape[1], bool), track.radii.max()
        for each in y, z:
            near &= (each.min(axis=0) < radius) & (each.max(axis=0) > -radius)
        if not near.any() or x[:, near].min() > track.depth or x[:, near].max() < 0:
            return np.zeros(0)
        ends = max(x[:, near].min(), 0), min(x[:, near].max(), track.depth)
        return np.linspace(*ends, 2 * _PLANES + 1)[1::2]

    def _section(self, height: float) -> Floats:
        """(edges, 2, 3): the outline in a plane, anticlockwise about the axis."""
        crossing = np.flatnonzero((self._low <= height) & (self._high > height))
        corners, over = self._corners[crossing], self._heights[crossing] - height
        above, rows = over > 0, np.arange(len(crossing))[:, None]
        after = above[:, [1, 2, 0]]
        a = np.column_stack([(above & ~after).argmax(axis=1), (~above & after).argmax(axis=1)])
        b = (a + 1) % 3
        share = (over[rows, a] / (over[rows, a] - over[rows, b]))[..., None]
        return np.asarray(corners[rows, a] + share * (corners[rows, b] - corners[rows, a]))


def _area(edges: Floats) -> float:
    (x0, y0), (x1, y1) = edges.transpose(1, 2, 0)
    return float((x0 + x1) @ (y1 - y0) / 2)


def _length_inside(edges: Floats, lines: Floats, starts: Floats, ends: Floats) -> float:
    """The total length within an outline of segments that run along X."""
    (x0, y0), (x1, y1) = edges.transpose(1, 2, 0)
    line, edge = np.nonzero((y0 > lines[:, None]) != (y1 > lines[:, None]))
    rise = (y1 - y0)[edge]
    x = x0[edge] + (lines[line] - y0[edge]) / rise * (x1 - x0)[edge]
    total = float(np.sign(rise) @ np.clip(x, starts[line], ends[line]))
    return total if total > 1e-9 else 0.0
