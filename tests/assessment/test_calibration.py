from dataclasses import replace

import numpy as np
import pytest

from fieldsex import assess, explain
from fieldsex.methods.normal_model.site_grid import MALE_PROPORTION_GRID, compute_log_proportion_prior
from fieldsex.records.burial import Individual
from fieldsex.records.site import Site
from tests.builders import adult_cemetery, bone, grave, only

HEAD = ["femur_head_diameter"]


def p_male(findings):
    return np.array([result.estimates[0].p_male for result in findings])


def right(findings, men):
    return np.mean((p_male(findings) > 0.5) == (np.arange(len(findings)) < men))


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("unburnt", HEAD),
        ("calcined", ["radius_head_max", "talus_trochlea_length"]),
        ("sections_humerus", ["humerus_area_50", "humerus_area_80"]),
    ],
)
def test_calibration_finds_a_small_people_and_sexes_them_better(name, keys):
    burials = adult_cemetery(name, keys, 100, 100, size=0.93)
    plain, fitted = assess(burials, calibrate=False), assess(burials)
    assert right(fitted, 100) > right(plain, 100) + 0.05
    assert fitted.sites["S"].sizes[0].percent == pytest.approx(-7, abs=2.5)
    assert "smaller than the reference" in plain.sites["S"].advice and "would change" in plain.sites["S"].advice
    assert "not calibrated" in plain.sites["S"].used and "calibrated with the" in fitted.sites["S"].used
    assert fitted.sites["S"].sizes[0].anchors == 0 and "known sex" not in fitted.sites["S"].used
    assert ("as they do in unburnt bone" in fitted.sites["S"].used) == (name != "unburnt")
    assert fitted[0].estimates[0].calibrated and not plain[0].estimates[0].calibrated


def test_a_site_like_the_reference_gets_no_advice():
    assert assess(adult_cemetery("unburnt", HEAD, 30, 30), calibrate=False).sites["S"].advice == ""


def test_one_person_alone_gets_the_uncalibrated_answer():
    burial = grave(bone("femur_head_diameter", 45.0), bone("humerus_length", 290.0))
    assert only(burial, calibrate=True).p_male == pytest.approx(only(burial, calibrate=False).p_male)


def test_a_known_sex_informs_the_others_and_never_its_owner():
    burials = adult_cemetery("unburnt", HEAD, 6, 6, known=4)
    answers = [
        p_male(
            assess(
                [replace(burials[0], individuals=(Individual("1", "adult", molecular=sex),)), *burials[1:]],
                calibrate=True,
            )
        )
        for sex in ("M", "F", "")
    ]
    assert [p[0] for p in answers] == pytest.approx([answers[0][0]] * 3, abs=1e-9)
    assert (answers[0][1:] > answers[1][1:]).all()


def with_sex(burials, place, sex):
    return [
        replace(b, individuals=(Individual("1", "adult", sex=sex),)) if n == place else b for n, b in enumerate(burials)
    ]


def test_a_known_sex_does_not_reach_its_owner_through_the_rule_that_declines():
    burials = [
        replace(b, individuals=(Individual("1", "adult", sex="M"),))
        for b in adult_cemetery("unburnt", HEAD, 7, 0, size=0.95)
    ]
    as_man, as_woman = (assess(with_sex(burials, 0, sex), calibrate=True) for sex in "MF")
    assert as_man.sites["S"].sizes[0].declined and not as_woman.sites["S"].sizes[0].declined
    assert p_male(as_man)[0] == pytest.approx(p_male(as_woman)[0], abs=1e-9)


def test_a_known_sex_does_not_reach_its_owner_through_a_scan_or_a_namesake():
    callipers, scans = adult_cemetery("unburnt", HEAD, 4, 4), adult_cemetery("sections_tibia", ["tibia_area_50"], 4, 4)
    burials = [replace(a, label="", fragments=a.fragments + b.fragments) for a, b in zip(callipers, scans, strict=True)]
    as_man, as_woman = (p_male(assess(with_sex(burials, 0, sex), calibrate=True)) for sex in "MF")
    assert as_man[0] == pytest.approx(as_woman[0], abs=1e-9) and as_man[1] != as_woman[1]


def test_regions_under_one_site_code_are_calibrated_apart():
    small = adult_cemetery("unburnt", HEAD, 10, 10, size=0.93, site=Site(region="africa"))
    large = adult_cemetery("unburnt", HEAD, 10, 10, size=1.07, site=Site(region="modern"))
    both = assess(small + large, calibrate=True)
    assert p_male(both)[:20] == pytest.approx(p_male(assess(small, calibrate=True)))
    assert sorted(fit.site.region for fit in both.sites.values()) == ["africa", "modern"]


def test_calibration_does_not_hide_a_site_read_in_the_wrong_condition():
    burials = adult_cemetery("unburnt", ["radius_head_max"], 10, 10, size=0.85)
    assert "fit calcined bone" in assess(burials, calibrate=True).sites["S"].advice


