"""The season screen, and the tasks that start from it."""

import shutil
from dataclasses import replace

from pypdf import PdfReader

from fieldsex import __version__
from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment import assess
from fieldsex.demo import simulate_burials
from fieldsex.records.site import Site
from fieldsex.reports.phrases import format_sex_result
from fieldsex.reports.selection import assess_selection
from fieldsex.reports.tally import SEX_GROUPS, count_people
from fieldsex.storage import Season
from fieldsex.sync import merge
from fieldsex.tui.background_assessor import BackgroundAssessor
from scripts.simulated_bones import build_femur, save_mesh


def findings(path):
    with Season.open(path) as season:
        return assess(season.burials())


def test_the_simulation_is_seeded_and_has_each_kind_of_burial():
    burials = simulate_burials(40, seed=2)
    assert burials == simulate_burials(40, seed=2) != simulate_burials(40, seed=3)
    found = assess(burials)
    assert {burial.rite for burial in burials} == {"cremation", "inhumation", "disarticulated"}
    assert {"duplicate", "implausible"} <= {flag.kind for one in found for flag in one.open_flags}
    assert any(flag.dismissal for one in found for flag in one.flags)
    assert "simulated" in burials[0].site.name.lower()


def test_the_bare_command(run, path):
    assert run("--version").out == f"fieldsex {__version__}\n"
    for arguments in ((), ("demo",)):
        refused = run(*arguments)
        assert (refused.status, "needs a terminal" in refused.err) == (2, True)


def test_db_before_a_command_is_not_ignored(run, demo, path):
    path.rename("other.db")
    assert run("--db", "other.db", "check").status == 1


async def test_totals_search_help_palette_and_theme(using, demo, path):
    total = count_people(findings(path))
    men, women = (total.count(*SEX_GROUPS[sex]) for sex in ("male", "female"))
    async with using() as user:
        assert f"40 burials · MNI {total.mni} · {men} male · {women} female" in user.sees
        await user.type("flagged crem")
        assert "3 cremation" in user.sees
        assert "inhumation" not in user.sees
        await user.press("ctrl+u")
        await user.type("male")
        assert f"{men} male · 0 female" in user.sees
        await user.press("ctrl+u pagedown pagedown pagedown")
        assert "> 40 disarticulated" in user.sees
        await user.type("77b")
        await user.press("ctrl+n enter")
        assert "Burial 77b · " in user.sees
        await user.press("f1")
        assert "rad head L 19,8" in user.sees
        await user.press("escape ctrl+p")
        await user.type("sunlight\n")
    async with using() as user:
        assert user.app.theme == "sunlight"


async def test_calibration_is_warned_of_and_gives_the_figures_of_a_report(using, path, monkeypatch):
    def larger(fragment):
        return replace(
            fragment,
            measurements=tuple(
                m if MEASUREMENT_TYPES[m.key].is_score else replace(m, value=m.value * 1.09)
                for m in fragment.measurements
            ),
        )

    graves = [b for b in simulate_burials(120, seed=1) if b.rite == "inhumation"]
    with Season.open(path, create=True) as season:
        season.import_burials(replace(b, fragments=tuple(map(larger, b.fragments))) for b in graves)
        season.save_site(replace(season.sites()[0], calibrated=False))
    async with using() as user:
        assert "advice on site DEMO" in user.sees
        await user.press("f2")
        for shown in ("larger than the reference", "would change", "Reference F", "This site"):
            assert shown in user.sees
        await user.press("f3 down down down down down down")
        assert "both sexes were buried here" in user.sees
        await user.type("y")
        await user.press("escape escape enter")
        [estimate] = findings(path)[0].estimates
        assert estimate.calibrated
        assert format_sex_result(estimate.sex, estimate.p_male) in user.sees
        assert "calibrated" in user.sees
        assert "provisional" not in user.sees
        monkeypatch.setattr(BackgroundAssessor, "start_next_job", lambda _: None)
        await user.type("hyoid\n")
        assert "provisional" in user.sees


async def test_a_missing_reference_is_replaced_as_in_the_catalogue(using, urn, path, stored):
    with Season.open(path) as season:
        season.save_site(Site("NAR", reference="on another laptop"))
    async with using() as user:
        await user.type("\nrad L<f2>19.8\n<escape><f3><escape>patella thick 175\n")
        [estimate] = assess_selection([stored()])[0].estimates
        for shown in (format_sex_result(estimate.sex, estimate.p_male), "Site settings in doubt", "Did you mean 17.5?"):
            assert shown in user.sees
        await user.press("escape f2")
        assert "is not on this laptop" in user.sees
        await user.type("<f3>Narde\n")
    assert stored().site == Site("NAR", "Narde", reference="on another laptop")


async def test_a_setting_that_cannot_be_used_stops_estimates_but_not_recording(using, urn, path, stored):
    with Season.open(path) as season:
        season.save_site(Site("NAR", region="atlantis"))
    async with using() as user:
        await user.type("\nlunate L<f2>14.1\n<escape><f3><escape>")
        assert "Nobody can be estimated" in user.sees
        await user.type("<escape><f2><f3><down><down><down>eu\n<escape><escape>")
        assert "male)" in user.sees
    assert stored().fragments[0].measurements[0].value == 14.1


