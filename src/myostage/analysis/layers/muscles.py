"""Sets up `kernels.relaxation` for a model: its bones' distance fields, and who may touch whom."""

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter
from scipy.spatial import KDTree

from myostage.analysis.layers.fillers import Filler, distances, find_seats, fit_fillers
from myostage.analysis.layers.poses import fitting_poses, holding, spread_pose
from myostage.kernels import relaxation
from myostage.kernels.layout import Records
from myostage.kernels.relaxation import CELL, Relaxation
from myostage.kernels.shapes import RING, RINGS
from myostage.model.bones import Bones
from myostage.model.meshes import rays, tidy
from myostage.model.model import Parts
from myostage.model.shapes import FLESH, MuscleShapes
from myostage.model.solver import Solver, link_frames
from myostage.model.spec import Surface
from myostage.support.arrays import Floats, Ints

_STEPS = 2  # in a frame
_ROUNDS, _FIRST_STEPS = 9, 20  # in setting up
_REACH = 0.055  # m round a bone; more than any muscle's radius
_NEAR = 0.006  # m; rings with a smaller gap than this are neighbours
# A muscle's sideways play, for each metre from a via point, and at most.
_BOW, _MOST_BOW = 0.4, 0.012
_LARGEST_BONE = 0.8  # m; anything larger is scenery
_UNDER_SKIN, _THIN = 0.003, 0.005  # m
_TUCK, _PINCH = 0.035, 0.018  # added in a round, for each part that a ring stands out


