import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from fieldsex import FieldsexError, assess, explain
from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment import find_curve
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, load_reference
from fieldsex.records.burial import Fragment, Individual, Measurement
from fieldsex.records.site import Site
from fieldsex.results import choose_sex_word, format_probability
from tests.builders import bone, cemetery, found, grave, kinds, only, urn

CALCINED = load_reference("calcined")


def logit(p):
    return math.log(p / (1 - p))


def test_equals_the_textbook_ratio_of_two_normal_densities():
    values = {"femur_head_diameter": 44.0, "humerus_length": 290.0, "tibia_plateau_breadth": 70.0}
    reference = load_reference("unburnt")
    at = [reference.keys.index(key) for key in values]
    covariance = (reference.within + reference.between + reference.side)[np.ix_(at, at)]
    men, women = (
        multivariate_normal(reference.mean[at] + half * reference.difference[at], covariance).pdf(
            np.log(list(values.values()))
        )
        for half in (0.5, -0.5)
    )
    burial = grave(*(bone(key, value, "left") for key, value in values.items()))
    assert only(burial).p_male == pytest.approx(men / (men + women))
    assert only(burial, prior_male=0.8).p_male == pytest.approx(4 * men / (4 * men + women))


@pytest.mark.parametrize("name", REFERENCE_NAMES)
def test_a_lone_measurement_points_to_female_as_it_grows_only_where_women_are_larger(name):
    reference = load_reference(name)
    for key, middle in zip(reference.keys, np.exp(reference.mean), strict=True):
        sizes = [middle * factor for factor in (0.3, 0.9, 1, 1.1, 3)]
        burials = [
            grave(bone(key, size, status="confirmed", condition=reference.condition, age="adult")) for size in sizes
        ]
        p = [result.estimates[0].p_male for result in assess(burials)]
        p = p[::-1] if MEASUREMENT_TYPES[key].larger_in_women else p
        assert p == sorted(p) and p[0] < 0.5 < p[-1], key


sizes = (
    st.dictionaries(
        st.tuples(st.sampled_from(CALCINED.keys), st.sampled_from(["left", "right"])), st.floats(0.85, 1.15), min_size=1
    )
    .map(lambda d: {(key, side): f for (key, side), f in d.items() if side == "left" or not key.startswith("axis")})
    .filter(bool)
)


def cremation(factors):
    middle = dict(zip(CALCINED.keys, np.exp(CALCINED.mean), strict=True))
    by_bone = {}
    for (key, side), factor in factors.items():
        by_bone.setdefault((MEASUREMENT_TYPES[key].element, side), []).append(Measurement(key, middle[key] * factor))
    return urn(*(Fragment(element, side, tuple(takes)) for (element, side), takes in by_bone.items()))


@pytest.fixture(scope="module")
def small_site():
    return assess(cemetery("calcined", CALCINED.keys[:6], 10, 10, size=0.95, site=Site())).sites


@pytest.mark.parametrize("calibrate", [False, True])
@given(factors=sizes)
def test_in_calcined_bone_no_measurement_of_several_points_more_to_female_as_it_grows(small_site, calibrate, factors):
    burials = [cremation(factors), *(cremation(factors | {which: factors[which] * 1.02}) for which in factors)]
    burials = [replace(burial, label="new", individuals=(Individual("1", age="adult"),)) for burial in burials]
    before, *after = (result.estimates[0] for result in assess(burials, calibrate=calibrate, sites=small_site))
    assume(all(estimate.n_measurements == len(factors) for estimate in (before, *after)))  # none looks exchanged
    assert before.calibrated == calibrate and all(estimate.p_male > before.p_male for estimate in after)


@given(sizes, st.randoms())
def test_the_order_of_fragments_changes_nothing(factors, random):
    burial = cremation(factors)
    shuffled = replace(burial, fragments=tuple(random.sample(burial.fragments, len(burial.fragments))))
    assert only(shuffled).p_male == only(burial).p_male
    assert sorted(kinds(only(shuffled))) == sorted(kinds(only(burial)))


@pytest.mark.parametrize("name", ["calcined", "unburnt"])
def test_the_other_side_with_the_same_value_hardly_moves_the_estimate(name):
    reference = load_reference(name)
    for key, mean, difference in zip(reference.keys, reference.mean, reference.difference, strict=True):
        if not key.startswith(("axis", "pelvis")):
            left, right = (bone(key, math.exp(mean + difference / 2), s, condition=name) for s in ("left", "right"))
            assert only(grave(left, right)).p_male == pytest.approx(only(grave(left)).p_male, abs=0.025), key


