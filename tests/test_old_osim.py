"""Models from before OpenSim 4, written here, against OpenSim's own upgrade of them."""

import re

import numpy as np
import opensim
import pytest

import myostage
from myostage import MyostageError

from helpers import old_osim
from helpers.old_osim import assert_read_as_opensim_does


@pytest.fixture(autouse=True)
def stock_opensim():
    """OpenSim keeps a file's defaults for every model that it loads afterwards."""
    yield
    for kind in (opensim.Body, opensim.Thelen2003Muscle):
        opensim.OpenSimObject.registerType(kind())


@pytest.fixture
def edited(tmp_path):
    def write(old="", new="", text=None):
        text, found = re.subn(old, new, text or old_osim.arm(), count=1, flags=re.DOTALL)
        assert found
        (tmp_path / "old.osim").write_text(text)
        return tmp_path / "old.osim"

    return write


def assert_all_agrees(path):
    pair = assert_read_as_opensim_does(path)
    lengths, arms = pair.path_errors(10)
    assert np.abs(lengths).max() < 1e-6
    assert np.abs(arms).max() < 1e-6
    return pair


@pytest.mark.parametrize("version", [20302, 20303, 30000])
def test_an_old_model_is_read_as_opensim_upgrades_it(version, edited):
    info = assert_all_agrees(edited(text=old_osim.arm(version))).ours.info()
    assert info["ignored"] == ["CoordinateLimitForce 'stop' (switched off)"]
    assert re.search("'long gripper'.* is named 'longgripper'", *info["changes"])


HABITS = {
    "a reversed custom joint": (r"(<CustomJoint.*?<reverse>) false", r"\1 true"),
    "a reversed weld": (r"(<WeldJoint.*?<reverse>) false", r"\1 true"),
    "two joints of one name": ('Joint name="wrist"', 'Joint name="lower"'),
    "two markers of one name": ('"upper1"', '"upper0"'),
    "two muscles of one name": ('"lifter"', '"flexor"'),
    "an unlisted coordinate": ('<Coordinate name="spread">.*?</Coordinate>', ""),
    "an axis with no function": ("<function> <LinearFunction.*?</function>", "<function/>"),
    "inertia without mass": ("<mass> 0.1 ", "<mass> 0 "),
    "a missing inertia": ('(<Body name="upper">.*?)<inertia_xx>.*?</inertia_xx>', r"\1"),
    "a default least control": ("<KshapeActive>", r"<min_control>0.05</min_control>\g<0>"),
    "a default mass": (
        "<defaults>(.*?)<mass> 0.1 </mass>",
        r'<defaults><Body name="default"><mass>0.7</mass></Body>\1',
    ),
    "the first Thelen muscle": (
        r'Thelen2003Muscle( name="flexor".*?</)Thelen2003Muscle',
        r"Thelen2003Muscle_Deprecated\1Thelen2003Muscle_Deprecated",
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_the_habits_of_old_files_are_taken_as_opensim_takes_them(habit, edited):
    assert_all_agrees(edited(*HABITS[habit]))


def as_beta(text, version):
    """From a file of version 4. The betas' paths are relative, and leave out the sets."""

    def socket(found):
        name, target = found[1], re.sub(r"^/(\w+set/)?", "../../", found[2])
        if version >= 30508:
            tag = f"{'socket' if version >= 30510 else 'connector'}_{name}_connectee_name"
            return f"<{tag}>{target}</{tag}>"
        connector = old_osim.named("Connector_PhysicalFrame_", name, connectee_name=target)
        return f"<connectors>{connector}</connectors>"

    text = re.sub(r"<socket_(\w+)>(.*?)</socket_\1>", socket, re.sub("<!--.*?-->", "", text))
    text = re.sub(r"</connectors>\s*<connectors>", "", text)
    if version < 30509:
        text = text.replace("<appliesForce>false</appliesForce>", "<isDisabled>true</isDisabled>")
    if version < 30507:
        in_set = r"<CoordinateSet><objects>\1</objects></CoordinateSet>"
        text = re.sub(r"(?s)<coordinates>(\s*<Coordinate .*?)</coordinates>", in_set, text)
    return re.sub(r'Version="\d+"', f'Version="{version}"', text)


@pytest.mark.parametrize("version", [30505, 30507, 30508, 30510, 30516])
def test_a_beta_gives_what_the_same_model_gives_in_version_4(version, edited, tmp_path):
    opensim.Model(str(edited())).printToXML(str(tmp_path / "new.osim"))
    new = myostage.load_model(tmp_path / "new.osim")
    beta = myostage.load_model(edited(text=as_beta((tmp_path / "new.osim").read_text(), version)))
    pose = {"lift": 0.4, "spread": -0.3, "elbow": 0.5}
    np.testing.assert_array_equal(beta.marker_positions(pose), new.marker_positions(pose))
    np.testing.assert_array_equal(beta.moment_arms(pose), new.moment_arms(pose))
    for ours, theirs in zip(beta._parts.spec.meshes, new._parts.spec.meshes, strict=True):
        np.testing.assert_array_equal(ours.frame, theirs.frame)


def test_the_first_betas_joints_have_a_set_and_still_hold_their_offsets(edited):
    text = old_osim.arm(30503)
    joints = []
    for child, joint in re.findall(r'(?s)<Body name="(\w+)">.*?<Joint>(.*?)</Joint>', text)[1:]:
        ends = {"parent_body": r"\1", "child_body": child}
        ends = [old_osim.named("Connector_Body_", n, connectee_name=to) for n, to in ends.items()]
        connectors = f"<connectors>{''.join(ends)}</connectors>"
        joint = re.sub("<parent_body>(.*?)</parent_body>", connectors, joint)
        joints.append(re.sub("(</?(?:location|orientation))>", r"\1_in_child>", joint))
    text = re.sub("(?s)<Joint>.*?</Joint>", "", text)
    beta = myostage.load_model(
        edited("</Model>", old_osim.members("JointSet", *joints) + r"\g<0>", text)
    )
    pose = {"lift": 0.4, "spread": -0.3, "elbow": 0.5}
    expected = myostage.load_model(edited()).marker_positions(pose)
    np.testing.assert_array_equal(beta.marker_positions(pose), expected)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (('"30000"', '"20301"'), "version is 20301, and 20302 or later.*OpenSim.*save it again"),
        (("<OpenSimDocument.*?>(.*)</OpenSimDocument>", r"\1"), "not given.*save it again"),
        (("<isDisabled> true", "<isDisabled> false"), "'stop' is not.*<isDisabled> to true"),
        (('<MarkerSet name=""', '<MarkerSet file="set.xml"'), "MarkerSet.*another file, set.xml"),
        (('"rotation2"', '"r2"'), "no axis of a joint named 'r2'"),
        (("<parent_body> upper", "<parent_body> uper"), "'uper'. Did you mean upper"),
        (("<parent_body> upper", "<parent_body>"), "PinJoint 'lower' has no <parent_body>"),
        (("<Joint><WeldJoint.*?</Joint>", "<Joint/>"), "Body 'ring' is not joined"),
        (("WeldJoint(.*?)WeldJoint", r"EllipsoidJoint\1EllipsoidJoint"), "EllipsoidJoint 'fit'"),
        (("Schutte1993(.*?)Schutte1993", r"Delp1990\1Delp1990"), "Delp1990Muscle 'lifter' is a"),
        (("_at_optimal(.*?)_at_optimal", r"\1"), "'flexor' has <pennation_angle>.*Rename"),
        (("<CoordinateCoupler", r'<WeldConstraint name="tie"/>\g<0>'), "WeldConstraint 'tie'"),
    ],
)
def test_what_cannot_be_upgraded_is_refused_by_name(edited, edit, message):
    with pytest.raises(MyostageError, match=message):
        myostage.load_model(edited(*edit))


