"""Muscles' drawn shapes over the demonstration routine."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from myostage.analysis.routine import demo_routine
from myostage.kernels.shapes import POSITION_UNIT, RADIUS_UNIT, SIDES
from myostage.model.model import parts_of
from myostage.model.shapes import MuscleShapes, triangles


@pytest.fixture(scope="module")
def routine(body):
    return demo_routine(body)


def unpacked(packed):
    """The mesh that a viewer makes: (muscles, vertices, 3)."""
    rings, angles = packed.reshape(-1, 8).astype(float), np.arange(SIDES) * 2 * np.pi / SIDES
    circle = np.array([np.cos(angles), np.sin(angles), 0 * angles])
    outward = (Rotation.from_quat(rings[:, 4:]).as_matrix() @ circle).swapaxes(1, 2)
    vertices = POSITION_UNIT * rings[:, None, :3] + RADIUS_UNIT * rings[:, None, 3:4] * outward
    return vertices.reshape(len(packed), -1, 3)


def volumes(vertices):
    a, b, c = (vertices[:, triangles()[:, k]] - vertices[:, :1] for k in range(3))
    return np.einsum("mtk,mtk->m", a, np.cross(b, c)) / 6


def shaped(body, poses):
    shapes, solver = MuscleShapes(parts_of(body)), parts_of(body).solver()
    for q in poses:
        solver.hold(q)
        yield shapes, shapes.shape(solver, np.array([0, 1.0, 0]))


def test_every_muscles_mesh_keeps_its_volume_over_the_routine(body, routine):
    found = np.array(
        [volumes(unpacked(each)) for _, each in shaped(body, routine.motion.angles[::8])]
    )
    spread = np.ptp(found, axis=0) / found.mean(axis=0)
    print(f"volume varies by at most {spread.max():.2%}, in {body.muscle_names[spread.argmax()]}")
    assert spread.max() < 0.02


def test_the_mesh_is_closed_and_holds_the_volume_that_strength_and_fibre_length_give(body):
    shapes, packed = next(shaped(body, [parts_of(body).values(None)]))
    m = body.muscle_names.index("vaslat_r")
    mesh = trimesh.Trimesh(shapes.vertices()[m].reshape(-1, 3), triangles())
    mesh.update_faces(mesh.nondegenerate_faces())
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(shapes.volumes[m], rel=0.005)
    assert 300e-6 < mesh.volume < 1200e-6
    assert 0.012 < shapes.volumes.sum() < 0.035
    assert (
        np.abs(unpacked(packed)[m] + [0, 1, 0] - shapes.vertices()[m].reshape(-1, 3)).max() < 2e-4
    )


def test_a_shortening_belly_thickens(body):
    poses = [parts_of(body).values({"elbow_flexion_r": angle}) for angle in (0.1, 2.1)]
    m = body.muscle_names.index("BIClong_r")
    straight, bent = (packed[m, :, 3].max() for _, packed in shaped(body, poses))
    assert bent > 1.1 * straight


def test_muscles_neither_twist_nor_pop(body, routine):
    """A pop or a twist is a vertex whose velocity changes at once: a large second difference."""
    recent, worst = [], np.zeros(len(body.muscle_names))
    for shapes, _ in shaped(body, routine.motion.angles):
        recent = [*recent[-2:], shapes.vertices()[:, :, ::3].reshape(len(worst), -1)]
        if len(recent) == 3:
            worst = np.maximum(worst, np.abs(recent[0] - 2 * recent[1] + recent[2]).max(axis=1))
    print([(body.muscle_names[m], round(1000 * worst[m], 1)) for m in np.argsort(-worst)[:12]])
    assert worst.max() < 0.005


def test_the_routine_keeps_its_feet_on_the_floor_and_its_weight_over_them(body, routine):
    motion = routine.motion
    toes, heels = (motion.markers.values[:, body.marker_names.index(n)] for n in ("RTOE", "RHEE"))
    assert np.ptp(toes, axis=0).max() < 0.015
    assert heels[:, 1].max() > heels[0, 1] + 0.05
    pressure = motion.ground[:, 0, 0, 0]
    assert (pressure > heels[:, 0]).all()
    assert (pressure < toes[:, 0] + 0.08).all()
    assert motion.synthesised
    assert len(motion.labels) == 6
