"""Tracks through simple shapes, against closed forms."""

import math

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from myostage.analysis.wound import profiles
from myostage.analysis.wound.bone import Bone
from myostage.analysis.wound.fat import passage, volume_inside
from myostage.analysis.wound.fibres import Tubes, fibres_cut
from myostage.analysis.wound.track import Track
from myostage.kernels.shapes import RING
from myostage.model.spec import Surface

R, LENGTH = 0.02, 0.3  # of the cylinder along Z that stands for a muscle or a bone


def track(point=(0, 0, 0), degrees=90, radius=0.005, depth=1.0):
    """With its middle at a point, and at an angle to Z."""
    way = np.array([math.sin(math.radians(degrees)), 0, math.cos(math.radians(degrees))])
    return Track(point - depth / 2 * way, way, np.array([0, depth]), np.resize(radius, 2))


def muscle(fibre=LENGTH, pennation=0, radius=R, last=12):
    rings = np.zeros((1, 13), RING)
    rings["centre"][0, :, 2] = np.linspace(-LENGTH / 2, LENGTH / 2, 13)
    rings["x"], rings["y"], rings["z"], rings["radius"] = *np.eye(3), radius
    return Tubes(rings, (0, last), np.array([fibre]), np.radians([pennation]))


def surface(mesh):
    return Surface(np.array(mesh.vertices), np.array(mesh.faces))


def strip(low, high):
    """The share of a disc of radius R between two parallel lines."""
    a, b = np.clip([low / R, high / R], -1, 1)
    return (
        math.asin(b) + b * math.sqrt(1 - b * b) - math.asin(a) - a * math.sqrt(1 - a * a)
    ) / np.pi


@pytest.mark.parametrize("degrees", [90, 60, 30])
@pytest.mark.parametrize(("aside", "r"), [(0, 0.002), (0, 0.005), (0.012, 0.005), (0.025, 0.015)])
def test_a_track_across_or_oblique_to_parallel_fibres_cuts_a_strip(degrees, aside, r):
    found = fibres_cut(track((0, aside, 0), degrees, r), muscle())
    assert found == pytest.approx([strip(aside - r, aside + r)], abs=0.006)


@pytest.mark.parametrize("r", [0.003, 0.008, 0.015])
def test_a_track_along_parallel_fibres_cuts_a_disc(r):
    assert fibres_cut(track(degrees=0, radius=r), muscle()) == pytest.approx(
        (r / R) ** 2, abs=0.003
    )


@pytest.mark.parametrize("pennation", [0, 15, 30])
@pytest.mark.parametrize("degrees", [0, 45, 90])
def test_pennate_fibres_are_cut_in_proportion_to_the_tracks_shadow(pennation, degrees):
    """Within a belly, the fibres cut fill the track and its shadow drawn out by their length."""
    r, depth, fibre, radius = 0.025, 0.06, 0.06, 0.09
    alpha, beta, lean = math.radians(pennation), math.radians(degrees), np.arange(360) * np.pi / 180
    cos = math.cos(alpha) * math.cos(beta) + math.sin(alpha) * math.sin(beta) * np.cos(lean)
    shadow = (2 * r * depth * np.sqrt(1 - cos**2) + np.pi * r**2 * np.abs(cos)).mean()
    expected = (shadow * fibre + np.pi * r**2 * depth) / (np.pi * radius**2 * LENGTH)
    found = fibres_cut(
        track(degrees=degrees, radius=r, depth=depth), muscle(fibre, pennation, radius)
    )
    assert found == pytest.approx([expected], abs=0.006)


def test_a_belly_cut_right_through_is_lost_however_short_its_fibres():
    assert fibres_cut(track(radius=1.05 * R), muscle(0.03, 20)) == [1]


def test_a_cut_tendon_takes_its_share():
    found = fibres_cut(track((0, 0, 0.1)), muscle(0.03, 20, last=6))
    assert found == pytest.approx([strip(-0.005, 0.005)], abs=0.02)


@pytest.fixture(scope="module")
def bone():
    return Bone(surface(trimesh.creation.cylinder(R, LENGTH, 128)))


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        (track(), strip(-0.005, 0.005)),
        (track((0, 0.018, 0.05)), strip(0.013, 0.023)),
        (track((0.5, 0, 0)), strip(-0.005, 0.005) / 2),
        (track(degrees=0), (0.005 / R) ** 2),
        (track(degrees=45), (0.005 / R) ** 2 * math.sqrt(2)),
        (track(radius=0.03), 1),
    ],
)
def test_a_bone_loses_a_strip_a_disc_or_an_ellipse(bone, cut, expected):
    assert bone.section_lost(cut) == pytest.approx(expected, rel=0.02)