def test_order_changes_nothing():
    burials = adult_cemetery("unburnt", [*HEAD, "humerus_length"], 10, 10, size=1.05)
    assert p_male(assess(burials[::-1], calibrate=True))[::-1] == pytest.approx(p_male(assess(burials, calibrate=True)))


def test_mixed_and_flagged_burials_do_not_steer():
    burials = adult_cemetery("unburnt", HEAD, 5, 5)
    large = bone("femur_head_diameter", 52.0, "left", condition="unburnt")
    doubted = [
        replace(burials[0], label=f"x{i}", fragments=(large, other))
        for i, other in enumerate([large, bone("patella_thickness", 175.0)])
    ]
    assert p_male(assess(burials + doubted, calibrate=True)[:10]) == pytest.approx(
        p_male(assess(burials, calibrate=True))
    )


@pytest.mark.parametrize(("men", "known"), [(150, 0), (15, 12)])
def test_it_declines_on_one_sex_unless_that_is_expected(men, known):
    burials = adult_cemetery("unburnt", ["humerus_distal_articular_breadth"], men, 0, known=known)
    declined = assess(burials, calibrate=True)
    assert "one sex" in declined.sites["S"].advice and "not calibrated" in declined.sites["S"].used
    assert p_male(declined) == pytest.approx(p_male(assess(burials, calibrate=False)))
    stated = assess(burials, calibrate=True, prior_male=0.95)
    assert stated[0].estimates[0].calibrated and right(stated, men) > 0.9


def test_one_burial_assessed_with_its_seasons_sites_equals_the_batch():
    season = assess(adult_cemetery("unburnt", HEAD, 10, 10, size=0.93), calibrate=True)
    (alone,) = assess([season[3].burial], sites=season.sites)
    assert alone.estimates[0].p_male == pytest.approx(season[3].estimates[0].p_male)
    moved, plain = (explain(alone, alone.estimates[0], sites).contributions[0].curve for sites in (season.sites, None))
    assert moved.male < 0.97 * plain.male


def in_sites_of(size, burials):
    return [replace(burial, site=Site(f"S{n % (len(burials) // size)}")) for n, burial in enumerate(burials)]


def test_sites_of_different_size_keep_their_own():
    small = adult_cemetery("unburnt", HEAD, 10, 10, size=0.93)
    large = adult_cemetery("unburnt", HEAD, 10, 10, size=1.07, site=Site("T"))
    together = assess(large + small).sites
    for code, burials in (("S", small), ("T", large)):
        assert together[code].sizes[0].percent == pytest.approx(assess(burials).sites[code].sizes[0].percent, abs=1)


@pytest.mark.parametrize("size", [1, 3])
def test_small_sites_gain_from_each_other(size):
    burials = in_sites_of(size, adult_cemetery("unburnt", HEAD, 60, 60, size=1.07))
    together = assess(burials)
    assert right(together, 60) > right(assess(burials, calibrate=False), 60) + 0.08
    steering = sum(bool(fit.sizes) for fit in together.sites.values())
    assert f"draws on {steering - 1} other sites" in together.sites["S0"].used
    assert p_male(assess(burials[::-1]))[::-1] == pytest.approx(p_male(together))
    assert p_male(assess(burials[5:9], sites=together.sites)) == pytest.approx(p_male(together)[5:9])


def test_a_known_sex_reaches_other_sites_and_does_not_come_back():
    burials = in_sites_of(2, adult_cemetery("unburnt", HEAD, 6, 6, known=4))
    as_man, as_woman = (p_male(assess(with_sex(burials, 0, sex))) for sex in "MF")
    assert as_man[0] == pytest.approx(as_woman[0], abs=1e-9) and as_man[1] > as_woman[1]


def test_a_sex_that_size_contradicts_still_anchors():
    burials = [grave(bone("femur_head_diameter", 50.0)), *adult_cemetery("unburnt", HEAD, 4, 4)]
    findings = assess(with_sex([replace(burial, site=Site("S")) for burial in burials], 0, "F"))
    assert "sex_conflict" in [flag.kind for flag in findings[0].estimates[0].flags]
    assert findings.sites["S"].sizes[0].anchors == 1


def test_a_possible_child_does_not_steer():
    burials = adult_cemetery("unburnt", HEAD, 5, 5)
    findings = assess([*burials, replace(grave(bone("femur_length", 345.0)), label="x", site=Site("S"))])
    assert "possible_child" in [flag.kind for flag in findings[-1].estimates[0].flags]
    assert p_male(findings[:10]) == pytest.approx(p_male(assess(burials)))


@pytest.mark.parametrize("share", [0.05, 0.3, 0.5, 0.95])
def test_the_prior_on_the_share_of_men_has_the_stated_mean(share):
    assert np.exp(compute_log_proportion_prior(share)) @ MALE_PROPORTION_GRID == pytest.approx(share)


def test_a_region_moves_the_reference():
    burial = grave(bone("radius_head_max", 21.5))
    assert only(burial, region="modern").p_male < 0.5 < only(burial).p_male < only(burial, region="Asia-Pacific").p_male
