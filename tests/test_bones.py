import mujoco
import numpy as np
import opensim
import pytest
import trimesh
from scipy.spatial import KDTree

import myostage
from myostage.kernels import layout
from myostage.model import builtin
from myostage.model.bones import bone_mesh
from myostage.model.mjcf import Z_UP_TO_Y_UP
from myostage.model.model import parts_of

from helpers import mjcf, osim
from helpers.osim import v

WEDGE = trimesh.Trimesh(
    [(0, 0, 0), (0.125, 0, 0), (0, 0.25, 0), (0, 0, 0.5)],
    [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)],
)


def in_world(model, bones, pose=None):
    parts = parts_of(model)
    points = np.zeros(len(bones.links), layout.MARKER)
    link, position = points.dtype.names
    points[link], points[position] = bones.links, bones.vertices
    return parts.skeleton_solver().locate(parts.values(pose)[None], points).reshape(-1, 3)


def gaps(points, others):
    return KDTree(others).query(points)[0]


def mujoco_vertices(theirs, world, pose, geoms):
    data = mujoco.MjData(theirs)
    data.qpos = mjcf.qpos_for(theirs, world, pose)
    mujoco.mj_kinematics(theirs, data)
    for g in geoms:
        mesh = theirs.mesh(theirs.geom_dataid[g])
        own = theirs.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        yield (own @ data.geom_xmat[g].reshape(3, 3).T + data.geom_xpos[g]) @ world.T


def assert_solid_and_outwards(bones):
    for link in np.unique(bones.links):
        own = bones.triangles[bones.links[bones.triangles[:, 0]] == link]
        mesh = trimesh.Trimesh(bones.vertices, own, process=False)
        assert mesh.is_volume
        agreement = np.einsum("tck,tk->t", bones.normals[own], mesh.face_normals)
        assert (agreement > 0).all()


def test_the_built_in_bones_lie_where_mujoco_draws_them(body):
    bones, theirs = bone_mesh(body), builtin.mended_mujoco_model()
    assert bones.notice is None
    assert len(bones.triangles) < 150_000
    arrays = (bones.vertices, bones.normals, bones.links, bones.triangles)
    assert [each.dtype.name for each in arrays] == ["float32", "float32", "uint16", "uint32"]
    assert np.allclose(np.linalg.norm(bones.normals, axis=1), 1, atol=1e-6)
    pose = mjcf.random_pose(body, np.random.default_rng(0))
    ours = in_world(body, bones, pose)
    geoms = np.flatnonzero(theirs.geom_type == mujoco.mjtGeom.mjGEOM_MESH)
    meshes = list(mujoco_vertices(theirs, builtin.WORLD, pose, geoms))
    assert gaps(ours, np.concatenate(meshes)).max() < 0.004
    ours, lost = KDTree(ours), []
    for g, mesh in zip(geoms, meshes, strict=True):
        if np.median(ours.query(mesh)[0]) > 0.002:
            lost.append(theirs.mesh(theirs.geom_dataid[g]).name)
    # Most of the rib cage's vertices are in its emblem.
    assert lost == ["torso_geom_13_ribcage_s"]


def test_of_mjcf_only_what_is_shown_on_the_body_is_drawn(tmp_path):
    WEDGE.export(tmp_path / "wedge.stl")
    show = 'type="mesh" mesh="left" contype="0" conaffinity="0"'
    (tmp_path / "model.xml").write_text(f"""<mujoco>
      <asset><mesh name="left" file="wedge.stl" scale="1 -2 1"/></asset>
      <worldbody>
        <geom {show}/>
        <body name="table" pos="3 0 0"><geom {show}/></body>
        <body name="arm" pos="0 0 1"><joint name="swing" axis="1 2 3" pos="0.1 0 0"/>
          <geom name="bone" {show} pos="0.1 0.2 0.3" euler="10 20 30"/>
          <geom {show} group="3"/><geom {show} rgba="1 1 1 0"/>
          <geom type="mesh" mesh="left"/><geom size="0.1"/>
        </body>
      </worldbody></mujoco>""")
    model = myostage.load_model(tmp_path / "model.xml")
    theirs = mujoco.MjModel.from_xml_path(str(tmp_path / "model.xml"))
    bones, pose = bone_mesh(model), {"swing": 0.7}
    (expected,) = mujoco_vertices(theirs, Z_UP_TO_Y_UP, pose, [theirs.geom("bone").id])
    assert (len(bones.triangles), bones.notice) == (4, None)
    assert gaps(expected, in_world(model, bones, pose)).max() < 1e-6
    assert_solid_and_outwards(bones)


