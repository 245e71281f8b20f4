"""crisp_template_200.xlsx holds 200 simulated graves, and the CSV file CRISP's own answers for them."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from fieldsex.methods.cards import read_card
from fieldsex.methods.published.cremation_traits import CAVAZZUTI, TRAITS
from fieldsex.methods.readings import Readings
from fieldsex.methods.registry import list_headline_names, load_methods, run_methods
from fieldsex.methods.sex.crisp import WARNINGS
from fieldsex.methods.sex.cutoff import CUTOFFS
from tests.builders import bone, only, urn

HERE = Path(__file__).parents[1] / "data"


def answers(condition="calcined", threshold=0.65, **values):
    readings = Readings.from_table(list(values), np.array([list(values.values())], dtype=float))
    return run_methods(readings, condition, [threshold])[0]


def test_crisp_gives_crisps_own_answers_and_warnings(run):
    expected = list(csv.DictReader((HERE / "crisp_template_200.csv").read_text("utf-8").splitlines()))
    found = run("sex", HERE / "crisp_template_200.xlsx", "--json").json
    assert [person["burial"] for person in found] == [row["burial"] for row in expected]
    for person, row in zip(found, expected, strict=True):
        crisp = person["published"]["crisp"]
        assert crisp["p_male"] == pytest.approx(float(row["p_male"]), abs=1e-9)
        assert crisp["warnings"] == [name for name in WARNINGS if row[name] == "1"]


def test_crisp_warns_beyond_three_pooled_sds_in_millimetres():
    assert answers(mt1_head_mediolateral=23.9)["crisp"].details == {"warnings": []}
    assert answers(mt1_head_mediolateral=24.1)["crisp"].details == {"warnings": ["outside_3sd"]}


def test_two_sides_are_given_as_their_mean():
    both = urn(bone("radius_head_max", 18.0, "left"), bone("radius_head_max", 19.0, "right"))
    assert only(both).published == answers(radius_head_max=18.5)


def test_each_cutoff_is_where_the_densities_cross_between_the_means():
    male, male_sd, female, female_sd = CAVAZZUTI.numbers("male_mean", "male_sd", "female_mean", "female_sd")
    assert norm.pdf(CUTOFFS, male, male_sd) == pytest.approx(norm.pdf(CUTOFFS, female, female_sd))
    assert ((female < CUTOFFS) & (male > CUTOFFS)).all()


@pytest.mark.parametrize(("radius", "femur", "sex"), [(18.4, 39.5, "M"), (18.3, 39.3, "F"), (22, 39.3, "ambiguous")])
def test_cutoffs_name_a_sex_only_when_all_agree(radius, femur, sex):
    answer = answers(radius_head_max=radius, femur_head_diameter=femur)["cutoff"]
    assert (answer.sex, answer.p_male) == (sex, None)
    assert answer.details["traits"]["femur_head_diameter"] == ("M" if sex == "M" else "F")


def test_logistic_is_bayes_rule_with_one_variance():
    sd = ((25 * 1.31**2 + 33 * 1.21**2) / 58) ** 0.5
    male, female = norm.pdf(19, [19.76, 16.91], sd)
    assert answers(radius_head_max=19)["logistic"].p_male == pytest.approx(male / (male + female))


def test_logistic_follows_the_best_trait_and_multiplies_nothing():
    answer = answers(axis_dens_ap=10.5, radius_head_max=19, patella_thickness=18)["logistic"]
    assert answer.details["trait"] == "radius_head_max"
    assert answer.p_male == answers(radius_head_max=19)["logistic"].p_male
    assert answer.details["traits"]["axis_dens_ap"] == answers(axis_dens_ap=10.5)["logistic"].p_male


def test_a_method_runs_only_with_its_condition_and_its_measurements():
    assert set(answers(patella_height=36)) == {"crisp", "cutoff", "logistic"}
    assert set(answers("unburnt", patella_height=36)) == {"patella_dfa"}
    assert answers("charred", patella_height=36) == answers(axis_dens_transverse=9) == {}


def test_the_word_follows_the_persons_threshold():
    words = [answers(threshold=threshold, radius_head_max=18.9)["crisp"].sex for threshold in (0.65, 0.75)]
    assert words == ["M??", "ambiguous"]


@given(st.lists(st.dictionaries(st.sampled_from(TRAITS), st.floats(1e-9, 1e12)), max_size=4))
def test_a_batch_gives_each_person_the_answer_that_they_get_alone(people):
    values = np.array([[person.get(key, np.nan) for key in TRAITS] for person in people]).reshape(-1, len(TRAITS))
    found = run_methods(Readings.from_table(TRAITS, values), "calcined", [0.65] * len(people))
    assert found == [answers(**person) if person else {} for person in people]
    assert all(0 <= own[name].p_male <= 1 for own in found if own for name in ("crisp", "logistic"))


@pytest.mark.parametrize("name", list_headline_names()[1:])
def test_every_method_has_a_card_that_can_be_cited(name):
    card = read_card(name)
    assert name in load_methods()
    has_no_known_doi = load_methods()[name].reads_scores
    assert re.search(r"^\w.* (19|20)\d\d, " if has_no_known_doi else "doi:", card.source)
    assert card.sample and card.limits
    assert all(0.5 < figures["accuracy"] <= 1 for figures in card.accuracy.values())
