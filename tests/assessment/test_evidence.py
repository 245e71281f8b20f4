"""One headline from the pelvis, the skull and size."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fieldsex import assess, explain
from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import BONES
from fieldsex.methods.sex.bruzek import TRAITS
from fieldsex.methods.trait_sex import TRAIT_MODEL_NAMES, load_trait_model
from fieldsex.records.burial import Fragment, Individual, Measurement
from fieldsex.records.inventory import Inventory
from tests.builders import adult_cemetery, bone, grave, kinds, only, urn

SCORES = [key for name in TRAIT_MODEL_NAMES for key in load_trait_model(name).keys]
LARGE_HEAD = bone("femur_head_diameter", 50.0, "left")


def pelvis(male, side="left"):
    return (Fragment("os_coxae", side, tuple(Measurement(key, 2.0 * male) for key in TRAITS), condition="unburnt"),)


def lines(estimate):
    return {line.name: line.p_male for line in estimate.evidence}


def logit(p):
    return math.log(p / (1 - p))


def test_each_line_is_what_it_says_alone():
    parts = {"pelvis": bone("sciatic_notch", 4.0), "skull": bone("mastoid_process", 4.0), "size": LARGE_HEAD}
    whole = only(grave(*parts.values()))
    assert lines(whole) == pytest.approx({name: only(grave(part)).p_male for name, part in parts.items()})
    assert list(lines(whole)) == list(parts) and whole.n_measurements == 3
    assert max(lines(whole).values()) < whole.p_male and logit(whole.p_male) < sum(map(logit, lines(whole).values()))


def test_the_pelvis_outweighs_size_and_the_conflict_is_flagged():
    estimate = only(grave(LARGE_HEAD, *pelvis(False)))
    (flag,) = estimate.flags
    assert estimate.p_male < 0.1 and flag.kind == "sex_conflict"
    assert all(words in flag.message for words in ("pelvis F (>99%)", "size M", "second person"))
    assert not only(grave(LARGE_HEAD, *pelvis(True))).flags


def test_a_recorded_sex_conflicts_with_the_pelvis_and_does_not_move_it():
    recorded = only(grave(*pelvis(False), individuals=(Individual("1", molecular="M"),)))
    assert kinds(recorded) == ["sex_conflict"] and recorded.p_male == only(grave(*pelvis(False))).p_male


@pytest.mark.parametrize("key", SCORES)
def test_a_more_male_score_never_lowers_the_headline(key):
    others = [bone(other, 1.0, "left") for other in ("composite_arch", "ventral_arc", "glabella") if other != key]
    p = [
        only(grave(LARGE_HEAD, *others, bone(key, float(level.value), "right"))).p_male
        for level in MEASUREMENT_TYPES[key].levels
    ]
    assert p == sorted(p) and p[0] < p[-1]


def test_the_other_side_scored_the_same_changes_nothing():
    assert only(grave(*pelvis(True), *pelvis(True, "right"))).p_male == pytest.approx(only(grave(*pelvis(True))).p_male)


def test_scores_count_for_less_on_calcined_bone_and_not_at_all_for_a_child():
    notch = bone("sciatic_notch", 5.0)
    assert 0.6 < only(urn(notch)).p_male < only(grave(notch)).p_male
    child = only(grave(notch, individuals=(Individual("1", "child"),)))
    assert (child.p_male, child.evidence, child.published) == (None, (), {})
    assert only(grave(bone("sciatic_notch", 5.0, status="pathological"))).p_male is None


def test_a_hip_is_pelvic_evidence_only_with_its_pubis():
    hip = bone("os_coxae_ischium_length", 102.0, "left")
    short, long = (
        only(grave(replace(hip, measurements=(*hip.measurements, Measurement("os_coxae_apex_to_symphysion", span)))))
        for span in (100.0, 125.0)
    )
    assert long.p_male < 0.1 and short.p_male > 0.9 and lines(long) == pytest.approx({"pelvis": long.p_male})
    assert list(lines(only(grave(hip)))) == ["size"]


def test_the_measured_skull_and_the_limbs_give_one_answer():
    both = only(grave(bone("cranium_bizygomatic_breadth", 142.0), bone("femur_head_diameter", 47.0, "left")))
    assert both.references == ("unburnt", "skull") and both.p_male > max(lines(both)["skull"], lines(both)["size"])


def test_people_sexed_by_the_pelvis_anchor_the_others_and_count_once_for_themselves():
    burials = adult_cemetery("unburnt", ["femur_head_diameter"], 8, 4, size=0.93)
    scored = [replace(burial, fragments=burial.fragments + pelvis(True)) for burial in burials[:4]] + burials[4:]
    before, after = assess(burials), assess(scored)
    assert all(
        new.estimates[0].p_male > old.estimates[0].p_male for old, new in zip(before[4:], after[4:], strict=True)
    )
    assert "4 sexed by the pelvis" in after.sites["S"].used
    alone = assess([scored[0], *burials[1:]])[0].estimates[0]
    assert lines(alone)["size"] == pytest.approx(before[0].estimates[0].p_male)
    assert assess(scored[:1], sites=after.sites)[0].estimates[0].p_male == pytest.approx(after[0].estimates[0].p_male)


def test_a_calibration_serves_a_measurement_that_nobody_at_the_site_had():
    sites = assess(adult_cemetery("unburnt", ["femur_head_diameter"], 30, 30, size=0.9)).sites
    newcomer = replace(grave(bone("humerus_head_vertical", 41.0, age="adult")), label="new", site=sites["S"].site)
    assert assess([newcomer], sites=sites)[0].estimates[0].p_male > only(newcomer).p_male + 0.3


def test_measure_next_points_to_the_pelvis_and_the_shares_add_up():
    (result,) = assess(
        [
            grave(
                bone("femur_head_diameter", 43.0),
                bone("sciatic_notch", 2.0),
                bone("glabella", 4.0),
                bone("mastoid_process", 2.0),
            )
        ]
    )
    explanation = explain(result, result.estimates[0])
    assert MEASUREMENT_TYPES[explanation.measure_next[0][0]].evidence == "pelvis"
    assert "sciatic_notch" not in dict(explanation.measure_next)
    assert {score.key: np.sign(score.log_odds) for score in explanation.scores} == {
        "sciatic_notch": -1,
        "glabella": 1,
        "mastoid_process": -1,
    }
    total = sum(part.log_odds for part in (*explanation.contributions, *explanation.scores))
    assert total == pytest.approx(logit(result.estimates[0].p_male))


def propose(*fragments, **states):
    """Return what to measure next, with both sides of each named bone ticked as given."""
    ticks = {one: states[one.element] for one in BONES.values() if one.element in states}
    (result,) = assess([grave(*fragments, inventories=(Inventory().with_states(ticks),) if ticks else ())])
    return [MEASUREMENT_TYPES[key] for key, _ in explain(result, result.estimates[0]).measure_next]


@pytest.mark.parametrize("fragments", [(), (LARGE_HEAD,), (bone("humerus_length", 300.0),), (bone("glabella", 3.0),)])
def test_with_no_pelvic_score_measure_next_says_to_look_at_the_pelvis(fragments):
    assert propose(*fragments)[0].evidence == "pelvis"


def test_measure_next_leaves_out_what_is_ticked_as_missing():
    assert not {"os_coxae", "pelvis"} & {kind.element for kind in propose(LARGE_HEAD, os_coxae="absent")}
    of_hip = {kind.key for kind in propose(LARGE_HEAD, os_coxae="sciatic_notch") if kind.element == "os_coxae"}
    assert "sciatic_notch" in of_hip and "ventral_arc" not in of_hip
    no_skull = {one.element: "absent" for one in BONES.values() if ELEMENTS[one.element].region == "skull"}
    assert "skull" not in {kind.evidence for kind in propose(LARGE_HEAD, **no_skull)}
