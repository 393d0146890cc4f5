"""Draws triangles with a depth buffer, on the processor: a lab's server may have no OpenGL."""

import math

import numpy as np
from numpy.typing import NDArray

from myostage.kernels.jit import entry
from myostage.support.arrays import Floats, Ints


@entry
def _fill(points: Floats, colours: Floats, triangles: Ints, depth: Floats, image: Floats) -> None:
    height, width = depth.shape
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay, bx, by = points[a, 0], points[a, 1], points[b, 0], points[b, 1]
        cx, cy = points[c, 0], points[c, 1]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if not abs(area) > 1e-9:
            continue
        left, right = max(math.ceil(min(ax, bx, cx)), 0), min(int(max(ax, bx, cx)) + 1, width)
        top, bottom = max(math.ceil(min(ay, by, cy)), 0), min(int(max(ay, by, cy)) + 1, height)
        for y in range(top, bottom):
            for x in range(left, right):
                u = ((bx - x) * (cy - y) - (by - y) * (cx - x)) / area
                v = ((cx - x) * (ay - y) - (cy - y) * (ax - x)) / area
                w = 1 - u - v
                z = u * points[a, 2] + v * points[b, 2] + w * points[c, 2]
                if min(u, v, w) >= -1e-9 and z > depth[y, x]:
                    depth[y, x] = z
                    for k in range(3):
                        image[y, x, k] = u * colours[a, k] + v * colours[b, k] + w * colours[c, k]


def rasterise(
    points: Floats, colours: Floats, triangles: Ints, size: tuple[int, int]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Colour (height, width, 3) and depth, which is -inf where nothing was drawn.

    `points` (n, 3) are pixels across, pixels down, and nearness to the eye.
    """
    depth = np.full(size[::-1], -np.inf, np.float32)
    image = np.zeros((*depth.shape, 3), np.float32)
    corners, tints = (np.ascontiguousarray(each, float) for each in (points, colours))
    _fill(corners, tints, np.ascontiguousarray(triangles, np.int64), depth, image)
    return image, depth
