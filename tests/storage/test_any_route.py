"""The same records give the same results, however they are split over files, imports and laptops."""

import csv
import random
from dataclasses import replace

import pytest

from fieldsex import Burial, Individual, Season, assess
from fieldsex.editing.entry_line import parse_line
from fieldsex.importers.inputs import read_files
from tests.storage.season_edits import exchange, only_burial

SIZES = {"FHD": 43, "FML": 430, "HHD": 42, "HML": 310, "TPB": 70, "Radius: max. head diameter": 20}


def invent_rows(chance):
    """Rows about one or two burials. No measurement is given twice, since an import takes that for a repeat."""
    rows, is_crisp = [], chance.random() < 0.2
    for burial in "12"[: chance.randint(1, 2)]:
        labels = chance.choice([[""], [""], ["", "A"], ["", "1"], ["A"], ["1", "2"], ["", "1", "2"], ["", "2"]])
        scale = {label: chance.uniform(0.9, 1.1) for label in labels}
        keys = list(SIZES)[5:] if is_crisp else chance.sample(list(SIZES)[:5], chance.randint(1, 4))
        for key in keys:
            for side in chance.sample("LR", chance.randint(1, 2)):
                label = chance.choice(labels)
                rows.append(
                    {"burial": burial, "individual": label, "side": side, key: round(SIZES[key] * scale[label])}
                )
        facts = {"rite": ["cremation", "inhumation"], "age": ["adult", "12-14", "30-40"], "sex": "MF"}
        facts |= {"notes": ["juvenile", "cremated", "pin"], "deposit": ["urn", "pit"]}
        for name in chance.sample(list(facts), chance.randint(0, 3)):
            chance.choice([row for row in rows if row["burial"] == burial])[name] = chance.choice(facts[name])
    return rows


def save(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def results(burials):
    return {
        found.burial.label: (
            found.mni,
            sorted((one.final_sex, one.sex, round(one.p_male or 0, 6), one.age) for one in found.estimates),
        )
        for found in assess(burials, calibrate=False)
    }


@pytest.mark.parametrize("seed", range(4))
def test_any_split_gives_the_results_of_the_whole_or_a_conflict(seed, tmp_path):
    compared = 0
    for trial in range(50):
        chance = random.Random(f"{seed} {trial}")
        files = [[], [], []]
        for row in invent_rows(chance):
            chance.choice(files).append(row)
        paths = [save(tmp_path / f"{number}.csv", rows) for number, rows in enumerate(files) if rows]
        with Season.open_in_memory() as first, Season.open_in_memory() as second:
            for path in paths:
                chance.choice((first, first, second)).import_burials(read_files([path]).burials)
                if chance.random() < 0.3:
                    exchange(first, second)
            exchange(first, second)
            whole, split = results(read_files(paths).burials), results(first.burials())
            for label in whole.keys() - {conflict.burial for conflict in first.conflicts()}:
                assert split[label] == whole[label], (trial, files)
                compared += 1
    assert compared > 40  # most splits need no question


def type_line(season, text):
    before = only_burial(season)
    season.save(before, parse_line(text, before).burial, text)


@pytest.fixture
def skeleton(pair):
    pair[0].save(None, Burial("1", rite="inhumation"), "Add")
    type_line(pair[0], "femur L head 49")
    exchange(*pair)
    return pair


def test_two_laptops_describe_one_skeleton(skeleton):
    first, second = skeleton
    type_line(first, "conclusion M")
    type_line(second, "age 30-40")
    exchange(first, second)
    [found] = assess(first.burials())
    [person] = found.estimates
    assert (person.sex, person.age, person.record.conclusion, found.mni, first.conflicts()) == (
        "M",
        "adult",
        "M",
        1,
        [],
    )


@pytest.mark.parametrize(("choice", "mni"), [(0, 1), (1, 2)])
def test_two_laptops_that_measure_one_bone_are_asked(skeleton, choice, mni):
    first, second = skeleton
    type_line(first, "humerus L head vertical 48")
    type_line(second, "humerus L length 335")
    exchange(first, second)
    [conflict] = first.conflicts()
    assert "Are they one bone?" in conflict.message
    first.settle(conflict, choice)
    assert (assess(first.burials())[0].mni, first.conflicts()) == (mni, [])


@pytest.mark.parametrize(("choice", "people"), [(0, 1), (1, 2)])
def test_two_laptops_that_each_set_a_person_apart_are_asked(skeleton, choice, people):
    first, second = skeleton
    type_line(first, "ind 2 age infant")
    type_line(second, "ind 2 dna F")
    exchange(first, second)
    [conflict] = first.conflicts()
    first.settle(conflict, choice)
    assert (len(only_burial(first).individuals), first.conflicts()) == (people, [])
    assert {(person.age, person.molecular) for person in only_burial(first).individuals} == (
        {("infant", "F")} if people == 1 else {("infant", ""), ("", "F")}
    )


def test_adding_a_second_person_asks_nothing(skeleton):
    type_line(skeleton[0], "age adult")
    type_line(skeleton[0], "ind 2 age infant")
    assert skeleton[0].conflicts() == []


def test_an_unchanged_file_does_not_undo_a_correction(season):
    aged = Burial("1", individuals=(Individual("1", "30-40"),))
    season.import_burials([aged])
    before = only_burial(season)
    season.save(before, replace(before, individuals=(replace(before.individuals[0], age="50+"),)), "Correct")
    season.import_burials([aged], update=True)
    assert only_burial(season).individuals[0].age == "50+"


def test_a_failed_backup_is_told(tmp_path, capsys):
    (tmp_path / "season.db.backups").write_text("in the way")
    with Season.open(tmp_path / "season.db", create=True) as season:
        season.save(None, Burial("1"), "Add")
    assert "no backup was made" in capsys.readouterr().err


def test_a_snapshot_that_cannot_be_read_is_never_replaced(run, tmp_path, monkeypatch):
    from fieldsex.storage import snapshots

    path, stick = tmp_path / "season.db", tmp_path / "stick"
    stick.mkdir()
    with Season.open(path, create=True) as season:
        season.save(None, Burial("1"), "Add")
    assert run("sync", stick, "--db", path).status == 0
    before = {file: file.read_bytes() for file in stick.iterdir()}
    path.unlink()
    with monkeypatch.context() as full_disk:

        def refuse(*_):
            raise OSError(28, "No space left on device")

        full_disk.setattr(snapshots, "_unpack", refuse)
        assert run("sync", stick, "--db", path).status == 2
    assert all(file.read_bytes() == content for file, content in before.items())
    assert run("sync", stick, "--db", path).status == 0
    with Season.open(path) as season:
        assert [burial.label for burial in season.burials()] == ["1"]
