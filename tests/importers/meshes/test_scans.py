"""Files to fragments, on a simulated femur."""

import hashlib
import struct
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from fieldsex.errors import FieldsexError
from fieldsex.importers.meshes import measure
from fieldsex.importers.meshes import mesh_file as files
from scripts.simulated_bones import break_off_end, build_femur, join_meshes, save_mesh, scramble

FEMUR = VERTICES, FACES = build_femur(triangles=5000)
NARROW = np.array([0.4, 0.4, 1])


def values(fragment):
    return {taken.key: taken.value for taken in fragment.measurements}


def shape(mesh, at=(0, 0, 0)):
    return mesh.vertices + at, mesh.faces


def without(centre, radius):
    nearest = VERTICES[np.linalg.norm(VERTICES - centre, axis=1).argmin()]
    return VERTICES, FACES[(np.linalg.norm(VERTICES[FACES] - nearest, axis=2) > radius).all(axis=1)]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return measure(save_mesh(tmp_path_factory.mktemp("plain") / "scan.obj", FEMUR))


@pytest.fixture
def measured(tmp_path):
    return lambda mesh, name="scan.ply", **given: measure(save_mesh(tmp_path / name, mesh), **given)


def assert_same(fragment, plain, side="right"):
    assert (fragment.element, fragment.side) == ("femur", side)
    assert values(fragment) == pytest.approx(values(plain), rel=2e-3, abs=0.5)


def test_a_fragment_keeps_the_values_the_outlines_and_the_checksum(tmp_path):
    path = save_mesh(tmp_path / "τάφος 7.stl", FEMUR)
    bone = measure(str(path))
    assert (bone.element, bone.side, bone.condition, bone.note) == ("femur", "right", "unburnt", "")
    assert (bone.scan.file, bone.scan.checksum) == (path.name, hashlib.sha256(path.read_bytes()).hexdigest())
    assert values(bone)["femur_area_50"] == pytest.approx(np.pi * 0.028 * 0.032 * 440**2, rel=0.02)
    outlines = np.array(bone.scan.outlines)
    assert outlines.shape == (5, 64, 2)
    assert np.array_equal(outlines, outlines.round(1))
    assert np.ptp(outlines[4], axis=0) == pytest.approx([0.084 * 440, 0.066 * 440], rel=0.04)


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".STL"])
def test_position_winding_and_order_change_nothing(measured, plain, suffix):
    assert_same(measured(scramble(FEMUR, np.random.default_rng(len(suffix))), f"scan{suffix}"), plain)


def test_mirroring_swaps_the_side_and_nothing_else(measured, plain):
    assert_same(measured((VERTICES * [-1, 1, 1], FACES)), plain, "left")


@pytest.mark.parametrize(
    "mesh",
    [
        join_meshes(shape(trimesh.creation.icosphere(4, 3), (300, 0, 500)), FEMUR),
        join_meshes(FEMUR, shape(trimesh.creation.box((20, 2, 600)), (90, 0, -200))),
        join_meshes(FEMUR, shape(trimesh.creation.cylinder(6, 250, 400), (0, 6, -220))),
        join_meshes(FEMUR, (VERTICES * 0.9 * NARROW + [0, 4, -20], FACES)),
        (np.r_[VERTICES, VERTICES[:1] + np.array([0, 0, 25])], np.r_[FACES, [[0, 1, len(VERTICES)]]]),
        without((15, 0, -120), 6),
        without((0, 30, -420), 12),
    ],
    ids=[
        "speck",
        "scale bar",
        "medullary cavity",
        "inner copy",
        "flap at a tip",
        "hole in the shaft",
        "hole in an end",
    ],
)
def test_what_is_not_the_outer_surface_changes_nothing(measured, plain, mesh):
    assert_same(measured(mesh), plain)


def obj(vertex="v {} {} {}", corner="{}", faces=FACES, head=""):
    lines = [vertex.format(*point) for point in VERTICES]
    return head + "\n".join(lines + ["f " + " ".join(corner.format(i + 1) for i in face) for face in faces])


