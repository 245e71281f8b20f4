"""On two splits; scripts/check_commingling.py has twenty. The margins allow for the smaller sample."""

import numpy as np
import pytest

from fieldsex.assessment import assess
from scripts.models.build_commingling import DESIGNS, average_figures, fit_held_out
from scripts.models.sources import load_reference_people
from scripts.validation import known_burials as burials
from scripts.validation.mixtures import build_fragments, mix_burials, sort_and_score, summarise_sorting
from tests.builders import numbered_burial


@pytest.fixture(scope="module")
def checkers(reference_data):
    return [fit_held_out(seed)[0] for seed in range(2)]


@pytest.mark.parametrize(
    ("design", "floor"), [("8 long bones", 0.78), ("4 long bones of one side", 0.57), ("Three joint ends", 0.38)]
)
def test_strangers_are_found_on_sites_held_out(checkers, design, floor):
    chance = np.random.default_rng(0)
    figures = average_figures(checker.try_design(*DESIGNS[design], chance) for checker in checkers * 5)
    assert figures["found"] >= floor and figures["false_alarms"] <= 0.07


@pytest.mark.parametrize(("bone", "most"), [("humerus", 0.10), ("femur", 0.08), ("radius", 0.19), ("tibia", 0.19)])
def test_few_wrong_pairs_are_accepted(checkers, bone, most):
    chance = np.random.default_rng(0)
    assert np.mean([checker.try_wrong_pairs(bone, chance) for checker in checkers * 5]) <= most


@pytest.mark.parametrize(
    ("source", "most"), [("goldman", 0.055), ("modern", 0.07), ("modern_full", 0.07), ("sections_archaeological", 0.1)]
)
def test_few_single_people_are_flagged_through_assess(reference_data, source, most):
    found = assess(
        numbered_burial(*own) for own in build_fragments(load_reference_people(source).readings()) if len(own) > 1
    )
    assert np.mean([any(flag.kind.endswith("_mismatch") for flag in one.flags) for one in found]) <= most


def test_three_people_are_sorted_as_well_as_is_claimed(checkers):
    chance, (reference, _, people) = np.random.default_rng(0), checkers[0]
    people = burials.select_complete(people, burials.LONG_BONES, 2)
    mixed = mix_burials(people, people.readings(), 3, "inhumation", chance)[:12]
    figures = summarise_sorting(np.concatenate([sort_and_score(*one, [reference], chance) for one in mixed]))
    assert figures["right"] > 0.85 and figures["chance"] < 0.55
    assert figures["claimed"] == pytest.approx(figures["right"], abs=0.06)
