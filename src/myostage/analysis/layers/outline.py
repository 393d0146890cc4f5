"""The body's outline: one distance field from bones, muscles and fillers, and its zero surface."""

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.measure import marching_cubes

from myostage.analysis.layers.fillers import Filler
from myostage.model.meshes import tidy
from myostage.model.spec import Surface
from myostage.support.arrays import Floats

_FAR = 0.03  # m; the field stops here
_COARSE, _FINE = 0.009, 0.003  # m between the grid's planes
_DETAIL = 0.05  # m; a filler that is smaller than this in two directions needs the fine grid
_FLESH_CELL, _FLESH_BLUR, _FLESH_BLEND = 0.01, 0.013, 0.014  # m
_MOST_PLANES = 420
_TRIANGLES = 64_000


def _joined(a: Floats, b: Floats, blend: float) -> Floats:
    """A minimum with its crease rounded over about `blend`."""
    width = 1.5 * blend
    near = np.maximum(width - np.abs(a - b), 0) / width
    joined: Floats = np.minimum(a, b) - near**3 * (width / 6)
    return joined


def _planes(low: float, high: float, details: list[Floats]) -> Floats:
    """Places along one axis, closer together over the face and the fingers."""
    line = np.linspace(low, high, 2000)
    density = np.full(len(line), 1 / _COARSE)
    for start, end in details:
        density[(line > start - 0.008) & (line < end + 0.008)] = 1 / _FINE
    count = np.cumsum(gaussian_filter(density, 5)) * (line[1] - line[0])
    steps = np.linspace(count[0], count[-1], min(int(count[-1]) + 2, _MOST_PLANES))
    return np.interp(steps, count, line)


def _window(planes: list[Floats], low: Floats, high: Floats) -> tuple[slice, ...]:
    return tuple(slice(*np.searchsorted(p, (low[k], high[k]))) for k, p in enumerate(planes))


def _flesh(balls: Floats, planes: list[Floats]) -> Floats:
    """The distance from balls (x, y, z, radius), blurred so that the grooves between them fill."""
    cell = max(_FLESH_CELL, max(float(np.ptp(p)) for p in planes) / _MOST_PLANES)
    coarse = [np.arange(p[0], p[-1] + 2 * cell, cell) for p in planes]
    field = np.full([len(p) for p in coarse], _FAR, np.float32)
    for ball in balls:
        window = _window(coarse, ball[:3] - ball[3] - _FAR, ball[:3] + ball[3] + _FAR)
        x, y, z = ((coarse[k][window[k]] - ball[k]) ** 2 for k in range(3))
        here = np.sqrt(x[:, None, None] + y[:, None] + z) - ball[3]
        np.minimum(field[window], here, out=field[window], casting="unsafe")
    field = gaussian_filter(field, _FLESH_BLUR / cell)
    for k, places in enumerate(planes):
        before, share = np.divmod((places - places[0]) / cell, 1)
        a, b = (np.take(field, before.astype(int) + step, axis=k) for step in (0, 1))
        field = a + (b - a) * share.astype(np.float32).reshape([-1] + [1] * (2 - k))
    return field


def outline(fillers: list[tuple[int, Filler]], balls: Floats, midline: float) -> Surface:
    """The closed surface round fillers and balls."""
    boxes = [filler.box for _, filler in fillers]
    corners = np.vstack([*boxes, balls[:, :3] - balls[:, 3:], balls[:, :3] + balls[:, 3:]])
    low, high = corners.min(axis=0) - _FAR, corners.max(axis=0) + _FAR
    details = [box for box in boxes if np.median(box[1] - box[0]) < _DETAIL]
    planes = [_planes(low[k], high[k], [box[:, k] for box in details]) for k in range(3)]
    field = np.full([len(p) for p in planes], _FAR, np.float32)
    for side, filler in fillers:
        reach = min(2 * abs(filler.blend) + _COARSE, _FAR)
        start, end = filler.box[0] - reach, filler.box[1] + reach
        # Each side keeps to its half, so that no fillet joins the thighs.
        start[2] = max(start[2], midline) if side > 0 else start[2]
        end[2] = min(end[2], midline) if side < 0 else end[2]
        window = _window(planes, start, end)
        grid = np.meshgrid(*(p[w] for p, w in zip(planes, window, strict=True)), indexing="ij")
        distance = filler.distance(np.stack(grid, -1).reshape(-1, 3)).reshape(grid[0].shape)
        sign = np.sign(filler.blend)
        field[window] = sign * _joined(sign * field[window], distance, abs(filler.blend))
    field = _joined(field, _flesh(balls, planes), _FLESH_BLEND)
    field[np.abs(field) < 1e-6] = 1e-6
    cells, triangles = marching_cubes(field, 0.0)[:2]
    # Simplified in the grid's own units, so that the face and the fingers keep more triangles.
    surface = tidy.without_specks(Surface(cells.astype(float), triangles.astype(np.int64)))
    surface = tidy.simplified(surface, _TRIANGLES)
    vertices = np.column_stack(
        [np.interp(surface.vertices[:, k], np.arange(len(p)), p) for k, p in enumerate(planes)]
    )
    return Surface(vertices, surface.triangles)
