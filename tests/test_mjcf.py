"""MJCF models, the built-in body among them, against MuJoCo."""

import mujoco
import numpy as np
import pytest

import myostage
from myostage import MyostageError
from myostage.model import builtin
from myostage.model.mjcf import Z_UP_TO_Y_UP
from myostage.model.model import parts_of
from myostage.model.spec import Station

from helpers.mjcf import Moving, qpos_for, random_pose

SMALL = """
<mujoco><compiler angle="radian"/><default><geom size=".03" contype="0" conaffinity="0"/>
<muscle force="500" lmin=".4" lmax="1.8" vmax="3"/></default>
<worldbody><body name="trunk" pos="0 .1 1" euler=".2 0 .4"><freejoint name="root"/>
  <geom type="box" size=".1 .15 .2"/><site name="tip" pos=".1 0 .2"/>
  <site name="a" pos=".03 .2 .2"/><site name="out" pos=".2 .2 0"/>
  <geom name="ball" pos="0 .2 0" size=".06"/>
  <body name="upper" pos="0 .2 0" euler="0 .3 0"><joint name="shoulder" type="ball" pos="0 0 .01"/>
    <geom type="capsule" fromto="0 0 0 0 0 -.3"/><site name="b" pos=".02 0 -.15"/>
    <geom name="drum" type="cylinder" size=".04 .1" pos="0 0 -.3" euler="1.4 .1 0"/>
    <site name="back" pos="-.1 0 -.3"/><site name="hub" pos="0 0 -.3"/>
    <body name="lower" pos="0 0 -.3">
      <joint name="elbow" axis="0 1 .1" pos=".01 0 0" ref=".3" range="-1.5 1.5"/>
      <joint name="glide" type="slide" axis="1 0 1"/><joint name="stuck" axis="1 0 0"/>
      <geom type="capsule" fromto="0 0 0 0 0 -.25"/><site name="c" pos=".02 .03 -.15"/>
      <site name="hand" pos="0 0 -.25"/>
</body></body></body></worldbody>
<equality><joint joint1="glide" joint2="elbow" polycoef=".01 .02 -.01 .005 .001"/>
<joint joint1="stuck" polycoef=".2 0 0 0 0"/></equality>
<tendon>TENDONS</tendon><actuator>MUSCLES</actuator></mujoco>
"""
WRAPS = [
    ("a", 'geom="ball"', "b"),
    ("a", 'geom="ball" sidesite="out"', "b"),
    ("b", 'geom="drum"', "c"),
    ("b", 'geom="drum" sidesite="back"', "c"),
    ("b", 'geom="drum" sidesite="hub"', "c"),
]
SMALL = SMALL.replace(
    "TENDONS",
    "".join(
        f'<spatial name="t{k}"><site site="{a}"/><geom {geom}/><site site="{b}"/></spatial>'
        for k, (a, geom, b) in enumerate(WRAPS)
    ),
).replace(
    "MUSCLES",
    "".join(f'<muscle name="m{k}" tendon="t{k}" lengthrange=".1 .7"/>' for k in range(len(WRAPS))),
)


def load(text, folder):
    (folder / "small.xml").write_text(text)
    return myostage.load_model(folder / "small.xml")


@pytest.fixture(scope="module", params=["small", "built-in"])
def models(request, tmp_path_factory, body):
    if request.param == "built-in":
        return body, builtin.mended_mujoco_model(), builtin.WORLD
    ours = load(SMALL, tmp_path_factory.mktemp("mjcf"))
    return ours, mujoco.MjModel.from_xml_string(SMALL), Z_UP_TO_Y_UP


def test_poses_and_lengths_are_mujocos(models):
    ours, theirs, world = models
    parts, data, random = parts_of(ours), mujoco.MjData(theirs), np.random.default_rng(0)
    corners = np.vstack([np.zeros(3), np.eye(3)])
    stations = parts.skeleton.stations(
        [Station(b.name, c) for b in parts.spec.bodies for c in corners]
    )
    for _ in range(100):
        pose = random_pose(ours, random)
        data.qpos = qpos_for(theirs, world, pose)
        mujoco.mj_fwdPosition(theirs, data)
        np.testing.assert_allclose(ours.muscle_lengths(pose), data.actuator_length, atol=1e-11)
        expected = data.xpos[1:, None] + corners @ data.xmat[1:].reshape(-1, 3, 3).swapaxes(1, 2)
        found = parts.solver().locate(parts.values(pose)[None], stations)[0]
        np.testing.assert_allclose(found, expected.reshape(-1, 3) @ world.T, atol=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_moments_arms_speeds_and_forces_are_mujocos(models, seed):
    """The tolerances are those of the finite differences that give MuJoCo the same motion."""
    moving = Moving(*models, np.random.default_rng(seed))
    muscles, count = moving.solver.paths.muscles, len(models[0].coordinate_names)
    np.testing.assert_allclose(moving.out.moments[0], moving.their_moments(), atol=2e-5)
    np.testing.assert_allclose(moving.solver.paths.arms[:, :count], moving.their_arms(), atol=1e-6)
    np.testing.assert_allclose(muscles["speed"], moving.data.actuator_velocity, atol=1e-6)
    strongest = parts_of(models[0]).muscles.muscles["max_force"]
    assert (np.abs(muscles["capacity"] - moving.their_capacities()) < 1e-3 * strongest).all()


def test_unused_sites_are_markers_and_the_rest_is_listed(tmp_path):
    text = SMALL.replace("</actuator>", '<motor name="assist" joint="elbow"/></actuator>')
    model = load(text.replace('name="elbow"', 'name="elbow" damping="1"'), tmp_path)
    assert model.marker_names == ["tip", "hand"]
    assert model.info()["ignored"] == ["actuator 'assist'", "joint damping (1)"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "<equality>",
            '<equality><connect name="tie" body1="lower" anchor="0 0 0"/>',
            "'tie'.*loop",
        ),
        ('name="elbow"', 'name="elbow" stiffness="3"', "stiffness of elbow"),
        ('tendon="t0"', 'joint="elbow"', "muscle 'm0' is not supported"),
        ('<spatial name="t0">', '<spatial name="t0"><pulley divisor="2"/>', "'m0' uses a pulley"),
        ("<freejoint", "<freejoin", "MuJoCo cannot load"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(old, new, message, tmp_path):
    with pytest.raises(MyostageError, match=message):
        load(SMALL.replace(old, new), tmp_path)