def quads():
    """The tube's two strips of triangles as quads, and its caps as they are."""
    strip = int((len(VERTICES) - 2 > FACES).all(axis=1).sum()) // 2
    return [*np.c_[FACES[strip : 2 * strip], FACES[:strip, 0]], *FACES[2 * strip :]]


def groups():
    """Each triangle with its own vertices, counted backward, in many groups and materials."""
    parts = (
        f"g part{n // 900}\nusemtl m{n // 900}\n" * (n % 900 == 0) + "v {} {} {}\n" * 3 + "f -3 -2 -1\n"
        for n in range(len(FACES))
    )
    return "".join(parts).format(*VERTICES[FACES].ravel())


OBJ_FORMS = {
    "textures": lambda: obj("v {} {} {}\nvt 0.5 0.5\nvn 0 0 1", "{0}/{0}/{0}", head="mtllib gone.mtl\nusemtl a\n"),
    "normals": lambda: obj("v {} {} {}\nvn 0 0 1", "{0}//{0}"),
    "colours": lambda: obj("v {} {} {} 0.9 0.8 0.7"),
    "quads": lambda: obj(faces=quads()),
    "groups": groups,
    "windows": lambda: "\ufeff" + obj().replace("\n", "\r\n"),
    "continued": lambda: obj("v {} {} \\\n{}"),
    "spacing": lambda: obj("  v\t{:e}  {:e} {:e} # Gräberfeld", head="# v 1 2 3\n\n"),
}


@pytest.mark.parametrize("form", OBJ_FORMS)
def test_obj_as_programs_write_it(tmp_path, plain, form):
    (tmp_path / "scan.obj").write_bytes(OBJ_FORMS[form]().encode())
    assert_same(measure(tmp_path / "scan.obj"), plain)


@pytest.mark.parametrize(("name", "options"), [("a.ply", {"encoding": "ascii"}), ("a.stl", {"file_type": "stl_ascii"})])
def test_text_ply_and_stl(tmp_path, plain, name, options):
    trimesh.Trimesh(*FEMUR, vertex_colors=[200, 180, 150, 255]).export(tmp_path / name, **options)
    assert_same(measure(tmp_path / name), plain)


def ply(form, faces):
    """With colours and texture coordinates, as MeshLab writes them."""
    header = (
        f"ply\nformat {form} 1.0\nelement vertex {len(VERTICES)}\nproperty uchar red\n"
        + "".join(f"property double {axis}\n" for axis in "xyz")
        + f"element face {len(faces)}\nproperty list uchar float texcoord\nproperty list uint8 int32 vertex_indices\n"
        + "element edge 0\nproperty int vertex1\nend_header\n"
    )
    records = [("B3d", (200, *point)) for point in VERTICES]
    records += [(f"B{2 * len(f)}fB{len(f)}i", (2 * len(f), *[0.5] * 2 * len(f), len(f), *f)) for f in faces]
    if form == "ascii":
        return (header + "\n".join(" ".join(map(str, row)) for _, row in records)).replace("\n", "\r\n").encode()
    return header.encode() + b"".join(struct.pack("<>"["big" in form] + kinds, *row) for kinds, row in records)


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_as_programs_write_it(tmp_path, plain, form):
    (tmp_path / "scan.ply").write_bytes(content := ply(form, FACES))
    assert_same(measure(tmp_path / "scan.ply"), plain)
    (tmp_path / "scan.ply").write_bytes(content[:-100])
    with pytest.raises(FieldsexError, match="cut short"):
        measure(tmp_path / "scan.ply")


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian"])
@pytest.mark.parametrize("faces", [quads(), quads()[::-1]], ids=["quads first", "quads last"])
def test_a_ply_that_mixes_triangles_and_quads_is_refused_as_such(tmp_path, form, faces):
    (tmp_path / "scan.ply").write_bytes(ply(form, faces))
    with pytest.raises(FieldsexError, match="mixes triangles with quads"):
        measure(tmp_path / "scan.ply")


def test_an_stl_cut_short_is_refused_as_such(tmp_path):
    path = save_mesh(tmp_path / "scan.stl", FEMUR)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(FieldsexError, match="cut short"):
        measure(path)


