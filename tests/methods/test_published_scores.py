"""The published methods that read scores."""

import csv
import math
from dataclasses import replace

import pytest

from fieldsex import assess
from fieldsex.methods.sex import bruzek, ferembach
from tests.builders import grave, only, whole_bones


def hip(letters, side="left"):
    levels = zip(bruzek.TRAITS, letters.replace(" ", ""), strict=True)
    bones = whole_bones({key: float("fim".index(letter)) for key, letter in levels if letter != "-"}, "unburnt")
    return [replace(fragment, side=side) for fragment in bones]


def published(**scores):
    return only(grave(*whole_bones(scores, "unburnt"))).published


def logit(p):
    return math.log(p / (1 - p))


def test_bruzek_equals_the_pelvis_package_for_every_bone(reference_data):
    bones, expected = (
        list(csv.DictReader((reference_data / file).read_text("utf-8").splitlines()))
        for file in ("reference/pelvis_traits.csv", "expected/pelvis_package.csv")
    )
    findings = assess(grave(*hip("".join(row[trait] or "-" for trait in bruzek.TRAITS))) for row in bones)
    results = [one.estimates[0].published.get("bruzek") for one in findings]
    calls = [result.sex.replace("ambiguous", "I") if result else "" for result in results]
    found = {(row["burial"], row["set"]): call for row, call in zip(bones, calls, strict=True)}
    assert len(found) == 1110 and found == {(row["burial"], row["set"]): row["call_2002"] for row in expected}


@pytest.mark.parametrize(
    ("left", "right", "sex"),
    [
        ("fff --- m --- m", "--- --- - --- -", "M"),
        ("ff- mim - --- -", "--- --- - --- -", "ambiguous"),
        ("ff- mim - --- -", "ffm --- - --- -", "F"),
        ("fff --- - --- -", "--- --- m --- -", "ambiguous"),
    ],
)
def test_bruzek_votes_by_character_and_by_bone(left, right, sex):
    assert only(grave(*hip(left), *hip(right, "right"))).published["bruzek"].sex == sex


def test_klales_needs_all_three_scores():
    result = published(ventral_arc=4, subpubic_contour=3, ischiopubic_ramus=2)["klales"]
    assert logit(result.p_male) == pytest.approx(4 * 2.726 + 3 * 1.073 + 2 * 1.214 - 16.312)
    assert not published(ventral_arc=5, subpubic_contour=5)


def test_walker_takes_the_first_equation_that_applies_and_high_scores_are_male():
    full = published(glabella=5, mastoid_process=5, mental_eminence=5)["walker"]
    assert (full.sex, full.details["equation"]) == ("M", 1)
    last = published(supraorbital_margin=3, mental_eminence=2)["walker"]
    assert (logit(last.p_male), last.details["equation"]) == (pytest.approx(3 * 1.007 + 2 * 1.85 - 6.018), 5)
    assert not published(glabella=5, mastoid_process=5)


def test_the_notch_table_is_as_published():
    found = [published(sciatic_notch=score)["walker_notch"].p_male for score in range(1, 6)]
    assert found == pytest.approx([0.12, 0.66, 0.88, 0.93, 0.9])


def test_ferembach_weighs_the_traits_that_are_present():
    result = published(ferembach_glabella=2, ferembach_orbit_shape=-1)["ferembach"]
    assert (result.sex, ferembach.describe(result)) == ("M", "index +1.25 from 2 traits")
    words = list(map(ferembach.choose_word, (-0.7, -0.31, -0.3, 0.3, 0.5, 0.7)))
    assert words == ["F", "F?", "ambiguous", "ambiguous", "M?", "M"]
