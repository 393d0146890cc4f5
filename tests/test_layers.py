"""Relaxed muscles, fat and skin, measured on their meshes."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

import myostage
from myostage.analysis.anatomy import Figure
from myostage.analysis.layers import body as layers_module
from myostage.analysis.layers import tailoring
from myostage.analysis.layers.body import Layers
from myostage.analysis.layers.poses import holding
from myostage.analysis.routine import demo_routine
from myostage.bench.layers import fit_figures, overlaps
from myostage.model.meshes import rays, tidy
from myostage.model.model import parts_of
from myostage.model.solver import link_frames
from myostage.model.spec import Surface

from helpers.people import person


@pytest.fixture(scope="module")
def layers(body):
    return Layers(body)


@pytest.fixture(scope="module")
def angles(body):
    return demo_routine(body).motion.angles


def ball(radius, centre):
    mesh = trimesh.creation.icosphere(4, radius)
    return Surface(mesh.vertices + centre, np.array(mesh.faces))


def through_skin(found):
    points = np.vstack([each.vertices for each in found.muscles.values()])
    return 1 - rays.contains(found.skin, points).mean()


def test_rays_find_the_points_in_a_ball_and_the_lens_between_two():
    points = np.random.default_rng(0).uniform(-0.12, 0.12, (3000, 3))
    far = np.linalg.norm(points, axis=1)
    clear = np.abs(far - 0.1) > 1e-3
    assert (rays.contains(ball(0.1, 0), points) == (far < 0.1))[clear].all()
    lens = np.pi * (4 * 0.1 + 0.12) * (2 * 0.1 - 0.12) ** 2 / 12
    muscles = [ball(0.1, 0), ball(0.1, (0, 0.12, 0))]
    in_bone, in_muscle = overlaps(muscles, [ball(0.1, (0, -0.072, 0.096))])
    assert in_muscle == pytest.approx(lens, rel=0.02)
    assert in_bone == pytest.approx(lens, rel=0.02)


def test_lids_close_a_mesh_with_holes():
    whole = ball(1, 0)
    holed = replace(
        whole, triangles=whole.triangles[np.abs(whole.vertices[whole.triangles[:, 0], 1]) < 0.97]
    )
    closed = trimesh.Trimesh(whole.vertices, np.vstack([holed.triangles, tidy.lids(holed)]))
    assert closed.is_watertight
    assert closed.volume == pytest.approx(rays.volume(whole), rel=0.01)


def test_over_the_routine_overlap_halves_volumes_hold_and_the_skin_covers(layers, angles):
    found = fit_figures(layers, angles[[160, 580, 960, 1230, 1750]])
    assert found["in_bone_after_l"] < 0.5 * found["in_bone_before_l"]
    assert found["in_muscle_after_l"] < 0.5 * found["in_muscle_before_l"]
    assert found["volume_error_percent"] < 2
    assert found["through_skin_percent"] < 1
    assert 0.85 * found["mass_kg"] < found["least_skin_l"]
    assert found["most_skin_l"] < 1.15 * found["mass_kg"]


def test_relaxed_muscles_keep_their_ends_and_hold_their_via_points(layers, body, angles):
    inside = []
    for q in angles[[160, 580]]:
        solver = holding(parts_of(body), q)
        muscles = layers.surfaces_at(solver).muscles.values()
        paths = zip(solver.paths.nodes, solver.paths.muscles["nodes"], strict=True)
        for mesh, (nodes, count) in zip(muscles, paths, strict=True):
            assert mesh.vertices[[0, -1]] == pytest.approx(nodes["position"][[0, count - 1]])
            vias = nodes[1 : count - 1]
            inside += [*rays.contains(mesh, vias["position"][vias["point"] >= 0])]
    assert np.mean(inside) > 0.95


def test_relaxed_muscles_do_not_pop(layers, body, angles):
    solver, recent, worst = parts_of(body).solver(), [], 0.0
    for q in angles:
        solver.hold(q)
        layers.shapes.shape(solver, np.zeros(3))
        rings = layers.shapes.rings()
        recent = [*recent[-2:], rings["centre"] + rings["radius"][..., None] * rings["x"]]
        if len(recent) == 3:
            worst = max(worst, np.abs(recent[0] - 2 * recent[1] + recent[2]).max())
    print(f"largest second difference {1000 * worst:.1f} mm")
    assert worst < 0.005


def test_relaxing_has_no_memory_and_leaves_the_mechanics_alone(layers, body, angles):
    solver, origin = holding(parts_of(body), angles[160]), np.zeros(3)
    paths = [each.tobytes() for each in solver.paths]
    first = layers.shapes.shape(solver, origin).copy()
    layers.shapes.shape(holding(parts_of(body), angles[960]), origin)
    assert (layers.shapes.shape(solver, origin) == first).all()
    assert [each.tobytes() for each in solver.paths] == paths


def test_every_layer_is_closed_and_the_fat_is_as_thick_as_asked(layers):
    thin, thick = (layers.surfaces({"knee_angle_r": 1.0}, fat) for fat in (0.005, 0.025))
    for mesh in [thin.skin, thin.under_fat, *thin.bones.values()]:
        assert len(tidy.lids(mesh)) == 0
        assert rays.volume(mesh) > 0
    assert (thin.under_fat.vertices == thick.under_fat.vertices).all()
    _, y, z = thick.skin.vertices.T
    thigh = (np.abs(y - 0.65) < 0.03) & (z < -0.1)
    depth = np.linalg.norm(thick.skin.vertices - thick.under_fat.vertices, axis=1)
    assert depth[thigh] == pytest.approx(0.025, rel=0.05)
    bones = np.vstack([mesh.vertices[::5] for mesh in thin.bones.values()])
    assert rays.contains(thin.skin, bones).mean() > 0.99


@pytest.mark.parametrize("fat", [0, -0.01, 10, float("nan")])
def test_an_impossible_thickness_is_refused(layers, fat):
    with pytest.raises(myostage.MyostageError, match="Give 2 to 40 mm"):
        layers.surfaces(fat=fat)


def test_the_skin_moves_rigidly_with_the_whole_body(layers):
    here = layers.surfaces().skin.vertices
    there = layers.surfaces({"pelvis_rotation": np.pi, "pelvis_tx": 2.0}).skin.vertices
    assert there == pytest.approx(here * (-1, 1, -1) + np.array([2, 0, 0]), abs=1e-6)


def test_one_finger_bends_without_the_next(layers):
    flat, bent = layers.surfaces(), layers.surfaces({"mcp3_flexion_r": 1.2})
    moved = np.linalg.norm(bent.skin.vertices - flat.skin.vertices, axis=1)
    tree = KDTree(flat.skin.vertices)
    tips = {k: tree.query(flat.bones[f"distph{k}_r"].vertices)[1] for k in (2, 3, 4)}
    assert moved[tips[3]].min() > 0.06
    assert max(moved[tips[2]].max(), moved[tips[4]].max()) < 0.001


def test_no_web_joins_the_legs_or_an_arm_to_the_trunk(layers):
    pose = {"shoulder_elv_r": 1.57, "hip_adduction_r": -0.5, "hip_adduction_l": -0.5}
    skin = layers.surfaces(pose).skin
    for y, z in (0.72, 0.0), (1.28, 0.22):
        across = np.column_stack([np.linspace(-0.25, 0.1, 36), [y] * 36, [z] * 36])
        assert not rays.contains(skin, across).any()


def test_a_subjects_skin_has_their_size_and_mass(body):
    subject = person(body)
    found = Layers(subject).surfaces({"shoulder_elv_r": 0.2, "shoulder_elv_l": 0.2})
    assert 1000 * rays.volume(found.skin) == pytest.approx(subject.mass, rel=0.15)
    crown = found.skin.vertices[:, 1].max() - found.bones["head"].vertices[:, 1].max()
    assert 0 < crown < 0.035
    assert through_skin(found) < 0.01


def test_a_skin_is_made_once_and_again_if_its_file_is_damaged(leg, tmp_path, monkeypatch):
    made, make = [], tailoring.make_skin
    monkeypatch.setattr(layers_module, "cache_folder", lambda name: tmp_path)
    monkeypatch.setattr(tailoring, "make_skin", lambda *given: made.append(1) or make(*given))
    first, second = Layers(leg).skin, Layers(leg).skin
    frames = link_frames(parts_of(leg).held(None))
    assert (first.posed(frames, 0.01) == second.posed(frames, 0.01)).all()
    assert len(made) == 1
    (kept,) = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes()[:5000])
    assert (Layers(leg).skin.lean == first.lean).all()
    assert len(made) == 2


def test_an_opensim_model_gets_a_skin_of_its_mass(data):
    model = myostage.load_model(data / "models" / "rajagopal2016_generic.osim")
    found = Layers(model).surfaces({"hip_flexion_r": 0.5, "knee_angle_r": 0.9})
    assert 1000 * rays.volume(found.skin) == pytest.approx(model.mass, rel=0.15)
    assert through_skin(found) < 0.03


def test_a_model_without_arms_is_given_one_on_each_side(data):
    model = myostage.load_model(data / "models" / "gait10dof_v30000.osim")
    found = Layers(model).surfaces()
    middle = Figure(parts_of(model)).origins["pelvis"][2]
    across = found.skin.vertices[:, 2] - middle
    assert across.max() > 0.3
    assert across.min() == pytest.approx(-across.max(), abs=0.01)