def test_nothing_that_a_mesh_refers_to_is_opened(tmp_path):
    (tmp_path / "a.obj").write_text(OBJ_FORMS["textures"]())
    ply = save_mesh(tmp_path / "a.ply", FEMUR)
    ply.write_bytes(
        ply.read_bytes().replace(b"element vertex", b"comment TextureFile gone.png\ncomment Gr\xe4ber\nelement vertex")
    )
    for name in ("gone.mtl", "gone.png"):
        (tmp_path / name).write_text("newmtl a\n")
    watch = (
        "import sys, fieldsex.importers.meshes as g; assert 'scipy' not in sys.modules;"
        "sys.addaudithook(lambda event, what: event == 'open' and 'gone' in str(what[0]) and print(what));"
        "print(g.measure('a.obj').side, g.measure('a.ply').side)"
    )
    done = subprocess.run([sys.executable, "-c", watch], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.stdout.strip() == "right right", done.stderr


def with_foramen():
    """A narrow channel that runs along the midshaft, from the surface most of the way through."""
    ring = np.flatnonzero(np.abs(VERTICES[:, 2] + 220) < 15)
    vertices, mouth = VERTICES.copy(), ring[np.abs(VERTICES[ring, 0]) < 2]
    vertices[mouth[VERTICES[mouth, 1] > 10], 1] -= 18
    return vertices, FACES


REFUSED = {
    "foramen": (with_foramen(), "at midshaft, so that its outline is open or runs into the bone"),
    "site grid": ((VERTICES / 1000 + [5e5, 4e6, 90], FACES), "far from the origin"),
    "needle": ((VERTICES * np.where(VERTICES[:, 2:] < -400, [0, 0, 1], 1), FACES), "another bone"),
    "open tip": (without((-37, 3, 0), 8), "proximal tip of this femur is broken off, or the mesh is open"),
    "metres": ((VERTICES / 1000, FACES), "in metres"),
    "centimetres": ((VERTICES / 10, FACES), "in centimetres"),
    "inches": ((VERTICES / 25.4, FACES), "in inches"),
    "unscaled": ((VERTICES / 200, FACES), "Scale the mesh"),
    "ball": (shape(trimesh.creation.icosphere(3, 20)), "another bone"),
    "cylinder": (shape(trimesh.creation.cylinder(14, 430)), "another bone"),
    "capsule": (shape(trimesh.creation.capsule(220, 7)), "another bone"),
    "two bones": (join_meshes(FEMUR, (VERTICES * [-1, 1, 1] + [150, 0, 0], FACES)), "2 bones"),
    "hole": (without((15, 8, -220), 6), "hole or a fault at the section at midshaft"),
    "snapped": ((VERTICES, FACES[np.abs(VERTICES[FACES][:, 0, 2] + 220) > 15]), "in 2 pieces"),
}


@pytest.mark.parametrize("element", ["", "femur"])
@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_the_file_and_the_cause(measured, case, element):
    mesh, cause = REFUSED[case]
    with pytest.raises(FieldsexError, match=f"scan.ply: .*{cause}"):
        measured(mesh, element=element)


@pytest.mark.parametrize("kind", ["open", "flat", "jagged"])
@pytest.mark.parametrize("share", [0.1, 0.15, 0.4])
def test_a_broken_bone_is_refused_even_when_named(measured, kind, share):
    for seed in range(3):
        vertices, faces = break_off_end((VERTICES / 440, FACES), np.random.default_rng(seed), share, kind)
        with pytest.raises(FieldsexError, match="broken"):
            measured((vertices * 440, faces), element="femur")


def test_the_name_never_decides_but_a_disagreement_is_told(measured):
    bone = measured(FEMUR, "12_tibia_L.ply")
    assert (bone.element, bone.side) == ("femur", "right")
    assert "name says tibia" in bone.note and "name says left" in bone.note


def test_the_user_overrides_the_shape_and_is_told(measured):
    bone = measured(FEMUR, element="Humerus", side="L")
    assert (bone.element, bone.side, bone.measurements[0].key) == ("humerus", "left", "humerus_max_distance")
    assert "shape says femur" in bone.note and "shape says right" in bone.note


def test_an_unclear_side_is_left_blank(measured):
    upper = VERTICES[:, 2:] > -220  # turned until the head looks straight backward
    turned = (VERTICES[:, 0] + 1j * VERTICES[:, 1]) * np.exp(1.7j * np.clip(VERTICES[:, 2] / 100 + 2, 0, 1))
    bone = measured((np.where(upper, np.c_[turned.real, turned.imag, VERTICES[:, 2]], VERTICES), FACES))
    assert (bone.element, bone.side) == ("femur", "")
    assert "--side" in bone.note


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obj", b"", "no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\n", "no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3", "damaged"),
        ("a.obj", b"v 0 0 0\nf 1 2 3", "damaged"),
        ("a.obj", b"v 0 0 0\nf 1 1 1", "no area"),
        ("a.ply", b"%PDF-1.4", "damaged"),
        ("a.ply", b"ply\nformat ascii 1.0\nelement face 9000000\n", "limit is 3,000,000"),
        ("a.txt", b"", "not an OBJ"),
    ],
)
def test_bad_files(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FieldsexError, match=cause):
        measure(tmp_path / name)


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".stl"])
@pytest.mark.parametrize(("limit", "value"), [("MAX_MEGABYTES", 0.01), ("MAX_TRIANGLES", 1000)])
def test_the_limits_refuse_before_parsing(measured, monkeypatch, suffix, limit, value):
    monkeypatch.setattr(files, limit, value)
    monkeypatch.setattr(files, "PARSERS", None)
    with pytest.raises(FieldsexError, match="the limit is"):
        measured(FEMUR, f"a{suffix}")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return {p: p.read_bytes() for p in (save_mesh(folder / f"a.{s}", FEMUR) for s in ("obj", "ply", "stl"))}


