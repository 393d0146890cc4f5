"""What the .osim reader refuses, ignores and accepts."""

import re

import numpy as np
import pytest

import myostage
from myostage import MyostageError


@pytest.fixture
def edited(leg_file, tmp_path):
    def load(old, new):
        text, found = re.subn(old, new, leg_file.read_text(), flags=re.DOTALL)
        assert found
        (tmp_path / "edited.osim").write_text(text)
        return myostage.load_model(tmp_path / "edited.osim")

    return load


def added(element):
    return "</Model>", f"<components>{element}</components></Model>"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (added('<PointConstraint name="tie"/>'), "PointConstraint 'tie' makes a closed loop"),
        (added('<Ligament name="acl"/>'), "Ligament 'acl' is not supported"),
        (added('<CoordinateLimitForce name="stop"/>'), "CoordinateLimitForce 'stop' is not"),
        (added('<Body name="loose"/>'), "Body 'loose' is not joined"),
        (added('<Marker name="thigh0"/>'), "Marker 'thigh0' has the name of another"),
        (
            added(
                '<WeldJoint name="brace"><socket_parent_frame>/ground</socket_parent_frame>'
                "<socket_child_frame>/bodyset/shank</socket_child_frame></WeldJoint>"
            ),
            "WeldJoint 'brace' makes a closed loop",
        ),
        (("PinJoint", "EllipsoidJoint"), "EllipsoidJoint 'knee' is a kind of joint"),
        (("Thelen2003Muscle", "Delp1990Muscle_Deprecated"), "Deprecated 'flexor' is a kind of"),
        (("GeometryPath", "FunctionBasedPath"), "has a FunctionBasedPath"),
        (("LinearFunction", "Sine"), "Sine 'function' is a kind of function"),
        (('(<Coordinate name="knee">)', r"\1<prescribed>true</prescribed>"), "prescribed"),
        (("<mass>7<", "<mass>7,5<"), r"line \d+: Body 'thigh' has '7,5' for <mass>"),
        (("/bodyset/shank", "/bodyset/shnak"), "no frame named 'shnak'. Did you mean shank"),
        ((r'Version="4\d+"', 'Version="20301"'), "version is 20301.*save it again"),
        (("<JointSet.*", ""), "truncated"),
        (("^.*", ""), "empty"),
    ],
)
def test_what_would_change_the_result_is_refused_by_name(edited, edit, message):
    with pytest.raises(MyostageError, match=message):
        edited(*edit)


def test_what_plays_no_part_is_listed(edited):
    extras = (
        '<HuntCrossleyForce name="floor"><HuntCrossleyForce::ContactParametersSet/>'
        '</HuntCrossleyForce><PrescribedController name="brain"/><ContactSphere name="heel"/>'
        '<Ligament name="acl"><appliesForce>false</appliesForce></Ligament>'
    )
    assert edited(*added(extras)).info()["ignored"] == [
        "HuntCrossleyForce 'floor'",
        "PrescribedController 'brain'",
        "ContactSphere 'heel'",
        "Ligament 'acl' (switched off)",
    ]


def test_muscles_are_found_under_components(edited, leg):
    moved = edited(
        r"<ForceSet.*?<objects>(.*)</objects>.*?</ForceSet>", r"<components>\1</components>"
    )
    assert moved.muscle_names == leg.muscle_names
    np.testing.assert_array_equal(moved.muscle_lengths(), leg.muscle_lengths())


def test_a_files_own_defaults_fill_in_what_an_object_lacks(edited):
    speed = "<max_contraction_velocity>5</max_contraction_velocity>"
    defaults = f'<defaults><Thelen2003Muscle name="default">{speed}'
    model = edited('(<Model name="leg">)', rf"\1{defaults}</Thelen2003Muscle></defaults>")
    assert [muscle.top_speed for muscle in model._parts.spec.muscles[:2]] == [5, 10]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_does_not_matter(leg_file, tmp_path, encoding):
    path = tmp_path / "modèle 1.osim"
    path.write_text(leg_file.read_text().replace("soleus", "soléaire"), encoding, newline="\r\n")
    assert "soléaire" in myostage.load_model(path).muscle_names


def test_entities_are_not_expanded(leg_file, tmp_path):
    (tmp_path / "mass.txt").write_text("99")
    doctype = f'<!DOCTYPE d [<!ENTITY m SYSTEM "{(tmp_path / "mass.txt").as_uri()}">]>'
    text = leg_file.read_text().replace("<OpenSimDocument", f"{doctype}<OpenSimDocument")
    (tmp_path / "m.osim").write_text(text.replace("<mass>7<", "<mass>&m;<"))
    with pytest.raises(MyostageError, match="entit"):
        myostage.load_model(tmp_path / "m.osim")


def test_a_pose_is_checked(leg):
    with pytest.raises(MyostageError, match="Did you mean knee"):
        leg.muscle_lengths({"kne": 0.1})
    with pytest.raises(MyostageError, match="nan for knee"):
        leg.moment_arms({"knee": float("nan")})
