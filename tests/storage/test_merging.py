from dataclasses import replace

import pytest

from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Fragment, Individual, Measurement, Weights
from fieldsex.records.site import Site
from fieldsex.storage import Season
from tests.builders import RADIUS_HEAD, labelled_urn, radius_head
from tests.storage.season_edits import add, correct, edit, edit_fragment, exchange, list_values, only_burial


@pytest.fixture
def shared(pair):
    pair[0].save(None, labelled_urn("112", radius_head(20)), "Add")
    exchange(*pair)
    return pair


def choose(season, words):
    (conflict,) = season.conflicts()
    (choice,) = (n for n, text in enumerate(conflict.choices) if words in text)
    season.settle(conflict, choice)


def test_one_label_on_two_laptops_is_one_burial_with_one_first_individual(pair):
    a, b = pair
    ours = a.save(
        None, labelled_urn("7", radius_head(20, individual="1"), area="T1", weights=(Weights("1", skull=5),)), "Add"
    )
    theirs = b.save(
        None, labelled_urn("7", radius_head(16, individual="1"), deposit="urn", weights=(Weights("1", axial=2),)), "Add"
    )
    exchange(a, b)
    burial = only_burial(a)
    assert a.burial(ours.id) == a.burial(theirs.id) == burial
    assert (burial.area, burial.deposit, a.conflicts()) == ("T1", "urn", [])
    assert [(w.skull, w.axial) for w in burial.weights] == [(5, 2)]
    assert ([f.individual for f in burial.fragments], len(burial.individuals)) == (["1", "1"], 1)
    assert len({fragment.number for fragment in burial.fragments}) == 2
    edit(b, label="8", area="T2")
    exchange(a, b)
    assert only_burial(a) == replace(burial, label="8", area="T2")
    a.delete(only_burial(a))
    exchange(a, b)
    assert b.burials() == []
    b.restore(burial.id)
    assert only_burial(b).fragments == burial.fragments


def test_a_renamed_burial_does_not_swallow_the_one_that_takes_its_label(pair):
    a, b = pair
    edit(a, a.save(None, labelled_urn("12", radius_head(20)), "Add"), label="13")
    b.save(None, labelled_urn("12", radius_head(16)), "Add")
    exchange(a, b)
    assert {burial.label: list_values(burial) for burial in a.burials()} == {
        "12": [[(16, "exact")]],
        "13": [[(20, "exact")]],
    }


def test_burials_joined_by_a_mistaken_rename_come_apart_on_undo(pair):
    a, b = pair
    edit(a, a.save(None, labelled_urn("12", radius_head(20)), "Add"), label="13")
    b.save(None, labelled_urn("13", radius_head(16)), "Add")
    exchange(a, b)
    for place in (0, 1):
        edit_fragment(b, place=place, note="seen")
    exchange(a, b)
    a.undo()
    assert [(x.label, list_values(x), x.fragments[0].note) for x in a.burials()] == [
        ("12", [[(20, "exact")]], "seen"),
        ("13", [[(16, "exact")]], "seen"),
    ]


def test_different_fields_and_equal_values_combine(shared):
    a, b = shared
    edit_fragment(a, note="warped", spit="2")
    edit_fragment(b, weight=3.5, spit="2")
    a.save_site(Site("Narde", name="Le Narde"))
    b.save_site(Site("Narde", threshold=0.8))
    exchange(a, b)
    fragment = only_burial(a).fragments[0]
    assert (fragment.note, fragment.weight, fragment.spit, a.conflicts()) == ("warped", 3.5, "2", [])
    assert a.sites() == [Site("Narde", name="Le Narde", threshold=0.8)]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("21 (", [[21]]), ("22 (", [[22]]), ("second take", [[21, 22]]), ("another bone", [[21], [22]])],
)
def test_two_values_are_both_kept_and_unscored_until_someone_chooses(shared, answer, expected):
    a, b = shared
    correct(a, 21)
    edit(b, area="T1")
    correct(b, 22)
    exchange(a, b)
    assert list_values(only_burial(a)) == [[(21, "conflict")]]
    assert a.conflicts()[0].message == f"Head diameter of left radius {a.laptop}1 is given as 21 and as 22."
    edit(a, notes="an edit elsewhere settles nothing")
    for season in shared:
        choose(season, answer)
    exchange(a, b)
    assert (list_values(only_burial(a)), a.conflicts()) == (
        [[(value, "exact") for value in bone] for bone in expected],
        [],
    )


def test_undoing_an_answer_asks_again_and_a_stale_answer_is_refused(shared):
    a, b = shared
    correct(a, 21)
    correct(b, 22)
    exchange(a, b)
    (conflict,) = a.conflicts()
    assert list_values(correct(a, 23)) == [[(23, "exact")]]
    with pytest.raises(FieldsexError, match="settled since"):
        a.settle(conflict, 0)
    a.undo()
    assert a.conflicts(conflict.burial_id) == [conflict]


