"""Makes a triangle mesh from any source fit to draw."""

import fast_simplification
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from myostage.model.spec import Surface
from myostage.support.arrays import Bools, Floats, Ints


def welded(surface: Surface) -> Surface:
    """With one vertex for each place in use, and no triangle that has collapsed."""
    order = np.lexsort(surface.vertices.T)
    ordered = surface.vertices[order]
    first = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    place = np.empty(len(order), int)
    place[order] = np.cumsum(first) - 1
    triangles = place[surface.triangles]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    used = np.bincount(triangles.ravel(), minlength=first.sum()) > 0
    return Surface(ordered[first][used], (np.cumsum(used) - 1)[triangles])


def _parts(surface: Surface) -> Ints:
    """For each vertex, the number of its connected part."""
    count = len(surface.vertices)
    edges = surface.triangles.ravel(), np.roll(surface.triangles, 1, axis=1).ravel()
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def without_specks(surface: Surface) -> Surface:
    """Without the closed parts that are hollows, or tiny beside the largest."""
    part = _parts(surface)[surface.triangles[:, 0]]
    corners = surface.vertices[surface.triangles[:, 0]]
    volumes = np.bincount(part, np.einsum("ij,ij->i", corners, _face_normals(surface)))
    return welded(Surface(surface.vertices, surface.triangles[volumes[part] > volumes.max() / 200]))


def without_parts_in(surface: Surface, box: Floats) -> Surface:
    """Without the triangles of each connected part that lies wholly between two corners."""
    part = _parts(surface)
    outside = ((surface.vertices < box[0]) | (surface.vertices > box[1])).any(axis=1)
    kept = np.isin(part[surface.triangles[:, 0]], part[outside])
    return Surface(surface.vertices, surface.triangles[kept])


def area(surface: Surface) -> float:
    return float(np.linalg.norm(_face_normals(surface), axis=1).sum() / 2)


def simplified(surface: Surface, most: int) -> Surface:
    """With about `most` triangles, if it has more."""
    if len(surface.triangles) <= most:
        return surface
    # The simplifier's error thresholds are absolute, so it is given every mesh at one size.
    size = float(np.ptp(surface.vertices, axis=0).max())
    vertices, triangles = fast_simplification.simplify(
        surface.vertices.astype(float) / size, surface.triangles, target_count=most
    )
    return Surface(size * vertices, triangles) if len(triangles) else surface


def outwards(surface: Surface) -> Surface:
    """With every triangle anticlockwise from outside, however its source wound it."""
    count = len(surface.triangles)
    one, other, clash = _neighbours(surface)
    # Each triangle is two nodes, as given and turned over. Nodes are joined where they agree, so
    # each sheet of triangles makes two components: its two sides.
    rows = np.concatenate([one, one + count])
    columns = np.concatenate([other + count * clash, other + count * ~clash])
    graph = coo_array((np.ones(len(rows)), (rows, columns)), shape=(2 * count, 2 * count))
    given, turned = connected_components(graph, directed=False)[1].reshape(2, count)
    sheet = np.minimum(given, turned)
    sign = np.where(given == sheet, 1.0, -1.0)
    sign *= np.where(np.bincount(sheet, sign) < 0, -1, 1)[sheet]

    normals = sign[:, None] * _face_normals(surface)
    arms = surface.vertices[surface.triangles[:, 0]] - surface.vertices.mean(axis=0)
    volumes = np.bincount(sheet, np.einsum("ij,ij->i", arms, normals))
    # A closed sheet's volume tells its outside. An open patch goes with the mesh as a whole.
    opening = np.linalg.norm([np.bincount(sheet, each) for each in normals.T], axis=0)
    closed = opening <= 0.01 * np.bincount(sheet, np.linalg.norm(normals, axis=1))
    sign *= np.where(np.where(closed, volumes, volumes.sum()) < 0, -1, 1)[sheet]
    triangles = np.where(sign[:, None] < 0, surface.triangles[:, ::-1], surface.triangles)
    return Surface(surface.vertices, triangles)


def lids(surface: Surface) -> Ints:
    """Triangles that close a mesh: a fan over each hole, from a vertex of its rim."""
    count = len(surface.vertices)
    edges = surface.triangles.ravel(), np.roll(surface.triangles, -1, axis=1).ravel()
    used = coo_array((np.ones(len(edges[0]), int), edges), shape=(count, count)).tocsr()
    spare = (used - used.T).tocoo()
    start, end = (np.repeat(each, np.maximum(spare.data, 0)) for each in spare.coords)
    rims = coo_array((np.ones(len(start)), (start, end)), shape=(count, count))
    rim = connected_components(rims, directed=False)[1]
    hub = np.unique(rim, return_index=True)[1][rim[start]]
    fans: Ints = np.column_stack([end, start, hub])[(hub != start) & (hub != end)]
    return fans


def vertex_normals(surface: Surface) -> Floats:
    """Unit normals, each the mean of its triangles' by area."""
    corners, count = surface.triangles.ravel(), len(surface.vertices)
    faces = np.repeat(_face_normals(surface), 3, axis=0)
    normals = np.column_stack([np.bincount(corners, each, count) for each in faces.T])
    normals[~normals.any(axis=1)] = 0, 1, 0
    unit: Floats = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return unit


def _face_normals(surface: Surface) -> Floats:
    """Each is twice as long as its triangle's area."""
    a, b, c = surface.vertices[surface.triangles.T]
    return np.cross(b - a, c - a)


def _neighbours(surface: Surface) -> tuple[Ints, Ints, Bools]:
    """The two triangles at each edge that has just two, and whether their windings clash."""
    start = surface.triangles.ravel().astype(np.int64)
    end = np.roll(surface.triangles, -1, axis=1).ravel()
    edges = np.minimum(start, end) * len(surface.vertices) + np.maximum(start, end)
    order = np.argsort(edges)
    same = np.concatenate([[False], np.diff(edges[order]) == 0, [False]])
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    one, other = order[pairs], order[pairs + 1]
    return one // 3, other // 3, start[one] == start[other]
