"""VTK itself wrote the files in data/vtp: one box, as a quadrilateral, triangles and a strip."""

from pathlib import Path

import numpy as np
import opensim
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from myostage.model.meshes import tidy
from myostage.model.meshes.files import find_mesh, read_mesh
from myostage.model.meshes.vtp import read_vtp
from myostage.model.spec import Surface

BOXES = sorted((Path(__file__).parent / "data" / "vtp").glob("*.vtp"))
TEXT = BOXES[-1].read_text()


def assert_is_the_box(surface):
    mesh = trimesh.Trimesh(surface.vertices, surface.triangles)
    assert mesh.is_volume
    assert mesh.bounds.tolist() == [[0, 0, 0], [0.125, 0.25, 0.5]]
    assert mesh.volume == pytest.approx(0.125 * 0.25 * 0.5)


@pytest.mark.parametrize("path", BOXES, ids=lambda path: path.stem)
def test_every_encoding_of_vtp_gives_the_same_box(path):
    assert_is_the_box(read_mesh(path))


def test_pieces_are_joined():
    piece = TEXT[TEXT.index("<Piece") : TEXT.index("</PolyData>")]
    surface = read_vtp(TEXT.replace(piece, 2 * piece).encode())
    assert np.array_equal(surface.triangles[12:], surface.triangles[:12] + 8)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("kind", ["vtp", "stl", "obj"])
def test_text_saved_on_windows_gives_the_same_box(tmp_path, kind, encoding):
    box = read_mesh(BOXES[0])
    box = trimesh.Trimesh(box.vertices, box.triangles)
    text = {
        "vtp": TEXT + "<!-- fémur -->",
        "stl": box.export(file_type="stl_ascii").replace("solid", "solid fémur"),
        "obj": "# fémur\nmtllib absent.mtl\n" + box.export(file_type="obj"),
    }[kind]
    path = tmp_path / f"box.{kind.upper()}"
    path.write_text(text, encoding, newline="\r\n")
    assert_is_the_box(read_mesh(path))


def test_an_obj_with_textures_and_several_objects_gives_its_faces(tmp_path):
    path = tmp_path / "textured.obj"
    path.write_text(
        "mtllib bone.mtl\no square\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv\t0 1 0 # last\nvt 0 0\nvn 0 0 1\n"
        "usemtl a\nf 1/1/1 2/1/1 \\\n3/1/1 4/1/1\no fin\nv 0 0 4\nusemtl b\nf 1//1 2//1 5//1\n"
    )
    assert tidy.area(read_mesh(path)) == pytest.approx(1 + 2)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.vtp", "", "empty"),
        ("a.vtp", "<html/>", "no VTK PolyData"),
        ("a.vtp", TEXT.replace('NumberOfPoints="8"', 'NumberOfPoints="9"'), "promises 9 points"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "not a sound OBJ"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3\n", "not finite"),
        ("a.stl", "some notes", "no triangles"),
        ("a.ply", "ply", "not VTP, STL or OBJ"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_mesh_is_refused_with_the_reason(tmp_path, name, content, reason):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=reason):
        read_mesh(tmp_path / name)


@given(st.sampled_from(BOXES), st.floats(0, 0.999), st.binary(max_size=3))
def test_a_damaged_vtp_is_refused_or_gives_a_usable_mesh(path, where, noise):
    content = path.read_bytes()
    at = int(where * (len(content) - 20))
    with pytest.raises(ValueError, match=r"^it"):
        read_vtp(content[:at])
    try:
        surface = read_vtp(content[:at] + noise + content[at + 1 :])
    except ValueError:
        return
    assert np.isin(surface.triangles, np.arange(len(surface.vertices))).all()


def test_published_meshes_are_read_as_opensim_reads_them(data):
    for path in sorted((data / "Geometry").glob("*.vtp"))[::12]:
        theirs, ours = opensim.PolygonalMesh(), read_mesh(path)
        theirs.loadFile(str(path))
        points = [theirs.getVertexPosition(k).to_numpy() for k in range(theirs.getNumVertices())]
        assert np.allclose(ours.vertices, points, atol=1e-7)
        faces = range(theirs.getNumFaces())
        assert len(ours.triangles) == sum(theirs.getNumVerticesForFace(f) - 2 for f in faces)


def test_a_name_finds_its_file_inside_the_folder_and_never_outside(tmp_path):
    folder = tmp_path.resolve() / "Geometry"
    (folder / "arm").mkdir(parents=True)
    for path in (folder / "Femur.vtp", folder / "arm" / "ulna.stl", tmp_path / "private.vtp"):
        path.touch()
    for name in ("femur.VTP", r"C:\Models\Geometry\Femur.vtp", "../Geometry/Femur.obj"):
        assert find_mesh(name, [folder]).samefile(folder / "Femur.vtp")
    assert find_mesh(r"arm\ulna.stl", [folder]) == folder / "arm" / "ulna.stl"
    outside = ["../private.vtp", r"arm\..\..\private.vtp", str(tmp_path / "private.vtp")]
    assert [find_mesh(name, [folder]) for name in (*outside, "..", "x" * 5000)] == [None] * 5


def test_a_link_out_of_the_folder_is_not_followed(tmp_path):
    folder = tmp_path.resolve() / "Geometry"
    folder.mkdir()
    try:
        (folder / "femur.vtp").symlink_to(BOXES[0])
    except OSError:
        pytest.skip("this user cannot make links")
    assert find_mesh("femur.vtp", [folder]) is None


@given(st.integers(0, 2**32 - 1))
def test_triangles_wound_at_random_are_turned_outwards(seed):
    random = np.random.default_rng(seed)
    ball = trimesh.creation.icosphere(1).apply_translation(random.normal(0, 9, 3))
    mesh = trimesh.creation.torus(2, 0.5, 8, 6) + ball
    flipped = random.random((len(mesh.faces), 1)) < random.random()
    spoiled = Surface(np.array(mesh.vertices), np.where(flipped, mesh.faces[:, ::-1], mesh.faces))
    assert np.array_equal(tidy.outwards(spoiled).triangles, mesh.faces)
