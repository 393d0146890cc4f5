"""The permanent cavity, as a solid of revolution about a straight line."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from myostage.model.transforms import with_z_along
from myostage.support.arrays import Floats


@dataclass(frozen=True)
class Track:
    entry: Floats
    direction: Floats  # of unit length
    depths: Floats  # rising from zero; the last is the track's end
    radii: Floats

    @cached_property
    def axes(self) -> Floats:
        """Columns of a right-handed frame whose X is along the track."""
        return np.array(with_z_along(self.direction)[:3, [2, 0, 1]])

    @property
    def depth(self) -> float:
        return float(self.depths[-1])

    def local(self, points: Floats) -> Floats:
        """Each point's depth, and its two distances across the track."""
        return (points - self.entry) @ self.axes

    def radius(self, depth: Floats) -> Floats:
        return np.asarray(np.interp(depth, self.depths, self.radii))

    def seen_from(self, frame: Floats) -> "Track":
        """In a frame given as its origin and then its axes."""
        entry, direction = frame[1:] @ (self.entry - frame[0]), frame[1:] @ self.direction
        return Track(entry, direction, self.depths, self.radii)


def cut_short(table: Floats, depth: float) -> Floats:
    """A profile's table as far as a depth, or its own end if that comes first."""
    depths = np.append(table[0][table[0] < min(depth, table[0, -1])], min(depth, table[0, -1]))
    return np.array([np.interp(depths, table[0], row) for row in table])