def test_a_bone_loses_the_same_however_it_lies(bone):
    turn, cut = Rotation.from_rotvec([0.3, -1.1, 2.0]).as_matrix(), track((0, 0.01, 0.03), 70)
    turned = Bone(Surface(bone.surface.vertices @ turn.T + 1, bone.surface.triangles))
    moved = Track(turn @ cut.entry + 1, turn @ cut.direction, cut.depths, cut.radii)
    assert turned.section_lost(moved) == pytest.approx(bone.section_lost(cut), rel=0.02)


@pytest.mark.parametrize("degrees", [0, 30, 60])
def test_a_track_through_a_slab_removes_a_cylinder(degrees):
    slab, cut = surface(trimesh.creation.box([1, 1, 0.01])), track(degrees=degrees)
    through = 0.01 / math.cos(math.radians(degrees))
    assert volume_inside(cut, slab) == pytest.approx(np.pi * 0.005**2 * through, rel=0.002)
    assert passage(cut, slab) == pytest.approx((0.5 - through / 2, 0.5 + through / 2), abs=1e-6)


def test_a_cone_in_a_block_and_a_bore_through_a_ball_have_their_volumes():
    cone, block = track(radius=[0.002, 0.02], depth=0.1), surface(trimesh.creation.box([1, 1, 1]))
    frustum = np.pi * 0.1 / 3 * (0.002**2 + 0.002 * 0.02 + 0.02**2)
    assert volume_inside(cone, block) == pytest.approx(frustum, rel=0.002)
    bore = 4 / 3 * np.pi * (R**3 - (R**2 - 0.01**2) ** 1.5)
    ball = surface(trimesh.creation.icosphere(4, R))
    assert volume_inside(track(radius=0.01), ball) == pytest.approx(bore, rel=0.005)


@pytest.mark.parametrize("miss", [track((0, 0.026, 0)), track((0.53, 0, 0)), track((0, 0, 0.16))])
def test_a_miss_does_nothing(bone, miss):
    assert fibres_cut(miss, muscle(0.05, 20)) == [0]
    assert bone.section_lost(miss) == 0
    assert volume_inside(miss, bone.surface) == pytest.approx(0, abs=1e-15)


@given(
    st.floats(-0.03, 0.03),
    st.floats(0, 90),
    st.floats(0.001, 0.02),
    st.floats(1.1, 3),
    st.floats(0, 30),
)
def test_a_wider_track_never_does_less(bone, aside, degrees, r, wider, pennation):
    small, large = (track((0, aside, 0), degrees, radius) for radius in (r, r * wider))
    tubes = muscle(0.08, pennation)
    assert 0 <= fibres_cut(small, tubes) <= fibres_cut(large, tubes) + 1e-12 <= 1 + 1e-12
    # A section is summed over 48 lines, whose places change with the radius.
    assert 0 <= bone.section_lost(small) <= bone.section_lost(large) + 0.005


def test_the_ball_stops_where_its_equation_of_motion_says():
    radius = profiles.BALL_DIAMETER / 2
    area, mass = np.pi * radius**2, profiles.STEEL * 4 / 3 * np.pi * radius**3

    def motion(_, y):
        return y[1], -area * (
            profiles.TISSUE * profiles.DRAG * y[1] ** 2 / 2 + profiles.STRENGTH
        ) / mass

    def stopped(_, y):
        return y[1]

    stopped.terminal = True
    depth, speed = solve_ivp(motion, (0, 1), (0, 180), events=stopped, rtol=1e-9, atol=1e-12).y
    assert profiles.ball_depth() == pytest.approx(depth[-1], rel=1e-6)
    assert profiles.ball_speed(depth[:-1]) == pytest.approx(speed[:-1], rel=1e-4)
    assert depth[-1] == pytest.approx(0.085, abs=0.001)


@pytest.mark.parametrize("profile", profiles.PROFILES.values())
def test_a_profile_runs_inwards_with_the_permanent_cavity_inside_the_temporary(profile):
    depths, permanent, temporary = profile.metres
    assert depths[0] == 0
    assert (np.diff(depths) > 0).all()
    assert (permanent > 0).all()
    assert (permanent <= temporary).all()