takes = st.builds(
    Measurement,
    st.sampled_from(sorted(MEASUREMENT_TYPES)),
    st.floats(1e-6, 1e9) | st.floats(5, 60) | st.sampled_from([0.0, -3.0, math.nan, math.inf]),
    st.sampled_from(["exact", "confirmed", "estimated"]),
)
fragments = st.builds(
    lambda take, side, condition, age, individual: Fragment(
        MEASUREMENT_TYPES[take.key].element, side, (take,), condition, age=age, individual=individual
    ),
    takes,
    st.sampled_from(["left", "right", ""]),
    st.sampled_from(["calcined", "unburnt", "charred", ""]),
    st.sampled_from(["", "", "", "adult", "child", "what"]),
    st.sampled_from(["", "", "", "1", "2"]),
)


@given(st.lists(st.lists(fragments, max_size=12), max_size=5), st.booleans())
def test_no_input_gives_nan(burials, calibrate):
    findings = assess([grave(*some) for some in burials], calibrate=calibrate)
    assert len(findings) == len(burials) and len(findings.sites) == min(len(burials), 1)
    for result in findings:
        for estimate in result.estimates:
            assert all(p is None or 0 <= p <= 1 for p in (estimate.p_male, *(part.p_male for part in estimate.parts)))
            assert (estimate.p_male is None) == (estimate.sex in ("mixed", "not assessable"))
            assert all(math.isfinite(share.log_odds) for share in explain(result, estimate).contributions)


@pytest.mark.parametrize(
    ("burial", "why"),
    [
        (urn(), "no measurements"),
        (urn(bone("radius_head_max", 19.8, status="estimated")), "estimated values"),
        (urn(bone("radius_head_max", 19.8, status="pathological")), "pathological values"),
        (urn(bone("radius_head_max", 19.8, condition="charred")), "charred"),
        (urn(bone("radius_head_max", 19.8, age="adolescent")), "only adults"),
        (urn(bone("radius_head_max", 19.8), individuals=(Individual("1", age="16-20"),)), "only adults"),
        (urn(bone("radius_head_max", 19.8), individuals=(Individual("1", age="oldish"),)), "age cannot be read"),
        (urn(bone("axis_dens_transverse", 9.0)), "no plausible measurement"),
        (grave(bone("radius_head_max", 19.8), rite=""), "no condition"),
    ],
)
def test_what_is_not_scored_says_why(burial, why):
    estimate = only(burial)
    assert (estimate.sex, estimate.p_male, estimate.published) == ("not assessable", None, {})
    assert why in estimate.notes[0]


def test_with_no_age_the_result_says_adult_assumed():
    assert only(urn(bone("radius_head_max", 19.8))).notes == ("adult assumed",)
    assert only(urn(bone("radius_head_max", 19.8, age="30-40"))).notes == ()


def test_condition_picks_the_reference():
    assert only(urn(bone("patella_width", 38.5))).p_male > 0.65
    assert only(grave(bone("patella_width", 38.5))).p_male < 0.35


def test_takes_are_averaged_and_count_once():
    twice = Fragment("radius", "left", (Measurement("radius_head_max", 19.6), Measurement("radius_head_max", 20.0)))
    assert only(urn(twice)).p_male == pytest.approx(only(urn(bone("radius_head_max", 19.8))).p_male)


@pytest.mark.parametrize(
    ("key", "value", "words", "meant"),
    [
        ("patella_thickness", 175, "Did you mean 17.5?", 17.5),
        ("radius_head_max", 1.98, "centimetres", 19.8),
        ("humerus_head_vertical", 55, "fit unburnt bone", None),
    ],
)
def test_an_implausible_value_is_named_and_reaches_no_estimate(key, value, words, meant):
    sound = bone("talus_trochlea_width", 26.0)
    estimate = only(urn(sound, bone(key, value)))
    (flag,) = estimate.flags
    assert (flag.kind, flag.suggestion) == ("implausible", meant) and words in flag.message
    assert (estimate.p_male, estimate.published) == (only(urn(sound)).p_male, only(urn(sound)).published)


def test_exchanged_columns_are_named():
    estimate = only(urn(bone("radius_head_max", 41.0), bone("femur_head_diameter", 19.5)))
    assert kinds(estimate) == ["implausible"] * 2 and estimate.p_male is None
    assert "exchanged with the femur head diameter" in estimate.flags[0].message


def test_a_confirmed_value_is_scored_but_atypical():
    estimate = only(urn(bone("radius_head_max", 28.0, status="confirmed")))
    assert (estimate.sex, kinds(estimate)) == ("M", ["atypical"])