class RelaxedShapes(MuscleShapes):
    """Shapes that keep out of bones and of each other. The mechanics never sees them."""

    def __init__(self, parts: Parts, bones: Bones) -> None:
        super().__init__(parts)
        every = np.zeros((len(self.volumes), RINGS), RING)
        self.arrays = self.arrays._replace(rings=every)
        self._rings = rings = self.arrays.rings.reshape(-1)
        starts = np.zeros(len(rings), relaxation.START)
        starts["gain"] = 1
        self._state = Relaxation(
            starts,
            np.zeros(len(rings), relaxation.BEAD),
            np.zeros(0, relaxation.PAIR),
            np.zeros(0, relaxation.NEAR_BONE),
            *_fields(bones),
        )
        if not len(rings):
            return
        q = spread_pose(parts)
        spread, others = holding(parts, q), [holding(parts, q) for q in fitting_poses(parts)]
        fillers, origin = [each for _, each in fit_fillers(find_seats(parts, q))], np.zeros(3)
        super().shape(spread, origin)
        axes = np.stack([rings["x"], rings["y"]], axis=1)
        starts["slack"] = _slack(spread, self.arrays.rings)
        for turn in range(_ROUNDS):
            # Relaxing brings new neighbours, so they are sought again from the relaxed shapes.
            if turn in (0, 2, _ROUNDS - 2):
                self._find_neighbours([spread, *others] if turn > 2 else [spread])
            self.shape(spread, origin, _FIRST_STEPS)
            beads = self._state.beads
            starts["offset"] = np.einsum("nkj,nj->nk", axes, beads["offset"])
            starts["gain"] = beads["gain"]
            if turn < _ROUNDS - 1:
                _tuck_in(starts, rings, axes, fillers)

    def shape(self, solver: Solver, origin: Floats, steps: int = _STEPS) -> Ints:
        packed = super().shape(solver, origin)
        arrays = self.arrays, self._rings, self._state
        relaxation.relax(solver.pose, solver.paths, *arrays, steps, origin, packed)
        return packed

    def rings(self) -> Records:
        return self.arrays.rings

    def _find_neighbours(self, solvers: list[Solver]) -> None:
        pairs, near = [], []
        for solver in solvers:
            self.shape(solver, np.zeros(3), 0)
            pairs.append(_muscle_pairs(self._rings))
            near.append(_bone_pairs(self._rings, link_frames(solver), self._state))
        ring, other = np.vstack(pairs).T
        once = np.unique(ring * len(self._rings) + other // RINGS, return_index=True)[1]
        table = np.zeros(len(once), relaxation.PAIR)
        table["ring"], table["other"] = ring[once], other[once]
        found = np.unique(np.concatenate(near))
        self._state = self._state._replace(pairs=table, near_bones=found)


def _tuck_in(starts: Records, rings: Records, axes: Floats, fillers: list[Filler]) -> None:
    """Press harder on the rings that stand out of the body's outline."""

    def outside(points: Floats) -> Floats:
        least: Floats = distances(points, fillers).min(axis=0, initial=1.0)
        return least

    far = outside(rings["centre"])
    proud = far + rings["radius"] + _UNDER_SKIN
    # One that is far outside belongs to a part that has no filler. A thin one would only kink.
    proud = np.maximum(proud, 0) * (far < 0.03) * np.clip(rings["radius"] / _THIN - 1, 0, 1)
    proud = gaussian_filter(proud.reshape(-1, RINGS), (0, 1.2)).ravel()
    own = np.flatnonzero((proud > 0) & np.resize(FLESH > 0, len(rings)))
    for k in range(2):
        slope = (outside(rings["centre"][own] + 1e-3 * axes[own, k]) - far[own]) / 1e-3
        starts["tuck"][own, k] -= _TUCK * proud[own] * np.clip(slope, -1, 1)
    starts["pinch"][own] += _PINCH * np.minimum(proud[own] / rings["radius"][own], 1)
    starts["slack"][own] = np.minimum(starts["slack"][own] + 0.3 * proud[own], _MOST_BOW)


def _slack(solver: Solver, rings: Records) -> Floats:
    nodes = solver.paths.nodes
    used = np.arange(nodes.shape[1]) < solver.paths.muscles["nodes"][:, None]
    far = np.linalg.norm(rings["centre"][:, :, None] - nodes["position"][:, None], axis=3)
    nearest = np.where((used & (nodes["point"] >= 0))[:, None], far, np.inf).min(axis=2)
    # The two rings on either side of a via point both hold it.
    spacing = np.linalg.norm(np.gradient(rings["centre"], axis=1), axis=2)
    bow = np.clip(_BOW * (nearest - spacing), 0, _MOST_BOW)
    slack: Floats = np.minimum(bow * FLESH, 1.5 * rings["radius"]).ravel()
    return slack


def _muscle_pairs(rings: Records) -> Ints:
    """(ring, other ring) for bellies that nearly touch, the closest first."""
    fleshy = np.flatnonzero(np.resize(FLESH > 0, len(rings)))
    centres, radii = rings["centre"][fleshy], rings["radius"][fleshy]
    # Each pair is found from its thicker ring.
    found = KDTree(centres).query_ball_point(centres, 2 * radii + _NEAR)
    a, b = np.repeat(np.arange(len(found)), [len(each) for each in found]), np.concatenate(found)
    far = np.linalg.norm(centres[a] - centres[b], axis=1)
    keep = (far < radii[a] + radii[b] + _NEAR) & (fleshy[a] // RINGS != fleshy[b] // RINGS)
    keep &= radii[a] >= radii[b]
    pairs = np.column_stack([fleshy[a], fleshy[b]])[keep][np.argsort(far[keep])]
    return np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)


def _bone_pairs(rings: Records, frames: Floats, state: Relaxation) -> Records:
    found = [np.zeros(0, relaxation.NEAR_BONE)]
    movable = np.flatnonzero(rings["radius"] > 0)
    centres = rings["centre"][movable]
    for f, field in enumerate(state.fields):
        frame = frames[field["link"]]
        cell = np.round(((centres - frame[0]) @ frame[1:].T - field["corner"]) / CELL).astype(int)
        within = ((cell >= 0) & (cell < field["shape"])).all(axis=1)
        index = field["first"] + np.ravel_multi_index(tuple(cell[within].T), field["shape"])
        ring = movable[within]
        ring = ring[state.cells[index, 0] < rings["radius"][ring] + 2 * _NEAR]
        found.append(np.zeros(len(ring), relaxation.NEAR_BONE))
        found[-1]["ring"], found[-1]["field"] = ring, f
    return np.concatenate(found)


def _fields(bones: Bones) -> tuple[Records, Floats]:
    """For each link's bones, a grid of the distance from them, which is negative inside."""
    fields, cells = [], [np.zeros((0, 4), np.float32)]
    of_triangle = bones.links[bones.triangles[:, 0]]
    for link in np.unique(of_triangle):
        used, own = np.unique(bones.triangles[of_triangle == link], return_inverse=True)
        points = bones.vertices[used].astype(float)
        size = np.ptp(points, axis=0).max()
        if size > _LARGEST_BONE:
            continue
        surface = Surface(points, np.vstack([own, tidy.lids(Surface(points, own))]))
        reach = min(_REACH, 0.02 + 0.5 * size)
        corner = points.min(axis=0) - reach
        shape = np.ceil((points.max(axis=0) + reach - corner) / CELL).astype(int) + 1
        lines = corner[1:] + CELL * np.indices(shape[1:]).reshape(2, -1).T
        ray, _, x, way = rays.crossings(surface, lines, CELL)
        winding = np.zeros((shape[0], len(lines)))
        np.add.at(winding, (np.ceil((x - corner[0]) / CELL).astype(int), ray), way)
        inside = (winding.cumsum(axis=0) > 0).reshape(shape)
        if not inside.any():
            continue
        distance = np.where(
            inside, 0.5 - distance_transform_edt(inside), distance_transform_edt(~inside) - 0.5
        )
        # The gradient is blurred, so that it turns gradually across the middle of a bone.
        slopes = np.gradient(gaussian_filter(distance, 1.0))
        fields.append((link, corner, shape, sum(map(len, cells))))
        cells.append(np.stack([CELL * distance, *slopes], -1).reshape(-1, 4).astype(np.float32))
    return np.array(fields, relaxation.FIELD), np.vstack(cells)