async def test_every_command_answers_in_an_empty_season(using, path):
    Season.open(path, create=True).close()
    async with using() as user:
        for key, said in (("ctrl+f", "no burial here"), ("ctrl+d", "no burial here"), ("ctrl+z", "nothing to reverse")):
            await user.press(key)
            assert said in user.sees
        for key, said in (("f2", "needs 5"), ("ctrl+g", "There are none"), ("ctrl+r", "Nothing has been deleted")):
            await user.press(key)
            assert said in user.sees
            await user.press("escape")
        await user.press("ctrl+e enter")
        assert "Wrote" in user.sees


async def test_a_table_is_previewed_then_imported(using, urn, path, stored):
    path.with_name("old graves.csv").write_text("grave;radius_head_max\n7;19,8\n8;17,0\n")
    async with using() as user:
        await user.press("ctrl+o")
        await user.type("nothing.csv\n")
        assert "×" in user.sees
        await user.press("ctrl+u")
        await user.type("old")
        await user.press("tab enter")
        assert "Type its condition here" in user.sees
        await user.type("ca\n")
        assert "Would add 2 burials" in user.sees
        assert len(findings(path)) == 1
        await user.press("f5")
        assert "Added 2 burials" in user.sees
        assert "3 burials" in user.sees
    assert (stored("7").site.code, stored("7").condition_of(stored("7").fragments[0])) == ("NAR", "calcined")


async def test_a_folder_of_scans_shows_outlines_and_the_ensemble(using, path, stored):
    Season.open(path, create=True).close()
    (folder := path.with_name("scans")).mkdir()
    save_mesh(folder / "12.ply", build_femur())
    (folder / "13.obj").write_text("not a mesh")
    async with using((140, 40)) as user:
        await user.press("ctrl+o")
        await user.type("scans\n")
        assert "Left out" in user.sees
        await user.press("f5 enter")
        for shown in ("sections (61 values)", "20% 35% 50% 65% 80%", "Long-bone ensemble"):
            assert shown in user.sees
        assert sum(char in "▀▄█" for char in user.sees) > 40
    assert stored("12").fragments[0].scan.file == "12.ply"


async def test_the_catalogue_and_a_sheet_are_exported(using, urn, path):
    async with using() as user:
        await user.press("enter")
        await user.type("rad head L 19.8\n")
        await user.press("ctrl+e enter")
        assert "Wrote" in user.sees
        await user.press("escape escape ctrl+e enter escape ctrl+e enter")
        assert "Wrote" in user.sees
    for name in ("burial-112.pdf", "catalogue.pdf"):
        assert "19.8" in "".join(page.extract_text() for page in PdfReader(path.with_name(name)).pages)


async def test_a_file_of_the_users_own_is_replaced_only_on_request(using, urn, path):
    (mine := path.with_name("catalogue.pdf")).write_text("my thesis")
    async with using() as user:
        await user.press("ctrl+e enter")
        assert "Replace catalogue.pdf?" in user.sees
        await user.press("enter enter enter")
        assert mine.read_text() == "my thesis"
        await user.press("enter down enter")
        assert "Wrote" in user.sees
    assert PdfReader(mine).pages


async def test_an_import_fills_only_blank_ages(using, urn, path, stored):
    path.with_name("t.csv").write_text("grave,condition,age,femur_head_diameter\n7,unburnt,,44\n8,unburnt,child,30\n")
    async with using() as user:
        await user.type("<ctrl+o>t.csv<down><down>adult\n")
        await user.press("f5")
    assert [assess_selection([stored(label)])[0].estimates[0].age for label in "78"] == ["adult", "child"]


async def test_search_reaches_the_fields_of_fragments_and_follows_an_edit(using, urn):
    async with using() as user:
        await user.type("cattle")
        assert "No burial matches" in user.sees
        await user.type("<escape>\nfemur L head species cattle\n<escape>cattle")
        assert "1 burial of 1" in user.sees


async def test_a_click_selects_a_row_or_runs_a_hinted_key(using, demo):
    async with using() as user:
        await user.pilot.click("RowList", offset=(5, 3))
        await user.settle()
        assert "> 3 " in user.sees
        await user.pilot.click("KeyHints", offset=(2, 0))
        await user.settle()
        assert "Typing always goes to the line" in user.sees


async def test_the_demo_never_syncs(using, demo):
    async with using() as user:
        user.app.is_demo = True
        await user.press("f4")
        assert "The demo does not sync" in user.sees


async def test_sync_brings_a_conflict_that_one_key_settles(using, urn, path, stored, monkeypatch):
    (stick := path.with_name("stick")).mkdir()
    with monkeypatch.context() as patch:
        patch.setenv("FIELDSEX_HOME", str(path.with_name("other")))
        with Season.open(shutil.copy(path, "other.db")) as other:
            other.save(stored(), replace(stored(), area="north"), "Edit")
            merge(other, stick)
    with Season.open(path) as season:
        season.save(stored(), replace(stored(), area="south"), "Edit")
    async with using() as user:
        await user.press("f4")
        await user.type("stick\n")
        assert "1 conflict" in user.sees
        await user.press("escape ctrl+g enter")
        await user.press("f5" if "F5 north" in user.sees or "F5 “north" in user.sees else "f6")
        assert "Conflict" not in user.sees
    assert stored().area == "north"
    assert (stick / "fieldsex-catalogue.pdf").exists()
