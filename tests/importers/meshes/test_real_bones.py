import csv

import numpy as np
import pytest

from fieldsex.errors import FieldsexError
from fieldsex.importers.meshes import measure
from fieldsex.importers.meshes.mesh_file import read_mesh
from fieldsex.methods.cards import SHIPPED_MODELS
from scripts.models.build_shapes import build
from scripts.simulated_bones import break_off_end, save_mesh, scramble
from scripts.validation.scan_changes import change_everything, judge_recognition, reshape, stand_upright

OTHER_SIDE = {"left": "right", "right": "left"}
# csg-toolkit's x axis for this femur is 71 degrees from the condyles: it has the lower shaft deeper than broad.
WRONG_AXIS = "atlas_femur_l.stl"


@pytest.fixture(scope="module")
def bones(reference_data):
    with (reference_data / "expected" / "meshes.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["max_distance"]]
    surfaces = [read_mesh(reference_data / "meshes" / row["file"])[0] for row in rows]
    assert len(rows) == 16
    return [(row, (surface.vertices, surface.corners.T)) for row, surface in zip(rows, surfaces, strict=True)]


def values(fragment):
    return {taken.key.removeprefix(f"{fragment.element}_"): taken.value for taken in fragment.measurements}


@pytest.mark.parametrize("number", range(16))
def test_a_real_bone_as_it_is_then_turned_then_mirrored(bones, reference_data, tmp_path, number):
    (row, (vertices, faces)), random = bones[number], np.random.default_rng(number)
    plain = measure(reference_data / "meshes" / row["file"])
    assert (plain.element, plain.side, plain.note) == (row["element"], row["side"], "")
    found = values(plain)
    for key in found.keys() & {key for key in row if row[key]}:
        if not key.startswith(("ix", "iy", "theta")):
            assert found[key] == pytest.approx(float(row[key]), rel=1e-5), key
        elif row["element"] != "ulna" and row["file"] != WRONG_AXIS:
            sign = -1 if row["side"] == "left" else 1
            if key.startswith("theta"):
                assert sign * found[key] == pytest.approx(float(row[key]), abs=1), key
            elif not key.startswith("ixy"):
                assert found[key] == pytest.approx(float(row[key]), rel=0.005), key
    assert row["element"] != "femur" or found["iy_80"] > found["ix_80"]

    for mirror, side in ((1, row["side"]), (-1, OTHER_SIDE[row["side"]])):
        moved = measure(save_mesh(tmp_path / "bone.ply", scramble((vertices * [mirror, 1, 1], faces), random)))
        assert (moved.element, moved.side) == (row["element"], side)
        assert values(moved) == pytest.approx(found, rel=2e-3, abs=1)


@pytest.mark.parametrize("element", ["", "ulna"])
@pytest.mark.parametrize("name", ["atlas_patella_r.stl", "z013_talus_l.ply"])
def test_other_bones_are_refused(reference_data, name, element):
    with pytest.raises(FieldsexError, match="another bone"):
        measure(reference_data / "meshes" / name, element)


@pytest.mark.parametrize("number", range(16))
def test_a_real_bone_deformed_is_known_and_broken_is_refused(bones, number):
    (row, mesh), random = bones[number], np.random.default_rng(number)
    mesh, truth = stand_upright(mesh), (row["element"], row["side"], random)
    assert judge_recognition(change_everything(mesh, random), *truth) == "right"
    assert judge_recognition(reshape(mesh, random), *truth) == "right"
    for kind in ("open", "flat", "jagged"):
        assert judge_recognition(break_off_end(mesh, random, 0.1, kind), *truth) == "refused"


def test_the_shipped_proportions_are_those_that_training_gives(reference_data, tmp_path):
    build(tmp_path)
    assert (tmp_path / "bone_shapes.json").read_text() == (SHIPPED_MODELS / "bone_shapes.json").read_text()