def assert_result_or_refusal(path):
    with suppress(FieldsexError):
        assert np.isfinite(list(values(measure(path)).values())).all()


@given(which=st.integers(0, 2), start=st.floats(0, 1), lost=st.sampled_from([None, 0, 10**6]), junk=st.binary())
def test_any_bytes_give_a_result_or_our_own_error(samples, which, start, lost, junk):
    path, content = list(samples.items())[which]
    place = int(start**2 * len(content))
    path.write_bytes(content[:place] + junk + content[place + (len(junk) if lost is None else lost) :])
    assert_result_or_refusal(path)


@given(seed=st.integers(0, 10**6), count=st.integers(1, 40), grid=st.sampled_from([2, 5, 1000]))
def test_any_triangles_give_a_result_or_our_own_error(samples, seed, count, grid):
    random = np.random.default_rng(seed)
    mesh = random.integers(0, grid, (count, 3)) * [1.0, 1, 9], random.integers(0, count, (3 * count, 3))
    assert_result_or_refusal(save_mesh(next(iter(samples)), mesh))


def test_the_command_measures_a_folder_and_goes_on_past_a_bad_file(run, tmp_path, plain):
    folder = tmp_path / "scans"
    (folder / "day 2").mkdir(parents=True)
    for name in ("10.obj", "2.obj", "day 2/3 left.ply"):
        save_mesh(folder / name, FEMUR)
    for name in ("5.stl", "._2.obj", "2.mtl"):
        (folder / name).write_text("no mesh")
    done = run("measure", folder, "--json")
    assert done.status == 2
    assert [row["file"] for row in done.json] == [str(folder / n) for n in ("2.obj", "10.obj", "day 2/3 left.ply")]
    expected = {key.removeprefix("femur_"): value for key, value in values(plain).items()}
    assert done.json[0] == {"file": str(folder / "2.obj"), "element": "femur", "side": "right", "values": expected}
    assert len(done.err.splitlines()) == 2
    assert "5.stl" in done.err and "name says left" in done.err


def test_the_command_prints_a_table(run, tmp_path, plain):
    done = run("measure", save_mesh(tmp_path / "a.obj", FEMUR))
    assert (done.status, done.err) == (0, "")
    assert "right femur" in done.out and f"{values(plain)['femur_area_50']:.1f}" in done.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--element", "radius"], "one of femur"), (["--side", "up"], "left or right"), ([], "holds no mesh")],
)
def test_the_command_refuses_bad_arguments(run, tmp_path, arguments, cause):
    done = run("measure", tmp_path, *arguments)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
