import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from myostage.model import anatomy
from myostage.model.anatomy import coordinate_name, muscle_name


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("BIClong_r", "Biceps brachii, long head (right)"),
        ("BIC_brevis", "Biceps brachii, short head"),
        ("R_BicepsBrachiiSH2", "Biceps brachii, short head, line 2 (right)"),
        ("L_RectusFemoris", "Rectus femoris (left)"),
        ("R_GluteusMaximus1", "Gluteus maximus, line 1 (right)"),
        ("L_TricepsLath5", "Triceps brachii, lateral head, line 5 (left)"),
        ("R_PectoralisMajorCH2", "Pectoralis major, clavicular part, line 2 (right)"),
        ("R_FlexHallongus", "Flexor hallucis longus (right)"),
        ("lat_gas_l", "Gastrocnemius, lateral head (left)"),
        ("LAT1_l", "Latissimus dorsi, thoracic part (left)"),
        ("peri_r", "Piriformis (right)"),
        ("FDSL", "Flexor digitorum superficialis, little finger"),
        ("FDP4_l", "Flexor digitorum profundus, ring finger (left)"),
        ("IL_L1_r", "Iliocostalis lumborum, to L1 (right)"),
        ("IL_R10_l", "Iliocostalis lumborum, to rib 10 (left)"),
        ("QL_mid_L3-12.2_r", "Quadratus lumborum, middle layer, L3 to rib 12, point 2 (right)"),
    ],
)
def test_a_muscle_gets_its_anatomical_name(name, label):
    side = re.search(r" \(\w+\)$|$", label)[0]
    assert muscle_name(name).label == label
    assert muscle_name(name).group == label.removesuffix(side).split(",")[0] + side


def test_models_that_spell_a_muscle_differently_share_its_group():
    names = ["gasmed_r", "lat_gas_r", "gastroc_r", "R_MedialGastroc", "Gastrocnemius.R"]
    assert {muscle_name(name).group for name in names} == {"Gastrocnemius (right)"}


@pytest.mark.parametrize(
    ("name", "label", "region"),
    [
        ("hip_flexion_l", "Hip flexion (left)", "Left leg"),
        ("knee_angle_r", "Knee angle (right)", "Right leg"),
        ("knee_angle_l_beta", "Patella angle (left)", "Left leg"),
        ("r_elbow_flex", "Elbow flexion (right)", "Right arm"),
        ("pm3_flexion_r", "Middle finger PIP flexion (right)", "Right hand"),
        ("L1_T12_Lat_Bending", "L1-T12 side bending", "Trunk"),
        ("pro_sup", "Forearm pronation", "Arm"),
        ("tailWag_l", "Tail wag (left)", "Other"),
    ],
)
def test_a_coordinate_gets_a_label_and_a_region(name, label, region):
    assert coordinate_name(name) == anatomy.CoordinateName(label, region)


@pytest.mark.parametrize(
    ("label", "muscle"),
    [
        ("Hip flexion", "iliacus"),
        ("Hip adduction", "addlong"),
        ("Ankle dorsiflexion", "tibant"),
        ("Elbow flexion", "BRA"),
        ("Forearm pronation", "PQ"),
        ("Wrist flexion", "FCR"),
        ("Thumb CMC abduction", "APL"),
        ("Index finger MCP flexion", "FDP2"),
        ("Little finger DIP flexion", "FDP5"),
    ],
)
def test_a_label_that_gives_a_direction_agrees_with_the_muscle_that_pulls_so(body, label, muscle):
    labels, arms = [coordinate_name(n).label for n in body.coordinate_names], body.moment_arms()
    for side in ("right", "left"):
        column = body.muscle_names.index(f"{muscle}_{side[0]}")
        assert arms[labels.index(f"{label} ({side})"), column] > 0


def test_unknown_muscles_are_tidied_and_grouped_by_number():
    assert muscle_name("L_TailFlexor2") == anatomy.MuscleName(
        "Tail flexor 2 (left)", "Tail flexor (left)"
    )
    assert muscle_name("OPM").label == "OPM"


def assert_known_and_distinct(muscles, coordinates):
    known = [anatomy.describe_muscle(anatomy._key(anatomy.split_side(n)[0])) for n in muscles]
    assert [name for name, found in zip(muscles, known, strict=True) if not found] == []
    assert [name for name in coordinates if coordinate_name(name).region == "Other"] == []
    assert len({muscle_name(name).label for name in muscles}) == len(muscles)
    assert len({coordinate_name(name).label for name in coordinates}) == len(coordinates)


def test_every_name_of_the_built_in_body_is_known_and_distinct(body):
    assert_known_and_distinct(body.muscle_names, body.coordinate_names)


def test_every_name_of_the_published_models_is_known_and_distinct(data):
    files = sorted(data.rglob("*.osim"))
    assert files
    for file in files:
        tree = etree.parse(file, etree.XMLParser(recover=True))
        muscles = tree.xpath("//objects/*[max_isometric_force]/@name")
        assert_known_and_distinct(muscles, tree.xpath("//Coordinate/@name"))


@given(st.text("rlRL_. -12aB<é", min_size=1))
def test_any_name_gets_a_label_that_starts_with_its_group(name):
    muscle = muscle_name(name)
    assert muscle.label.startswith(re.sub(r" \((left|right)\)$", "", muscle.group))
    assert coordinate_name(name).label
