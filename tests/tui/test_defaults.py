"""What the app shows when nobody has changed a setting."""

from dataclasses import replace

import pytest

from fieldsex.demo import simulate_burials
from fieldsex.records.burial import Burial, Fragment, Measurement
from fieldsex.records.site import Site
from fieldsex.reports.phrases import format_sex_result
from fieldsex.reports.selection import assess_selection
from fieldsex.storage import Season
from fieldsex.tui.background_assessor import BackgroundAssessor


def start(path, rite):
    with Season.open(path, create=True) as season:
        season.save(None, Burial("112", site=Site("NAR"), rite=rite), "Add")


def reported(path):
    with Season.open(path) as season:
        return {one.burial.id: [e.p_male for e in one.estimates] for one in assess_selection(season.burials())}


async def test_a_new_season_accepts_that_the_region_is_not_known(using, path):
    async with using() as user:
        await user.type("NAR\n\n")
        assert "don't know" in user.sees
        assert not path.exists()
        await user.type("d\n")
        assert list(user.app.session.sites.values()) == [Site("NAR", calibrated=True)]


async def test_every_estimate_is_the_reports_or_is_marked_provisional(using, path, monkeypatch):
    monkeypatch.setattr("fieldsex.tui.background_assessor.SMALL_SEASON", 10)
    graves = [one for one in simulate_burials(60, seed=1) if one.rite == "inhumation"]
    with Season.open(path, create=True) as season:
        season.import_burials(replace(one, site=Site("B" if n > 2 else "A")) for n, one in enumerate(graves))
    async with using() as user:
        session = user.app.session
        await user.type("\n")
        assert "Calibration assumes both sexes" in user.sees
        for keys in ("", "femur L head 47\n", "dna F\n", "<ctrl+z>"):
            await user.type(keys)
            expected = reported(path)
            for burial_id, found in session.assessments.items():
                assert [one.p_male for one in found.estimates] == pytest.approx(expected[burial_id])
            [estimate] = session.assessments[user.app.top_screen.burial_id].estimates
            assert estimate.calibrated
            assert format_sex_result(estimate.sex, estimate.p_male) in user.sees
            assert "provisional" not in user.sees
        monkeypatch.setattr(BackgroundAssessor, "start_next_job", lambda _: None)
        await user.type("hyoid\n")
        assert "provisional" in user.sees
        assert all(map(session.is_provisional, session.sites.values()))


async def test_dna_outranks_size(using, path):
    start(path, "inhumation")
    async with using() as user:
        await user.type("\nfemur L head 47.5\nfemur L length 455\nmorphology F\ndna F\n")
        for shown in ("Individual 1 F (DNA or peptides)", "Bones alone: M", "disagrees", "F5 Review the evidence"):
            assert shown in user.sees
        await user.press("f5")
        assert "Individuals of burial 112" in user.sees
        await user.type("<escape><escape>female")
        for shown in ("F (DNA) · bones M", "0 male · 1 female", "DNA or peptides 1"):
            assert shown in user.sees


@pytest.mark.parametrize(("keys", "age"), [("<f5>", "adult"), ("<f6>10-12\n<escape>", "10-12")])
async def test_a_possible_child_is_settled_from_the_banner(using, path, stored, keys, age):
    start(path, "inhumation")
    async with using() as user:
        await user.type("\nfemur L length 345\n")
        assert "F5 It is an adult F6 Record the age" in user.sees
        await user.type(keys)
        assert "Record the age" not in user.sees
        assert ("female)" in user.sees) == (age == "adult")
    assert stored().individuals[0].age == age


async def test_a_contradicted_condition_is_settled_by_recording_the_rite(using, path, stored):
    bone = Fragment("radius", "left", (Measurement("radius_head_max", 19.8),), implied_condition="unburnt")
    with Season.open(path, create=True) as season:
        season.save(None, Burial("112", (bone,), notes="cremation"), "Add")
    async with using() as user:
        await user.press("enter")
        assert "F5 Record the rite" in user.sees
        await user.type("<f5>c\n<escape>")
        assert "% male)" in user.sees
    assert stored().rite == "cremation"


async def test_animal_bone_is_listed_but_not_scored(using, path, stored):
    start(path, "inhumation")
    async with using() as user:
        await user.type("\nfemur L head 48\n<f3><pagedown><up>cattle<escape>")
        assert "cattle: L femur" in user.sees
        assert "male)" not in user.sees
        await user.type("<f3><pagedown><up>Human<escape>")
        assert "male)" in user.sees
    assert stored().fragments[0].species == ""


async def test_a_form_measures_one_loose_bone(using, path, stored):
    start(path, "disarticulated")
    async with using() as user:
        await user.type("\nhumerus R whole unburnt\nhumerus R<f2>310\n45\n<ctrl+n>300\n44\n<escape>")
    assert [[take.value for take in one.measurements] for one in stored().fragments] == [[], [310, 45], [300, 44]]


async def test_a_child_known_from_a_loose_bone_is_counted(using, path):
    start(path, "disarticulated")
    async with using() as user:
        await user.type("\nfemur L head 44 unburnt age adult\ntemporal L petrous child\n<escape>")
        assert "MNI 2 · 0 male · 0 female · 2 unsexed" in user.sees


async def test_invisible_characters_make_no_second_label(using, urn, stored):
    async with using() as user:
        await user.type("<ctrl+n>11\u200b2\n")
        assert "already" in user.sees
        await user.type("<escape>11\u200b2\ndens ind 2\nhyoid ind \ufeff2\n")
    assert [fragment.individual for fragment in stored().fragments] == ["2", "2"]
