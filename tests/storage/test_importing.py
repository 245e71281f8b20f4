from dataclasses import replace

import pytest

from fieldsex.demo import simulate_burials
from fieldsex.records.burial import Fragment, Individual, Measurement, Weights
from fieldsex.storage import Season
from tests.builders import RADIUS_HEAD, full_burial, labelled_urn, radius_head
from tests.storage.season_edits import add, correct, edit, edit_fragment, exchange, list_values, only_burial
from tests.storage.test_merging import choose


def sheet(*values, label="12", **fields):
    bone = radius_head(*values or (20,), id="1|radius|left|0", individual="1")
    return [labelled_urn(label, bone, **{"individuals": (Individual("1", age="adult"),)} | fields)]


def changes_nothing(season, burials, **options):
    end = season.log.find_last_arrival()
    summary = season.import_burials(burials, **options)
    assert (season.log.find_last_arrival(), summary.changed) == (end, False)
    return str(summary)


def test_twice_is_once_and_one_undo_takes_it_all_back(season):
    burials = simulate_burials(20, 1)
    assert "Would add 1 site, 20 burials" in str(season.import_burials(burials, dry_run=True))
    assert season.burials() == []
    season.import_burials(burials)
    imported = season.burials()
    assert changes_nothing(season, burials) == "Nothing new: the season is unchanged."
    season.undo()
    assert season.burials() == season.sites() == season.deleted() == []
    season.import_burials(burials)
    assert season.burials() == imported


def test_an_undone_import_leaves_nothing_to_conflict_with(season):
    season.import_burials(sheet(rite="inhumation"))
    season.undo()
    season.import_burials(sheet(rite="cremation"))
    assert (only_burial(season).rite, season.conflicts()) == ("cremation", [])


LATER_WORK = {
    "value": lambda s: correct(s, 21),
    "status": lambda s: correct(s, 20, status="pathological"),
    "side": lambda s: edit_fragment(s, side="right"),
    "assignment": lambda s: edit_fragment(s, individual="2"),
    "individual's label": lambda s: edit(s, individuals=(replace(only_burial(s).individuals[0], label="A"),)),
    "individual deleted": lambda s: edit(s, individuals=()),
    "take deleted": lambda s: edit_fragment(s, measurements=()),
    "fragment deleted": lambda s: edit(s, fragments=()),
    "burial deleted": lambda s: s.delete(only_burial(s)),
    "burial renamed": lambda s: edit(s, label="13"),
    "label used again": lambda s: (edit(s, label="13"), s.save(None, labelled_urn("12", radius_head(15)), "Add")),
}


@pytest.mark.parametrize("work", LATER_WORK)
def test_later_work_survives_the_same_file_here_and_on_another_laptop(pair, work):
    a, b = pair
    a.import_burials(sheet())
    LATER_WORK[work](a)
    expected = a.burials()
    changes_nothing(a, sheet())
    changes_nothing(a, sheet(), update=True)
    changes_nothing(a, expected)
    b.import_burials(sheet())
    exchange(a, b)
    assert (b.burials(), b.conflicts()) == (expected, [])


def test_a_label_corrected_in_the_season_and_in_the_file_doubles_nothing(season):
    season.import_burials(sheet())
    edit(season, label="13")
    changes_nothing(season, sheet(label="13"))
    season.import_burials(sheet(15))
    assert [(burial.label, list_values(burial)[0][0][0]) for burial in season.burials()] == [("12", 15), ("13", 20)]
    assert len({burial.fragments[0].number for burial in season.burials()}) == 2


def test_a_different_value_is_a_conflict_unless_the_file_is_said_to_be_right(season):
    season.import_burials(sheet(20))
    assert "Raised 1 conflict" in str(season.import_burials(sheet(22)))
    assert list_values(only_burial(season)) == [[(20, "conflict")]]
    changes_nothing(season, sheet(22))
    changes_nothing(season, season.burials())
    assert "Replaced 1 value" in str(season.import_burials(sheet(23), update=True))
    assert (list_values(only_burial(season)), season.conflicts()) == ([[(23, "exact")]], [])
    assert "Kept 1 correction" in changes_nothing(season, sheet(20))


def test_what_a_spreadsheet_does_to_digits_and_spaces_is_no_difference(season):
    season.import_burials(sheet(20.000000000000004, notes="bronze pin\nbead"))
    changes_nothing(season, sheet(20, notes="bronze\xa0pin\r\nbead"))


