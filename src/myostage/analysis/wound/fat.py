"""Where a line enters and leaves the skin, and the fat that a track removes."""

from dataclasses import replace

import numpy as np

from myostage.analysis.layers.skin import Skin
from myostage.analysis.wound.track import Track
from myostage.model.meshes import rays
from myostage.model.spec import Surface
from myostage.support.arrays import Floats, Ints

_PATCH = 0.03  # m
_PATCH_REACH = 2.5 * _PATCH  # its diagonal, with room for the skin to stretch
_RINGS, _SPOKES = 4, 8


class Patches:
    """A skin in small pieces, so that only those near a line need be posed."""

    def __init__(self, skin: Skin) -> None:
        self._skin, corner = skin, skin.triangles[:, 0]
        cells = np.column_stack([np.floor(skin.lean[corner] / _PATCH), skin.links[corner, 0]])
        _, first, patch = np.unique(cells, axis=0, return_index=True, return_inverse=True)
        self._patch, self._pins = patch.ravel(), self._part(corner[first])

    def _part(self, vertices: Ints) -> Skin:
        names = ("lean", "outward", "links", "weights")
        return replace(self._skin, **{name: getattr(self._skin, name)[vertices] for name in names})

    def near(self, track: Track, frames: Floats, fat: float) -> tuple[Surface, Surface, Ints]:
        """The skin and the fat's inner surface along the whole line, and each vertex's link."""
        _, y, z = track.local(self._pins.posed(frames, fat)).T
        near = np.hypot(y, z) < _PATCH_REACH + track.radii.max()
        used, own = np.unique(self._skin.triangles[near[self._patch]], return_inverse=True)
        both = self._part(np.tile(used, 2))
        both.outward[len(used) :] = 0
        outer, inner = (
            Surface(x, own.reshape(-1, 3)) for x in np.split(both.posed(frames, fat), 2)
        )
        return outer, inner, both.links[: len(used), 0]


def passage(track: Track, skin: Surface) -> tuple[float, float] | None:
    """The depths between which the line is under the skin, for the stretch nearest to depth 0."""
    local = Surface(track.local(skin.vertices), skin.triangles)
    _, _, depths, ways = rays.crossings(local, np.zeros((1, 2)), 1e-3)
    order = np.argsort(depths)
    # Where an arm presses into the trunk, the line is inside twice over.
    inside = np.append(False, np.cumsum(ways[order]) > 0)
    edges = depths[order][inside[1:] != inside[:-1]]
    spans = [(float(a), float(b)) for a, b in zip(edges[::2], edges[1::2], strict=False) if b > 0]
    return min(spans, key=lambda span: max(span[0], 0), default=None)


def volume_inside(track: Track, surface: Surface) -> float:
    """Of the track within a mesh, which need be closed only along the track's line."""
    edges = np.union1d(np.linspace(0, track.radii.max(), _RINGS + 1), track.radii)
    middles = np.sqrt((edges[1:] ** 2 + edges[:-1] ** 2) / 2)
    turns = (np.arange(_SPOKES) + 0.382 * np.arange(len(middles))[:, None]) * 2 * np.pi / _SPOKES
    lines = (middles[:, None] * np.array([np.cos(turns), np.sin(turns)])).reshape(2, -1).T
    local = Surface(track.local(surface.vertices), surface.triangles)
    ray, _, depths, ways = rays.crossings(local, lines, edges[-1] / 3 + 1e-3)
    # Each ray stands for part of a ring, and for as much of that as the track covers at each depth.
    steps = np.linspace(0, track.depth, 200)
    covered = np.clip(track.radius((steps[1:] + steps[:-1]) / 2), edges[:-1, None], edges[1:, None])
    slices = np.pi * (covered**2 - edges[:-1, None] ** 2) * np.diff(steps) / _SPOKES
    total = 0.0
    for ring, so_far in enumerate(np.cumsum(slices, axis=1)):
        own = ray // _SPOKES == ring
        total -= ways[own] @ np.interp(depths[own], steps, np.append(0, so_far))
    return float(total)
