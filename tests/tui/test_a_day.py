"""Recording in the app, on what is shown and on what is stored."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from textual.worker import WorkerFailed

from fieldsex.errors import FieldsexError
from fieldsex.files import find_home_folder
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.site import Site
from fieldsex.storage import Season
from fieldsex.tui.app import FieldApp


def values(burial):
    return [[take.value for take in fragment.measurements] for fragment in burial.fragments]


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_a_day_in_the_finds_hut(using, stored, size):
    async with using(size) as user:
        assert "Start a season here?" in user.sees
        await user.type("NAR\n")
        assert "Where are these people from?" in user.sees
        await user.type("eu\n")
        await user.press("ctrl+n")
        await user.type("112\n")
        assert "Which rite?" in user.sees
        await user.type("c\n")
        assert "Burial 112 · cremation" in user.sees

        await user.type("rad head L 19,8")
        assert "Enter saves: left radius head diameter 19.8 mm" in user.sees
        assert not stored().fragments
        await user.type("\n")
        assert values(stored()) == [[19.8]]
        for shown in ("MNI 1", "% male)", "█", "▲", "Measure next", "CRISP M", "Weight of each value"):
            assert shown in user.sees

        await user.type("rad head L 16.9\n")
        for shown in ("2 × left radius (head)", "at least 2 people", "looks M", "looks F", "Second take", "Correction"):
            assert shown in user.sees
        await user.press("f5")
        assert "Sort 2 of 2 fragments into 2 individuals?" in user.sees
        assert [fragment.individual for fragment in stored().fragments] == ["", ""]
        await user.press("f5")
        assert [fragment.individual for fragment in stored().fragments] == ["1", "2"]
        assert "Individual 2 F" in user.sees
        assert "Duplicate" not in user.sees
        await user.press("ctrl+z")
        assert [fragment.individual for fragment in stored().fragments] == ["", ""]
        assert "Duplicate" in user.sees
        await user.press("ctrl+y")

        await user.type("patella thick 175\n")
        assert "Did you mean 17.5?" in user.sees
        await user.press("f5")
        assert "Implausible" not in user.sees
    assert values(stored()) == [[19.8], [16.9], [17.5]]
    assert stored().site == Site("NAR", region="europe", calibrated=True)
    async with using(size) as user:
        assert "112 cremation 2 M?, F?" in user.sees
        await user.press("enter")
        assert "17.5" in user.sees


async def test_declining_to_start_leaves_no_file(using, path):
    async with using() as user:
        await user.pilot.press("escape")
    assert not path.exists()


async def test_callipers_fill_the_form_as_fast_as_they_type(using, urn, stored):
    async with using() as user:
        await user.press("enter")
        await user.type("hum L")
        await user.press("f2")
        assert "Top to bottom margin" in user.sees
        assert "Head diameter usually" in user.sees
        await user.type("40.10\n20.20\n\n170.0\n")
        assert "Did you mean 17?" in user.sees
        await user.press("f5 escape")
        assert values(stored()) == [[40.1], [20.2], [17]]
        await user.type("rad head L 19.8\nrad head R 19.9\ndens ap 9.9\n")
    assert values(stored())[3:] == [[19.8], [19.9], [9.9]]


async def test_callipers_set_nothing_off_by_accident(using, urn, path):
    async with using() as user:
        before = path.read_bytes()
        for keys in ("", "ctrl+u ctrl+p", "escape enter", "ctrl+u f2", "escape ctrl+e", "escape ctrl+r"):
            await user.press(keys)
            screens = list(user.app.screen_stack)
            await user.type("19.80\n")
            assert user.app.screen_stack == screens
        assert path.read_bytes() == before


async def test_flags_stay_until_settled(using, urn, stored):
    async with using() as user:
        await user.press("enter")
        await user.type("rad head L 19.8\nrad head L 19.6\ndens\ndens\n")
        assert "1 of 2" in user.sees
        await user.press("f8")
        await user.type("12.5\n")
        assert "with a reason" in user.sees
        await user.press("ctrl+u")
        await user.type("Two bags of one bone\n")
        assert stored().dismissals[0].reason == "Two bags of one bone"
        await user.press("escape ctrl+g")
        assert "112 duplicate 2 × left radius" in user.sees
        await user.press("enter f6")
        assert values(stored()) == [[19.8, 19.6], [], []]
        assert "to settle" not in user.sees
        await user.press("down down ctrl+a")
        await user.type("stray\n")
    assert stored().fragments[-1].stray


async def test_records_are_edited_deleted_and_restored(using, urn, stored):
    async with using() as user:
        await user.press("enter")
        await user.type("rad head L 19.8\n")
        await user.press("f3")
        await user.type("19.6 est\n\nr\n")
        await user.press("escape f4")
        await user.type("soon\n")
        assert "“soon” cannot be read as age" in user.sees
        await user.press("ctrl+u")
        await user.type("30-40\nm?")
        await user.press("escape ctrl+w")
        await user.type("512\n0\n")
        await user.press("escape ctrl+b down down")
        await user.type("Trench 4")
        await user.press("escape ctrl+r")
        assert "Correct radius head diameter from 19.8 to 19.6 est" in user.sees
        await user.press("escape ctrl+d")
        assert not stored().fragments
        await user.press("ctrl+r ctrl+r enter escape ctrl+d")
        assert "Delete burial 112, with its 1 fragment?" in user.sees
        await user.press("enter")
        assert stored().fragments
        await user.press("ctrl+d down enter")
        assert "No burials" in user.sees
        await user.press("ctrl+z")
    burial = stored()
    [fragment], [person], [weights] = burial.fragments, burial.individuals, burial.weights
    assert (fragment.side, fragment.measurements[0].value, fragment.measurements[0].status) == (
        "right",
        19.6,
        "estimated",
    )
    assert (person.age, person.morphology, burial.area) == ("30-40", "M?", "Trench 4")
    assert (weights.over_10, weights.from_5_to_10, weights.from_2_to_5) == (512, 0, None)


async def test_undoing_what_is_open_closes_it(using, urn):
    async with using() as user:
        await user.press("enter")
        await user.type("dens\n")
        await user.press("f3 ctrl+z")
        assert "0 fragments" in user.sees
        await user.press("ctrl+z")
        assert "No burials" in user.sees


async def test_text_shows_as_typed(using, path):
    odd = "[/] Τάφος [b]"
    with Season.open(path, create=True) as season:
        fragment = Fragment("femur", note="femur [left] \x1b[31m", individual=odd)
        season.save(None, Burial(odd, (fragment,), Site(odd), "cremation"), odd)
    async with using((140, 40)) as user:
        for keys in ("", "f2", "f3", "escape escape ctrl+n", "escape enter", "f4", "escape ctrl+a", "escape ctrl+r"):
            await user.press(keys)
            assert odd in user.sees, keys
        await user.press("escape")
        assert "femur [left]" in user.sees
        assert "\x1b" not in user.sees
        await user.type("[/] [bold red]")
        assert "“[/] [bold red]” fits no field" in user.sees


@pytest.mark.parametrize(("pragma", "said"), [("query_only = ON", "read-only"), ("max_page_count = 1", "disk is full")])
async def test_a_failed_save_keeps_what_was_typed(using, urn, stored, pragma, said):
    line = "rad head L 19.8 note " + "x" * 5000
    async with using() as user:
        await user.press("enter")
        database = user.app.session.season.log.database
        database.execute(f"PRAGMA {pragma}")
        user.app.top_screen.text_line.set_text(line)
        await user.press("enter")
        assert said in user.sees
        assert "Saved" not in user.sees
        assert user.app.top_screen.text_line.value == line
        database.executescript("PRAGMA query_only = OFF; PRAGMA max_page_count = 100000")
        await user.press("enter")
    assert values(stored()) == [[19.8]]


async def test_a_second_program_is_waited_for_and_its_work_shown(using, urn, path, stored):
    async with using() as user:
        await user.press("enter")
        user.app.session.season.log.database.execute("PRAGMA busy_timeout = 10")
        await user.type("rad head L 19.8")
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            await user.press("enter")
            assert "in use by another program" in user.sees
        with Season.open(path) as season:
            season.save(stored(), replace(stored(), fragments=(Fragment("hyoid"),)), "Add")
        await user.press("enter")
        assert "hyoid" in user.sees
        assert ": left radius head diameter 19.8 mm" in user.sees
    assert sorted(values(stored())) == [[], [19.8]]


def test_a_foreign_file_is_refused_before_the_app_starts(path):
    path.write_text("graves")
    with pytest.raises(FieldsexError, match="not a fieldsex season"):
        FieldApp(path)
    assert path.read_text("utf-8") == "graves"


async def test_an_unexpected_error_keeps_the_data_and_names_its_log(using, urn, stored, monkeypatch, capfd):
    with pytest.raises(ZeroDivisionError):
        async with using() as user:
            await user.press("enter")
            await user.type("rad head L 19.8\ndens ap 9")
            monkeypatch.setattr(Season, "save", lambda *_: 1 / 0)
            await user.pilot.press("enter")
    said = user.app.farewell
    [log] = (find_home_folder() / "logs").iterdir()
    details = log.read_text("utf-8")
    assert "ZeroDivisionError" in details
    assert "in save_edit" in details
    assert not any(record in details for record in ("dens ap 9", "radius_head_max", "Burial("))
    assert str(log) in said
    assert "dens ap 9" in said
    assert "Traceback" not in said + "".join(capfd.readouterr())
    assert values(stored()) == [[19.8]]


async def test_an_error_in_the_background_is_logged_without_the_records(using, urn, monkeypatch):
    with pytest.raises(WorkerFailed):
        async with using() as user:
            monkeypatch.setattr("fieldsex.editing.session.fit_season", lambda *_: 1 / 0)
            await user.type("\nrad head L 19.8\n")
    assert "unexpected error" in user.app.farewell
    [log] = (find_home_folder() / "logs").iterdir()
    assert "ZeroDivisionError" in log.read_text("utf-8")
    assert "Burial(" not in log.read_text("utf-8")