def test_update_settles_the_conflict_that_the_same_file_raised(season):
    season.import_burials(sheet(20))
    season.import_burials(sheet(22))
    season.import_burials(sheet(22), update=True)
    assert (list_values(only_burial(season)), season.conflicts()) == ([[(22, "exact")]], [])


def test_another_bone_takes_its_whole_row_along(season):
    def row(*values):
        keys = RADIUS_HEAD, "radius_length", "radius_midshaft_ml"
        return [labelled_urn("1", Fragment("radius", "left", tuple(map(Measurement, keys, values)), id="bone"))]

    season.import_burials(row(20, 240))
    season.import_burials(row(16, 210, 12))
    conflict = season.conflicts()[0]
    season.settle(conflict, conflict.choices.index("Both: another bone"))
    assert [[value for value, _ in bone] for bone in list_values(only_burial(season))] == [[20, 240], [16, 210, 12]]
    assert season.conflicts() == []
    changes_nothing(season, row(20, 240))
    changes_nothing(season, row(16, 210, 12))


def test_a_file_fills_blanks_and_its_own_blanks_say_nothing(season):
    season.save(
        None,
        labelled_urn("12", radius_head(16), area="T1", individuals=(Individual("1"),), weights=(Weights(skull=1),)),
        "Add",
    )
    season.import_burials(sheet(rite="", notes="pin", weights=(Weights(axial=2),)))
    burial = only_burial(season)
    assert (burial.rite, burial.area, burial.notes, len(burial.fragments)) == ("cremation", "T1", "pin", 2)
    assert [(p.label, p.age) for p in burial.individuals] == [("1", "adult")]
    assert [(w.skull, w.axial) for w in burial.weights] == [(1, 2)]
    assert season.conflicts() == []


def test_one_sheet_on_two_laptops_gives_the_same_bones_and_numbers(pair):
    a, b = pair
    a.save(None, labelled_urn("12", radius_head(side="right")), "Add")
    for season in pair:
        season.import_burials(sheet())
    number = only_burial(b).fragments[0].number
    exchange(a, b)
    assert sorted(fragment.number for fragment in only_burial(a).fragments) == sorted([f"{a.laptop}1", number])
    assert (len(only_burial(a).individuals), a.conflicts()) == (1, [])


def test_undoing_an_import_leaves_the_other_laptops(pair):
    for season in pair:
        season.import_burials(sheet())
    exchange(*pair)
    pair[0].undo()
    assert (list_values(only_burial(pair[0])), pair[0].conflicts()) == ([[(20, "exact")]], [])


def test_two_files_in_one_import_meet_as_they_would_one_after_the_other(season):
    season.import_burials(sheet(20) + sheet(20) + sheet(22, notes="pin"))
    choose(season, "22 (")
    assert (list_values(only_burial(season)), only_burial(season).notes) == ([[(22, "exact")]], "pin")
    season.undo()
    season.undo()
    assert (season.burials(), season.undo()) == ([], None)


def test_a_sheet_finds_a_typed_fragment_by_the_number_on_its_bag(season):
    number = season.save(None, labelled_urn("1", radius_head()), "Add").fragments[0].number
    season.import_burials(
        [labelled_urn("1", radius_head(20, number=number, id="row"), radius_head(16, number="7", id="next"))]
    )
    assert [(f.number, len(f.measurements)) for f in only_burial(season).fragments] == [(number, 1), ("7", 1)]


def test_a_catalogue_keeps_its_ids_so_that_its_season_merges_with_the_first(pair):
    a, b = pair
    add(a, radius_head(20), to=a.save(None, full_burial(), "Add"))
    b.import_burials(a.burials())
    expected = a.burials()
    assert b.burials() == expected
    exchange(a, b)
    assert (a.burials(), a.conflicts()) == (expected, [])


def test_rows_copied_in_a_catalogue_are_new_records():
    season = Season.open_in_memory()
    burial = season.save(None, labelled_urn("1", radius_head(20)), "Add")
    edited = [replace(burial, fragments=burial.fragments * 2), replace(burial, label="2")]
    season.import_burials(edited)
    assert [(b.label, list_values(b)) for b in season.burials()] == [
        ("1", [[(20, "exact")]] * 2),
        ("2", [[(20, "exact")]]),
    ]
    changes_nothing(season, edited)
