"""Deform and break real scans, and count how often each bone is then named, sided and refused rightly."""

import csv
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import trimesh

from fieldsex.errors import FieldsexError
from fieldsex.importers.meshes.mesh_file import read_mesh
from fieldsex.importers.meshes.recognition import recognise
from fieldsex.importers.meshes.surface import Surface
from scripts.models.sources import find_data_folder
from scripts.simulated_bones import break_off_end
from scripts.validation.markdown import format_table

DRAWS = 10  # how many times each bone is changed in each way
OUTCOMES = {"right": "Named rightly", "unsided": "Unsided", "refused": "Refused", "wrong": "Wrong bone, end or side"}


def stand_upright(mesh):
    """Move a mesh so that its proximal end is at z = 0, its distal end at -1, and anterior is toward y."""
    surface = Surface.weld(*mesh)
    bone = recognise(surface)
    up = bone.silhouette.axes[2]
    vertices = (surface.vertices - bone.shaft.sections[2].centre) @ np.array(
        [bone.x_axis, np.cross(up, bone.x_axis), up]
    ).T
    return (vertices - [0, 0, vertices[:, 2].max()]) / np.ptp(vertices[:, 2]), surface.corners.T


def _change_across(mesh, change):
    """Change each x + iy as a function of itself and of the level along the bone."""
    vertices, faces = mesh
    across = change(vertices[:, 0] + 1j * vertices[:, 1], -vertices[:, 2])
    return np.c_[across.real, across.imag, vertices[:, 2]], faces


def thicken(mesh, rng):
    """Scale breadth and depth, each by 0.87 to 1.15."""
    return mesh[0] * [*rng.uniform(0.87, 1.15, 2), 1], mesh[1]


def add_bow(mesh, rng):
    """Bow the shaft by up to 1.5% of the length, in any direction."""
    bow = rng.uniform(0, 0.015) * np.exp(2j * np.pi * rng.random())
    return _change_across(mesh, lambda across, level: across + 4 * bow * level * (1 - level))


def add_twist(mesh, rng):
    """Twist the shaft by up to 25 degrees either way."""
    twist = np.radians(rng.uniform(-25, 25))
    return _change_across(mesh, lambda across, level: across * np.exp(1j * twist * np.clip(1.4 * level - 0.2, 0, 1)))


def tilt_ends(mesh, rng):
    """Tilt each end by up to 8 degrees, in any direction."""
    x, y, z = mesh[0].T
    slopes = np.tan(np.radians(rng.uniform(0, 8, 2))) * np.exp(2j * np.pi * rng.random(2))
    return np.c_[x, y, z + ((x + 1j * y) * np.interp(z, (-0.8, -0.2), slopes)).real], mesh[1]


def add_noise(mesh, rng):
    """Add noise with an SD of 0.05% of the length: 0.2 mm on a femur."""
    return mesh[0] + rng.normal(0, 0.0005, mesh[0].shape), mesh[1]


def decimate(mesh, rng):
    """The vertices in each cell of 0.6 to 1% of the length become one. This can pinch the surface."""
    _, cell = np.unique(np.floor(mesh[0] / rng.uniform(0.006, 0.01) + rng.random(3)), axis=0, return_inverse=True)
    return np.column_stack([np.bincount(cell, axis) / np.bincount(cell) for axis in mesh[0].T]), cell[mesh[1]]


def subdivide(mesh, rng):
    return trimesh.remesh.subdivide(*mesh)


def erode(mesh, rng):
    """Make eight pits at the ends, each 0.5% of the length deep and about 5% wide."""
    vertices, faces = mesh[0].copy(), mesh[1]
    normals = trimesh.Trimesh(*mesh, process=False).vertex_normals
    for spot in rng.choice(np.flatnonzero(np.abs(vertices[:, 2] + 0.5) > 0.4), 8):
        vertices -= 0.005 * normals[spot] * np.exp(-((vertices - vertices[spot]) ** 2).sum(axis=1) / 0.02**2)[:, None]
    return vertices, faces