def test_a_slip_that_only_the_rest_of_the_bone_reveals_is_named():
    values = {"femur_length": 440.0, "femur_bicondylar_length": 373.0, "femur_head_diameter": 44.0}
    (flag,) = only(grave(Fragment("femur", "left", tuple(Measurement(*item) for item in values.items())))).flags
    assert flag.kind == "atypical" and "length" in flag.message


@pytest.mark.parametrize(("name", "read_as"), [("unburnt", "calcined"), ("calcined", "unburnt")])
def test_a_site_read_in_the_wrong_condition_is_flagged(name, read_as):
    right = cemetery(name, ["radius_head_max", "patella_width", "femur_head_diameter"], 8, 8)
    wrong = [replace(b, fragments=tuple(replace(f, condition=read_as) for f in b.fragments)) for b in right]
    assert not assess(right).sites["S"].misread
    findings = assess(wrong)
    assert f"fit {name} bone" in findings.sites["S"].advice
    assert all(f"fit {name} bone" in " ".join(flag.message for flag in result.flags) for result in findings)


def test_scans_and_callipers_are_combined_as_correlated_evidence():
    parts = [bone("femur_area_50", 600.0), bone("humerus_area_50", 340.0), bone("radius_head_max", 22.5)]
    alone = [logit(only(grave(part)).p_male) for part in parts]
    together = only(grave(*parts))
    assert together.references == ("unburnt", "sections_femur", "sections_humerus")
    assert min(alone) < logit(together.p_male) < 0.6 * sum(alone)


def test_the_contributions_add_up_to_the_log_odds():
    result = found(grave(bone("femur_area_50", 600.0), bone("radius_head_max", 22.5), bone("talus_length", 55.0)))
    explanation = explain(result, result.estimates[0])
    assert sum(share.log_odds for share in explanation.contributions) == pytest.approx(
        logit(result.estimates[0].p_male)
    )
    assert {id(share.fragment) for share in explanation.contributions} == set(map(id, result.burial.fragments))
    keys, gains = zip(*explanation.measure_next, strict=True)
    assert "radius_head_max" not in keys and gains[0] == max(gains) > 0


def test_a_curve_exists_only_where_the_measurement_is_scored():
    radial = find_curve("radius_head_max", "calcined")
    assert radial.low < radial.female < 18.3 < radial.male < radial.high
    assert find_curve("femur_length", "calcined") is None


@pytest.mark.parametrize(
    ("p", "word"), [(0.9, "M"), (0.89, "M?"), (0.8, "M?"), (0.65, "M??"), (0.6, "ambiguous"), (0.2, "F?"), (0.1, "F")]
)
def test_words(p, word):
    assert choose_sex_word(p) == word


def test_a_probability_is_never_shown_as_certain():
    assert [format_probability(p) for p in (1.0, 0.996, 0.99, 0.0)] == [">99%", ">99%", "99%", "<1%"]


def test_a_probability_is_not_rounded_into_a_stronger_word():
    assert [format_probability(p) for p in (0.897, 0.9, 0.103, 0.866)] == ["89%", "90%", "11%", "87%"]


def test_a_published_method_as_the_headline():
    estimate = only(urn(bone("radius_head_max", 19.8)), method="crisp")
    assert (estimate.method, estimate.p_male) == ("crisp", estimate.published["crisp"].p_male)
    assert only(grave(bone("radius_head_max", 19.8)), method="crisp").sex == "not assessable"


@pytest.mark.parametrize(
    "option", [{"method": "x"}, {"threshold": 65}, {"prior_male": 1}, {"region": "mars"}, {"reference": "nowhere"}]
)
def test_a_bad_setting_is_refused(option):
    with pytest.raises(FieldsexError):
        assess([], **option)


@pytest.mark.parametrize(("second", "flags"), [(20.3, []), (16.9, ["atypical"])])
def test_takes_that_disagree_are_flagged(second, flags):
    takes = Measurement("radius_head_max", 19.8), Measurement("radius_head_max", second)
    estimate = only(urn(Fragment("radius", "left", takes)))
    assert kinds(estimate) == flags and all("16.9 and 19.8" in flag.message for flag in estimate.flags)


def test_a_published_headline_says_that_it_ignores_the_sites_settings():
    burial = urn(bone("radius_head_max", 19.8))
    plain, told = only(burial, method="crisp", calibrate=False), only(burial, method="crisp", prior_male=0.8)
    assert told.p_male == plain.p_male and "as published" in told.notes[-1] and plain.notes == ("adult assumed",)