@pytest.fixture
def dressed(tmp_path):
    """The leg, with a wedge on the ground, on the thigh, and mirrored on a frame of the shank."""
    (tmp_path / "Geometry").mkdir()
    (tmp_path / "subject").mkdir()
    model = osim.leg()
    thigh, shank = (model.updBodySet().get(name) for name in ("thigh", "shank"))
    offset = opensim.PhysicalOffsetFrame("offset", shank, opensim.Transform(v(0.1, 0.2, 0.3)))
    offset.set_orientation(v(0.3, -0.5, 0.9))
    shank.addComponent(offset)
    wearers = {
        "floor.stl": (model.updGround(), (1, 1, 1)),
        "femur.obj": (thigh, (1, 2, 3)),
        "tibia.stl": (offset, (1, 1, -0.5)),
    }
    for name, (frame, scale) in wearers.items():
        WEDGE.export(tmp_path / "Geometry" / name)
        mesh = opensim.Mesh(name)
        mesh.set_scale_factors(v(*scale))
        frame.attachGeometry(mesh)
    frames = {frame.getAbsolutePathString(): scale for frame, scale in wearers.values()}
    return osim.save(model, tmp_path / "subject" / "model.osim"), frames


def test_osim_meshes_lie_where_opensim_puts_their_frames(dressed):
    path, frames = dressed
    pair = osim.Pair(path)
    pose = pair.random_pose(np.random.default_rng(1))
    pair.set(pose)
    expected = [
        opensim.Frame.safeDownCast(pair.theirs.getComponent(frame))
        .findStationLocationInGround(pair.state, v(*vertex * scale))
        .to_numpy()
        for frame, scale in frames.items()
        for vertex in WEDGE.vertices
    ]
    bones = bone_mesh(pair.ours)
    assert (len(bones.vertices), bones.notice) == (12, None)
    assert gaps(expected, in_world(pair.ours, bones, pose)).max() < 1e-6
    assert_solid_and_outwards(bones)


def test_missing_and_unreadable_meshes_become_simple_bones_with_one_notice(dressed, tmp_path):
    model = myostage.load_model(dressed[0])
    whole = bone_mesh(model)
    folder = (tmp_path / "Geometry").rename(tmp_path / "meshes")
    assert np.array_equal(bone_mesh(model, folder).vertices, whole.vertices)
    (folder / "femur.obj").unlink()
    (folder / "tibia.stl").write_bytes((folder / "tibia.stl").read_bytes()[:150])
    bones = bone_mesh(model, folder)
    assert "Not found: femur.obj" in bones.notice
    assert "Could not be read: tibia.stl (" in bones.notice
    assert set(bones.links) == set(whole.links)
    assert_solid_and_outwards(bones)
    with pytest.raises(myostage.MyostageError, match="no such folder"):
        bone_mesh(model, tmp_path / "Geometry")


def test_a_faulty_mesh_entry_does_not_stop_the_model_from_loading(dressed):
    path = dressed[0]
    path.write_text(path.read_text().replace("<scale_factors>1 2 3", "<scale_factors>1 2"))
    assert "has 2 numbers for <scale_factors>" in bone_mesh(myostage.load_model(path)).notice


def test_a_model_without_meshes_gets_bones_from_joint_to_joint(leg):
    bones, seats = bone_mesh(leg), parts_of(leg).skeleton.seats
    assert "no bone meshes" in bones.notice
    assert set(bones.links) == {link for name, (link, _) in seats.items() if name != "ground"}
    assert_solid_and_outwards(bones)
    shank = in_world(leg, bones, {"knee": -np.pi / 2})[bones.links == seats["shank"][0]]
    knee, ankle = np.array([0, -0.5, 0.08]), np.array([-0.42, -0.5, 0.08])
    assert np.allclose([shank.max(axis=0), shank.min(axis=0)], [knee, ankle], atol=0.023)


@pytest.mark.parametrize("trial", ["walk", "treadmill", "elbow"])
def test_the_published_models_find_all_their_meshes(data, trial):
    bones = bone_mesh(myostage.load_model(data / "trials" / trial / "model.osim"))
    assert bones.notice is None
    assert 10_000 < len(bones.triangles) < 150_000