def reshape(mesh, rng):
    """Scale the ends by 0.9 to 1.1 and the shaft by 0.8 to 1.2, and add six outgrowths of up to 1.2% of the length."""
    vertices, faces = mesh[0].copy(), mesh[1]
    normals = trimesh.Trimesh(*mesh, process=False).vertex_normals
    normals = normals * np.sign((normals * vertices)[:, :2].sum())
    for spot in rng.choice(np.flatnonzero(np.abs(np.abs(vertices[:, 2] + 0.5) - 0.45) < 0.03), 6):
        near = np.exp(-((vertices - vertices[spot]) ** 2).sum(axis=1) / 0.015**2)
        vertices += rng.uniform(0, 0.012) * normals[spot] * near[:, None]
    scales = rng.uniform(0.9, 1.1), *[rng.uniform(0.8, 1.2)] * 2, rng.uniform(0.9, 1.1)
    return _change_across(
        (vertices, faces), lambda across, level: across * np.interp(level, (0.1, 0.3, 0.7, 0.9), scales)
    )


def change_everything(mesh, rng):
    for change in (erode, thicken, tilt_ends, add_twist, add_bow, add_noise):
        mesh = change(mesh, rng)
    return mesh


def judge_recognition(mesh, element, side, rng):
    """Recognise a mesh, mirrored half of the time, and return one of OUTCOMES."""
    if rng.random() < 0.5:
        mesh, side = (mesh[0] * [-1, 1, 1], mesh[1]), {"left": "right", "right": "left"}[side]
    surface = Surface.weld(400 * mesh[0], mesh[1]).pieces(0.1, 1)[0]
    try:
        with np.errstate(all="ignore"):
            bone = recognise(surface)
    except FieldsexError:
        return "refused"
    if bone.element != element or bone.shaft.tips[0, 2] < bone.shaft.tips[1, 2] or bone.side not in (side, ""):
        return "wrong"
    return "right" if bone.side else "unsided"


def write_scan_section() -> Iterator[str]:
    """Yield the paragraphs and tables on recognising scanned bones."""
    with (find_data_folder() / "expected" / "meshes.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["max_distance"]]
    surfaces = [read_mesh(find_data_folder() / "meshes" / row["file"])[0] for row in rows]
    meshes = [stand_upright((surface.vertices, surface.corners.T)) for surface in surfaces]
    bones = [(mesh, row["element"], row["side"]) for mesh, row in zip(meshes, rows, strict=True)]
    rng = np.random.default_rng(0)

    def tabulate(title, changes):
        rows = []
        for name, change in changes.items():
            counts = Counter(judge_recognition(change(mesh, rng), *truth, rng) for mesh, *truth in bones * DRAWS)
            rows.append([name, *(counts[outcome] for outcome in OUTCOMES)])
        return format_table([title, *OUTCOMES.values()], rows)

    yield (
        "The check is 16 real bones: 8 femora, 4 tibiae, 2 humeri and 2 ulnae. No model is fitted to them, but the "
        "anatomical bounds were checked against them as they were set, and the humeri and ulnae are one person's. "
        "None is an excavated bone, so expect more refusals on other scans. Each bone is changed at random "
        f"{DRAWS} times, and mirrored half of the time. These tables give numbers of scans, not per cent."
    )
    deformations = {
        "Breadth and depth by 0.87 to 1.15": thicken,
        "Bowed by up to 1.5% of the length": add_bow,
        "Twisted by up to 25°": add_twist,
        "Ends tilted by up to 8°": tilt_ends,
        "Noise": add_noise,
        "Coarsely decimated": decimate,
        "Subdivided": subdivide,
        "Pitted ends": erode,
        "Shaft by 0.8 to 1.2 and ends by 0.9 to 1.1, with outgrowths": reshape,
        "Thickened, bowed, twisted, tilted, pitted and noisy at once": change_everything,
    }
    yield tabulate("Change", deformations)
    yield "A bone that has lost an end should be refused. One that is accepted is measured too short."
    breaks = {
        f"{share:.0%}, {kind} break": partial(_break_end, share, kind)
        for share in (0.05, 0.1, 0.15, 0.3)
        for kind in ("open", "flat", "jagged")
    }
    yield tabulate("Length lost at one end", breaks)


def _break_end(share, kind, mesh, rng):
    return break_off_end(mesh, rng, share, kind)