@pytest.mark.parametrize("padding", [0, 70_000])
def test_an_error_gives_the_old_files_own_line_and_tag(edited, padding):
    text = old_osim.arm().replace("<Model", "\n" * padding + "<Model")
    assert myostage.load_model(edited(text=text)).muscle_names
    line = text[: text.index("<CustomJoint")].count("\n") + 1
    # Past line 65,535 libxml2 gives the line on which an element's first text ends.
    lines = f"({line}|{line + bool(padding)})"
    with pytest.raises(MyostageError, match=f"line {lines}: CustomJoint.*<location_in_parent>"):
        myostage.load_model(edited("<location_in_parent> 0.02", "<location_in_parent> 0,02", text))


def test_a_constraint_that_is_switched_off_frees_its_coordinate(edited):
    model = myostage.load_model(edited(r'(tenodesis">\s*<isDisabled>) false', r"\1 true"))
    assert "wrist" in model.coordinate_names


def test_an_actuator_under_its_old_name_is_ignored_as_others_are(edited):
    model = myostage.load_model(edited("<CoordinateLimit", r'<GeneralizedForce name="help"/>\g<0>'))
    assert "CoordinateActuator 'help'" in model.info()["ignored"]


def test_a_markers_name_keeps_its_spaces(edited):
    assert "R ASIS" in myostage.load_model(edited('"upper1"', '"R ASIS"')).marker_names


@pytest.mark.parametrize(
    ("edit", "shown"),
    [
        (("<display_preference> 4", "<display_preference> 0"), "floor plain"),
        (
            ("<GeometrySet.*?</GeometrySet>", "<geometry_files> a.vtp b.vtp </geometry_files>"),
            "a b bone plain",
        ),
        (("<scale_factors> 1 2", "<scale_factors> one 2"), "floor plain"),
        (("<transform> 0.3", "<transform>"), "floor plain"),
    ],
)
def test_meshes_may_be_listed_hidden_or_faulty(edited, edit, shown):
    meshes = myostage.load_model(edited(*edit))._parts.spec.meshes
    assert sorted(m.source[:-4] for m in meshes if not m.fault) == shown.split()