def test_one_bone_measured_on_two_laptops_is_never_silently_averaged(shared):
    for season, length in zip(shared, (230, 250), strict=True):
        measured = only_burial(season).fragments[0].measurements
        edit_fragment(season, measurements=(*measured, Measurement("radius_length", length)))
    exchange(*shared)
    assert [status for _, status in list_values(only_burial(shared[0]))[0]] == ["exact", "conflict"]


def test_a_bone_whose_side_is_disputed_is_not_scored(shared):
    edit_fragment(shared[0], side="right")
    edit_fragment(shared[1], side="")
    exchange(*shared)
    assert list_values(only_burial(shared[0])) == [[(20, "conflict")]]


def test_notes_and_site_settings_in_conflict(shared):
    a, b = shared
    edit(a, notes="pin")
    edit(b, notes="bead")
    exchange(a, b)
    choose(a, "Both")
    assert sorted(only_burial(a).notes.split()) == ["bead", "pin"]
    a.save_site(Site("Narde", threshold=0.7))
    b.save_site(Site("Narde", threshold=0.8))
    exchange(a, b)
    choose(b, "0.8")
    assert (only_burial(b).site.threshold, b.conflicts()) == (0.8, [])


REMOVALS = {
    "take deleted": lambda season: edit_fragment(season, measurements=()),
    "fragment deleted": lambda season: edit(season, fragments=()),
    "burial deleted": lambda season: season.delete(only_burial(season)),
    "making undone": lambda season: season.undo(),
}


@pytest.mark.parametrize("removal", REMOVALS)
@pytest.mark.parametrize("answer", ["Keep", "Delete"])
def test_an_edit_against_a_deletion_is_kept_until_someone_chooses(shared, removal, answer):
    a, b = shared
    REMOVALS[removal](a)
    removed, edited = a.burials(), correct(b, 21)
    exchange(a, b)
    assert list_values(only_burial(a))[0][0][0] == 21
    assert a.conflicts()
    while conflicts := a.conflicts():
        a.settle(conflicts[0], conflicts[0].choices.index(f"{answer} it"))
    exchange(a, b)
    assert b.burials() == ([edited] if answer == "Keep" else removed)


def test_an_addition_to_a_deleted_burial_does_not_join_its_successor(shared):
    a, b = shared
    a.delete(only_burial(a))
    a.save(None, labelled_urn("112", Fragment("patella")), "Add")
    add(b, radius_head(16))
    exchange(a, b)
    assert [(burial.label, len(burial.fragments)) for burial in a.burials()] == [("112", 1), ("112 (2)", 2)]
    choose(b, "Keep")
    assert [burial.label for burial in b.headers()] == ["112", "112 (2)"]
    edit(a, a.burials()[1], label="112b")
    assert ([burial.label for burial in a.headers()], a.conflicts()) == (["112", "112b"], [])


def test_a_bone_given_to_a_deleted_individual(shared):
    a, b = shared
    edit(a, individuals=(Individual("2"),))
    exchange(a, b)
    edit(a, individuals=())
    edit_fragment(b, individual="2")
    exchange(a, b)
    assert only_burial(a).fragments[0].individual == "2"
    choose(a, "Delete")
    assert (only_burial(a).fragments[0].individual, only_burial(a).individuals) == ("", ())


def test_two_deletions_agree(shared):
    a, b = shared
    edit(a, fragments=())
    b.delete(only_burial(b))
    exchange(a, b)
    assert (a.burials(), a.conflicts()) == ([], [])


def test_undo_reverses_only_this_laptops_work(shared):
    a, b = shared
    correct(a, 21)
    exchange(a, b)
    correct(b, 22)
    add(b, radius_head(side="right"))
    exchange(a, b)
    a.undo()
    assert (list_values(only_burial(a)), a.conflicts()) == ([[(22, "exact")], []], [])


def test_two_programs_on_one_season_overwrite_nothing(season):
    stale = season.save(None, labelled_urn("1", radius_head(20)), "Add")
    with Season.open(season.path) as other:
        correct(other, 21)
        add(other, Fragment("patella"))
    assert len(edit(season, stale, area="T1").fragments) == 2
    assert season.conflicts() == []
    assert list_values(correct(season, 22, stale)) == [[(21, "conflict")], []]
    choose(season, "21 (")
    assert len(edit(season, stale, fragments=()).fragments) == 2
    choose(season, "Keep")
    with pytest.raises(FieldsexError, match="has changed since"):
        season.delete(stale)
    stale = only_burial(season)
    with Season.open(season.path) as other:
        other.delete(only_burial(other))
    assert list_values(add(season, Fragment("radius", "right", (Measurement(RADIUS_HEAD, 19),)), to=stale))[-1] == [
        (19, "exact")
    ]
    assert "was deleted" in season.conflicts()[0].message
