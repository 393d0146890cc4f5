"""What lies inside closed meshes, from rays along X."""

import numpy as np

from myostage.model.spec import Surface
from myostage.support.arrays import Bools, Floats, Ints

# Rays are moved by this, so that none meets an edge of a mesh made on a grid.
_ASIDE = np.array([1.234e-8, 2.718e-8])


def _runs(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths laid end to end: each item's run, and its place in that."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


def crossings(surface: Surface, rays: Floats, cell: float) -> tuple[Ints, Ints, Floats, Ints]:
    """Where the lines through (y, z) meet the mesh: ray, triangle, x, and 1 going in or -1 out.

    `cell` is the side of the squares that both are sorted into, and only affects the speed.
    """
    rays = rays + _ASIDE
    least = rays.min(axis=0)
    home = ((rays - least) / cell).astype(int)
    shape = home.max(axis=0) + 1
    keys = home[:, 0] * shape[1] + home[:, 1]
    order, held = np.argsort(keys), np.bincount(keys, minlength=shape.prod())
    a, b, c = np.floor((surface.vertices[:, 1:] - least) / cell).astype(int)[surface.triangles.T]
    low = np.maximum(np.minimum(np.minimum(a, b), c), 0)
    size = np.maximum(np.minimum(np.maximum(np.maximum(a, b), c), shape - 1) - low + 1, 0)
    triangle, k = _runs(size[:, 0] * size[:, 1])
    row, column = np.divmod(k, size[triangle, 1])
    square = (low[triangle, 0] + row) * shape[1] + low[triangle, 1] + column
    pair, k = _runs(held[square])
    triangle, ray = triangle[pair], order[(np.cumsum(held) - held)[square[pair]] + k]
    corners = surface.triangles[triangle].T
    y, z = (surface.vertices[:, axis + 1][corners] - rays[ray, axis] for axis in range(2))
    shares = np.array([y[i] * z[j] - y[j] * z[i] for i, j in ((1, 2), (2, 0), (0, 1))])
    hit = (shares > 0).all(axis=0) | (shares < 0).all(axis=0)
    shares = shares[:, hit]
    x = (shares * surface.vertices[corners[:, hit], 0]).sum(axis=0) / shares.sum(axis=0)
    return ray[hit], triangle[hit], x, np.where(shares[0] < 0, 1, -1)


def contains(surface: Surface, points: Floats, cell: float = 0.005) -> Bools:
    """By winding number, so it holds where a mesh passes through itself."""
    if not len(points):
        return np.zeros(0, bool)
    ray, _, x, way = crossings(surface, points[:, 1:], cell)
    return np.bincount(ray, way * (x < points[ray, 0]), len(points)) > 0


def volume(surface: Surface) -> float:
    a, b, c = (surface.vertices - surface.vertices[:1])[surface.triangles.T]
    return float(np.einsum("ij,ij->", a, np.cross(b, c)) / 6)
