"""Wounds on whole bodies, from Python and the command line."""

import json
import math

import numpy as np
import pytest
from test_cli import run

import myostage
from myostage import MyostageError, place_wound
from myostage.analysis.layers.body import Layers
from myostage.analysis.wound.fat import Patches, passage
from myostage.analysis.wound.profiles import PROFILES
from myostage.analysis.wound.track import Track
from myostage.model.model import parts_of
from myostage.model.solver import link_frames
from myostage.model.spec import Surface


def strengths(model, *injuries):
    found = myostage.strength(model.with_injuries(injuries))
    return np.array([way["injured_nm"] for joint in found.values() for way in joint.values()])


def test_a_wound_through_the_thigh_harms_that_thigh_in_all_three_layers(body):
    wound = place_wound(body, "femur_r", "front", "handgun")
    assert wound.body == "femur_r"
    assert 0.12 < wound.depth < 0.22
    assert "recfem_r" in wound.muscles
    assert all(name.endswith("_r") for name in wound.muscles)
    # A strip 9 mm wide through a shaft of 25 to 35 mm.
    assert wound.bones == {"femur_r": pytest.approx(0.38, abs=0.12)}
    # In and out, through about 10 mm of fat each time.
    assert wound.fat_m3 == pytest.approx(np.pi * 0.0045**2 * 0.02, rel=0.4)
    assert place_wound(body, "femur_r", fat=0.02).fat_m3 > 1.7 * wound.fat_m3


def test_a_wound_stays_with_the_limb_when_the_body_is_moved_and_turned(body):
    here = place_wound(body, "femur_r", "front")
    there = place_wound(
        body, "femur_r", "left", pose={"pelvis_tx": 3, "pelvis_rotation": math.pi / 2}
    )
    assert there.entry == pytest.approx(here.entry, abs=1e-4)
    assert there.direction == pytest.approx(here.direction, abs=1e-4)
    assert there.bones == pytest.approx(here.bones, abs=0.01)


def test_a_miss_does_nothing(body):
    for miss in place_wound(body, (0, 3, 0)), place_wound(body, (2, 1, 0), (1, 0, 0)):
        assert (miss.depth, miss.muscles, miss.bones, miss.fat_m3) == (0, {}, {}, 0)
        assert (strengths(body, miss) == strengths(body)).all()


def test_more_wounds_never_give_more_strength(body):
    random, wounds, before = np.random.default_rng(7), [], strengths(body)
    for k in range(15):
        part, profile = random.choice(body.muscle_names), list(PROFILES)[k % len(PROFILES)]
        wounds.append(place_wound(body, str(part), random.normal(size=3), profile))
        after = strengths(body, *wounds)
        assert wounds[-1].depth > 0
        assert (after <= before).all()
        before = after
    assert (before < 0.9 * strengths(body)).any()


def test_the_patches_near_a_line_give_what_the_whole_skin_does(body):
    skin, random = Layers(body).skin, np.random.default_rng(1)
    frames = link_frames(parts_of(body).held({"hip_flexion_r": 1.5, "knee_angle_r": 1.9}))
    whole, patches = Surface(skin.posed(frames, 0.03), skin.triangles), Patches(skin)
    for point in random.choice(whole.vertices, 25) + random.normal(0, 0.002, (25, 3)):
        way = random.normal(size=3)
        line = Track(point, way / np.linalg.norm(way), np.array([0, 1.0]), np.zeros(2))
        assert passage(line, patches.near(line, frames, 0.03)[0]) == pytest.approx(
            passage(line, whole)
        )


def test_the_command_places_the_wound_that_python_does(body):
    done = run("injure", "--wound", "femur:soft-point:back", "--side", "left", "--json")
    facts, wound = json.loads(done.stdout), place_wound(body, "femur_l", "back", "soft-point")
    assert facts["injuries"][0]["muscles"] == pytest.approx(wound.muscles)
    knee = facts["strength"]["knee_angle_l"]["negative"]
    assert knee["injured_nm"] < 0.5 * knee["healthy_nm"]
    refused = run("injure", "--wound", "femur_r:rifle")
    assert refused.returncode == 2
    assert "rifle-5.56" in refused.stderr


def test_an_opensim_model_can_be_wounded(leg):
    muscle = leg.muscle_names[0]
    wound = place_wound(leg, muscle, "right", "soft-point")
    assert wound.muscles[muscle] > 0
    assert strengths(leg, wound).sum() < strengths(leg).sum()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"through": "femor_r"}, "Did you mean femur_r"),
        ({"through": (0, math.nan, 0)}, "three finite numbers"),
        ({"through": (0, 1)}, "three finite numbers"),
        ({"direction": (0, 0, 0)}, "points somewhere"),
        ({"direction": "frnt"}, "Did you mean front"),
        ({"profile": "handgn"}, "Did you mean handgun"),
        ({"fat": -1}, "mm thick"),
    ],
)
def test_what_cannot_be_placed_is_refused_with_its_cause(body, arguments, words):
    with pytest.raises(MyostageError, match=words):
        place_wound(body, **{"through": "femur_r"} | arguments)
