"""Simulated meshes for tests and benchmarks.

A mesh is a pair of arrays: vertices (n, 3) in mm, and triangles (m, 3).
"""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

# Ellipsoids as (centre, radii) in shares of the length: x is lateral on the right, y anterior, z distal.
# Each stretch of shaft is (level, x, y, half breadth, half depth).
_FEMUR_SHAFT = [
    (0.00, -0.085, 0.008, 0.000, 0.000),
    (0.05, -0.085, 0.008, 0.020, 0.020),
    (0.07, -0.055, 0.000, 0.040, 0.030),
    (0.10, -0.030, -0.005, 0.075, 0.036),
    (0.15, -0.005, -0.005, 0.048, 0.038),
    (0.20, 0.000, 0.000, 0.039, 0.033),
    (0.35, 0.000, 0.014, 0.029, 0.033),
    (0.50, 0.000, 0.019, 0.028, 0.032),
    (0.65, 0.000, 0.016, 0.030, 0.033),
    (0.80, 0.000, 0.005, 0.042, 0.033),
    (0.88, 0.000, 0.000, 0.062, 0.036),
    (0.94, 0.000, 0.008, 0.060, 0.042),
    (0.975, -0.012, 0.006, 0.045, 0.025),
    (0.985, -0.048, -0.015, 0.010, 0.010),
    (1.00, -0.048, -0.020, 0.000, 0.000),
]
_FEMUR_KNOBS = [
    ((-0.085, 0.008, 0.052), (0.052, 0.052, 0.052)),
    ((-0.048, -0.020, 0.945), (0.038, 0.072, 0.055)),
    ((0.048, -0.020, 0.935), (0.038, 0.072, 0.045)),
]


def build_tube(rings):
    """Join rings of points, (rings, around, 3), into a closed surface."""
    count, around = rings.shape[:2]
    here = np.arange(count * around).reshape(count, around)
    beside, top, bottom = np.roll(here, -1, axis=1), np.full(around, here.size), np.full(around, here.size + 1)
    strips = [(here[:-1], beside[:-1], here[1:]), (beside[:-1], beside[1:], here[1:])]
    strips += [(top, beside[0], here[0]), (bottom, here[-1], beside[-1])]
    faces = np.vstack([np.stack(corners, axis=-1).reshape(-1, 3) for corners in strips])
    return np.vstack([rings.reshape(-1, 3), rings[[0, -1]].mean(axis=1)]), faces


def build_femur(length=440.0, triangles=12_000, stoutness=1.0):
    """Build a simulated right femur: a bowed shaft, a head on its neck and two condyles."""
    around = int((triangles / 5) ** 0.5)
    z = (1 - np.cos(np.linspace(0.04, np.pi - 0.04, triangles // (2 * around)))) / 2
    levels, *columns = np.array(_FEMUR_SHAFT).T
    x, y, breadth, depth = (np.interp(z, levels, column)[:, None] for column in columns)
    turn = np.linspace(0, 2 * np.pi, around, endpoint=False)
    cos, sin = np.cos(turn), np.sin(turn)
    reach = np.interp(z, (0.1, 0.2, 0.8, 0.9), (1, stoutness, stoutness, 1))[:, None] / np.hypot(
        cos / breadth, sin / depth
    )
    for (cx, cy, cz), (rx, ry, rz) in _FEMUR_KNOBS:  # where each ray from the shaft's centre leaves the knob
        a, b = (cos / rx) ** 2 + (sin / ry) ** 2, (x - cx) * cos / rx**2 + (y - cy) * sin / ry**2
        root = b**2 - a * (((x - cx) / rx) ** 2 + ((y - cy) / ry) ** 2 + ((z[:, None] - cz) / rz) ** 2 - 1)
        reach = np.maximum(reach, np.where(root > 0, (np.sqrt(np.abs(root)) - b) / a, 0))
    return build_tube(length * np.stack([x + reach * cos, y + reach * sin, -z[:, None] + 0 * reach], axis=-1))


def join_meshes(*meshes):
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    return np.vstack([mesh[0] for mesh in meshes]), np.vstack([m[1] + n for m, n in zip(meshes, starts, strict=False)])


def scramble(mesh, random):
    """Turn, move and renumber a mesh, and wind each triangle either way."""
    vertices, faces = mesh
    order = random.permutation(len(vertices))
    moved = Rotation.from_quat(random.normal(size=4)).apply(vertices) + random.uniform(-2000, 2000, 3)
    return moved[order], random.permuted(np.argsort(order)[faces], axis=1)[random.permutation(len(faces))]


def break_off_end(mesh, random, share, kind):
    """Remove `share` of the length at one end, by an open, flat or jagged break up to 20 degrees aslant.

    The bone must run from z = 0 to z = -1.
    """
    vertices, faces = mesh
    outward = random.choice([-1, 1])
    height = outward * (vertices[:, 2] + 0.5) - 0.5 + share
    slope = np.tan(np.radians(random.uniform(0, 20))) * np.exp(2j * np.pi * random.random())
    across = vertices[:, 0] + 1j * vertices[:, 1]
    middle = across[np.abs(height) < 0.02].mean()
    height += ((across - middle) * slope).real
    if kind == "open":
        return vertices, faces[(height[faces] < 0).all(axis=1)]
    # What lies beyond the break is pressed into its face.
    beyond = np.clip(height / 0.01, 0, 1)
    across = across + (middle - across) * np.clip(height / max(height.max(), 1e-9), 0, 1) ** 0.5
    jags = 0.006 * np.sin(150 * across.real) * np.sin(170 * across.imag) * beyond * (kind == "jagged")
    face = outward * (0.5 - share - ((across - middle) * slope).real + jags) - 0.5
    return np.c_[across.real, across.imag, np.where(height > 0, face, vertices[:, 2])], faces


def save_mesh(path: Path, mesh) -> Path:
    vertices, faces = mesh
    if path.suffix == ".obj":
        with path.open("w") as file:
            np.savetxt(file, vertices, fmt="v %.6f %.6f %.6f")
            np.savetxt(file, faces + 1, fmt="f %d %d %d")
    else:
        import trimesh

        trimesh.Trimesh(vertices, faces, process=False).export(path)
    return path
