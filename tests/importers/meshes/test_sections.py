"""The section mathematics, on shapes whose answers are known."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.special import ellipe

from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.importers.meshes.outline import compute_section_properties, resample_outline
from fieldsex.importers.meshes.shaft import OpenOutline, Shaft
from fieldsex.importers.meshes.surface import Surface
from scripts.simulated_bones import build_femur, build_tube, join_meshes, scramble

TURN = np.linspace(0, 2 * np.pi, 360, endpoint=False)
CIRCLE = np.c_[np.cos(TURN), np.sin(TURN)]
HOOK = np.array([(0, 0), (30, 0), (30, 10), (10, 10), (10, 30), (0, 30)], dtype=float)  # no ray order traces it


def prism(outline, scale=lambda z: 1):
    """400 long, drawn to a point on its axis at each end."""
    heights = np.linspace(20, 380, 37)
    vertices, faces = build_tube(np.array([np.c_[outline * scale(z), np.full(len(outline), z)] for z in heights]))
    vertices[-2:, 2] = 0, 400
    return vertices, faces


def cut(mesh):
    return Shaft.cut(Surface.weld(*mesh))


@pytest.mark.parametrize("seed", range(3))
def test_an_elliptical_shaft_in_any_position(seed):
    values = cut(scramble(prism(CIRCLE * [15, 10]), np.random.default_rng(seed))).values()
    assert {f"femur_{key}" for key in values} == {
        k for k, m in MEASUREMENT_TYPES.items() if m.section and m.element == "femur"
    }
    assert len(values) == 61
    assert values["max_distance"] == pytest.approx(400)
    assert values["bending"] == pytest.approx(0, abs=1e-6)
    for level in SECTION_LEVELS:
        found = [values[f"{kind}_{level}"] for kind in ("area", "perimeter", "imin", "imax", "imax_imin")]
        exact = [np.pi * 150, 60 * ellipe(1 - 4 / 9), np.pi / 4 * 15 * 10**3, np.pi / 4 * 10 * 15**3, 2.25]
        assert found == pytest.approx(exact, rel=3e-4)


def test_ix_is_the_integral_of_the_squared_front_back_distance():
    values = cut(prism(CIRCLE * [15, 10])).values(np.array([1.0, 0, 0]))
    assert values["ix_50"] == pytest.approx(np.pi / 4 * 15 * 10**3, rel=3e-4)
    assert values["ix_iy_50"] == pytest.approx(4 / 9)


@pytest.mark.parametrize("order", [1, -1])
def test_a_rectangle_turned_by_30_degrees(order):
    corners = (np.array([5 + 10j, -5 + 10j, -5 - 10j, 5 - 10j]) * np.exp(1j * np.pi / 6) + 70)[::order]
    values = compute_section_properties(np.c_[corners.real, corners.imag])
    low, high = 20 * 10**3 / 12, 10 * 20**3 / 12
    assert [values[key] for key in ("imin", "imax", "theta")] == pytest.approx([low, high, 30])
    assert values["ixy"] == pytest.approx((low - high) * np.sin(np.pi / 3) / 2)
    assert values["arper"] == pytest.approx(4 * np.pi * 200 / 60**2)


def test_a_concave_outline_is_followed_along_the_edges():
    values = cut(scramble(prism(HOOK), np.random.default_rng(0))).values()
    assert (values["area_35"], values["perimeter_35"]) == pytest.approx((500, 120))


def test_levels_count_from_the_first_tip():
    shaft = cut(prism(CIRCLE, lambda z: 5 + z / 40))
    shaft = shaft if shaft.tips[0, 2] == 0 else shaft.reversed()
    areas = [shaft.values()[f"area_{level}"] for level in SECTION_LEVELS]
    assert areas == pytest.approx([np.pi * (5 + level / 10) ** 2 for level in SECTION_LEVELS], rel=1e-3)


def test_a_bent_shaft_is_cut_across_its_own_line():
    radius, arc = 600, np.linspace(-0.35, 0.35, 141)[:, None]
    x, y = (radius + 8 * CIRCLE[::4, 0]), 8 * CIRCLE[::4, 1]
    values = cut(build_tube(np.stack([x * np.cos(arc), y + 0 * arc, x * np.sin(arc)], axis=-1))).values()
    at = np.arcsin((np.array(SECTION_LEVELS) / 50 - 1) * values["max_distance"] / 2 / radius)
    assert values["bending"] == pytest.approx(np.degrees(at[3] + at[4]), rel=0.01)
    assert values["imax_imin_35"] == pytest.approx(1, abs=0.002)


def test_the_outer_outline_is_taken_as_solid():
    solid, hollow = prism(CIRCLE * 12), join_meshes(prism(CIRCLE * 7), prism(CIRCLE * 12))
    assert cut(hollow).values()["imin_50"] == pytest.approx(cut(solid).values()["imin_50"])


def test_the_inner_outline_never_stands_in_for_an_open_outer_one():
    vertices, faces = prism(CIRCLE * 12)
    holed = faces[np.linalg.norm(vertices[faces].mean(axis=1) - [12, 0, 203], axis=1) > 8]
    with pytest.raises(OpenOutline):
        cut(join_meshes((vertices, holed), prism(CIRCLE * 7)))


def test_doubled_triangles_and_fins_change_no_outline():
    vertices, faces = prism(HOOK)
    fin = np.array([[18 * 6, 19 * 6, len(vertices)], [18 * 6, 17 * 6, len(vertices)]])
    values = cut((np.vstack([vertices, [-4, -4, 203]]), np.vstack([faces, faces[::3, ::-1], fin]))).values()
    assert (values["area_50"], values["perimeter_50"]) == pytest.approx((500, 120))


@pytest.mark.parametrize("seed", range(4))
def test_the_greatest_distance_is_exact(seed):
    random = np.random.default_rng(seed)
    vertices, faces = scramble(build_femur(triangles=3000), random)
    vertices += random.normal(0, 3, vertices.shape)
    assert pdist(Surface.weld(vertices, faces).find_farthest_pair())[0] == pytest.approx(pdist(vertices).max())


def test_resampling_spaces_the_points_evenly():
    points = resample_outline(CIRCLE[::-1] * 10, 8)
    assert points[:3] == pytest.approx(np.array([[0, 10], [-(50**0.5), 50**0.5], [-10, 0]]), abs=1e-6)
