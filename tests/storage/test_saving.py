import dataclasses
import math
from dataclasses import replace

import numpy as np
import pytest

from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Weights
from fieldsex.records.fields import list_child_types
from fieldsex.records.site import Site
from fieldsex.storage import Season
from tests.builders import RADIUS_HEAD, full_burial, labelled_urn, radius_head
from tests.storage.season_edits import add, correct, edit, edit_fragment, list_values, only_burial, without_ids


def test_the_whole_burial_leaves_no_field_at_its_default():
    burial = full_burial()
    values = burial, burial.site, burial.fragments[0], *burial.individuals, *burial.weights, *burial.dismissals
    for value in (*values, burial.fragments[0].measurements[0]):
        assert {f.name for f in dataclasses.fields(value) if getattr(value, f.name) == f.default} <= {"id", "unsettled"}


@pytest.mark.parametrize("way", ["save", "import"])
def test_every_field_comes_back_after_reopening(season, way):
    season.save(None, full_burial(), "Add") if way == "save" else season.import_burials([full_burial()])
    with Season.open(season.path) as again:
        assert without_ids(only_burial(again)) == full_burial()
        assert again.sites() == [full_burial().site]
        assert again.headers() == [replace(only_burial(again), **dict.fromkeys(list_child_types(Burial), ()))]


def test_every_field_can_be_cleared(season):
    before = season.save(None, full_burial(), "Add")
    fragment, person = before.fragments[0], before.individuals[0]
    bare = Fragment("femur", number=fragment.number, id=fragment.id)
    after = Burial("1", (bare,), individuals=(Individual("x", id=person.id),), id=before.id)
    assert season.save(before, after, "Clear") == after


def test_saving_what_is_there_stores_nothing(season):
    burial = season.save(None, full_burial(), "Add")
    end = season.log.find_last_arrival()
    assert season.save(burial, burial, "Nothing") == burial
    season.save_site(burial.site)
    assert season.log.find_last_arrival() == end


def test_burials_are_listed_as_people_sort_them(season):
    for label in ("10a", "007", "10", "2", "7"):
        season.save(None, labelled_urn(label), "Add")
    assert [burial.label for burial in season.headers()] == ["2", "007", "7", "10", "10a"]


@pytest.mark.parametrize(
    ("burial", "cause"),
    [
        (labelled_urn("1", radius_head(math.nan)), "cannot be nan"),
        (labelled_urn("1", radius_head(math.inf)), "cannot be inf"),
        (labelled_urn("1", radius_head(-5)), "head diameter cannot be -5"),
        (labelled_urn("1", radius_head("abc")), "cannot be 'abc'"),
        (labelled_urn("1", radius_head(None)), "cannot be None"),
        (labelled_urn("1", radius_head(side="up")), "side cannot be 'up'"),
        (labelled_urn("1", radius_head(weight=-1)), "weight cannot be -1"),
        (labelled_urn("1", radius_head(landmarks=("nose",))), "landmarks"),
        (labelled_urn("1", Fragment("wing")), "element cannot be 'wing'"),
        (labelled_urn("1", Fragment("radius", measurements=(Measurement("girth", 1),))), "key cannot be 'girth'"),
        (
            labelled_urn("1", Fragment("femur", measurements=(Measurement(RADIUS_HEAD, 20),))),
            "a femur has no radius head",
        ),
        (labelled_urn("1", weights=(Weights(skull=math.nan),)), "skull cannot be nan"),
        (labelled_urn("1", weights=(Weights("2"), Weights("2"))), "already has weights"),
        (labelled_urn("1", individuals=(Individual("1"), Individual("1"))), "already has an individual 1"),
        (labelled_urn("1", site=Site("N", threshold=1.5)), "threshold cannot be 1.5"),
        (labelled_urn("1", notes="\udc80"), "notes"),
        (labelled_urn(" "), "needs a label"),
    ],
)
def test_what_no_record_may_hold_is_refused(burial, cause):
    season = Season.open_in_memory()
    with pytest.raises(FieldsexError, match=cause):
        season.save(None, burial, "Add")
    with pytest.raises(FieldsexError, match=cause):
        season.import_burials([labelled_urn("0", radius_head(20)), burial])
    assert season.log.find_last_arrival() == 0


def test_numpy_numbers_and_signed_values_are_stored(season):
    values = Measurement("femur_ixy_50", np.float32(-2.5)), Measurement("femur_length", np.int64(440))
    scan = Scan("a.obj", "f", (((np.float64(1), np.float32(2)),),))
    burial = season.save(None, labelled_urn("1", Fragment("femur", measurements=values, scan=scan)), "Add")
    assert list_values(burial) == [[(-2.5, "exact"), (440, "exact")]]
    assert burial.fragments[0].scan == scan


def test_a_label_is_refused_twice_but_is_free_again_after_a_rename_or_a_deletion(season):
    first = season.save(None, labelled_urn("é", radius_head(20)), "Add")
    for twin in ("é", " é ", "e\u0301"):
        with pytest.raises(FieldsexError, match="Narde burial é already exists"):
            season.save(None, labelled_urn(twin), "Add")
    season.save(None, labelled_urn("é", site=Site("Este")), "Add")
    renamed = edit(season, first, label="13")
    second = season.save(None, labelled_urn("é"), "Add")
    assert (renamed.id, renamed.fragments, second.fragments) == (first.id, first.fragments, ())
    with pytest.raises(FieldsexError, match="already exists"):
        edit(season, second, label="13")
    season.delete(renamed)
    third = season.save(None, labelled_urn("13"), "Add")
    assert third.fragments == ()
    with pytest.raises(FieldsexError, match="Rename that one first"):
        season.restore(first.id)
    season.delete(third)
    season.restore(first.id)
    assert season.burial(first.id) == renamed


def test_fragments_follow_their_individual(season):
    burial = season.save(None, labelled_urn("1", radius_head(20, individual="2")), "Add")
    burial = edit(season, individuals=(replace(burial.individuals[0], label="A"),))
    assert burial.fragments[0].individual == "A"
    burial = edit(season, individuals=())
    assert (burial.individuals, burial.fragments[0].individual, season.conflicts()) == ((), "", [])


def test_a_take_moves_to_a_new_fragment(season):
    burial = season.save(None, labelled_urn("1", radius_head(20, 16)), "Add")
    first, second = burial.fragments[0].measurements
    parted = replace(burial.fragments[0], measurements=(first,)), Fragment("radius", "left", (second,))
    burial = edit(season, fragments=parted)
    burial = edit_fragment(season, measurements=(first, Measurement(RADIUS_HEAD, 21)))
    assert list_values(burial) == [[(20, "exact"), (21, "exact")], [(16, "exact")]]
    joined = replace(burial.fragments[0], measurements=burial.fragments[0].measurements + (second,))
    assert sorted(list_values(edit(season, fragments=(joined,)))[0]) == [(16, "exact"), (20, "exact"), (21, "exact")]
    assert season.conflicts() == []


def test_a_spit_weighed_again_after_a_deletion_starts_blank(season):
    season.save(None, labelled_urn(weights=(Weights("1", over_10=5, skull=2),)), "Add")
    edit(season, weights=())
    (weights,) = edit(season, weights=(Weights("1", over_10=0),)).weights
    assert (weights.over_10, weights.skull) == (0, None)
    assert len(season.history(weights.id)) == 3


def test_a_number_is_never_given_twice_or_changed(season, tmp_path):
    season.save(None, labelled_urn("1", radius_head(20)), "Add")
    add(season, radius_head())
    season.undo()
    with Season.open(tmp_path / "other.db", create=True) as other:
        elsewhere = [
            fragment.number for fragment in other.save(None, labelled_urn("1", *[radius_head()] * 3), "Add").fragments
        ]
    assert [f.number for f in add(season, radius_head()).fragments] == [f"{season.laptop}1", f"{season.laptop}3"]
    here = [fragment.number for _ in range(3) for fragment in add(season, *[radius_head()] * 30).fragments[-30:]]
    assert len({*here, *elsewhere}) == 93
    with pytest.raises(FieldsexError, match="never changes"):
        edit_fragment(season, number="9")
    with pytest.raises(FieldsexError, match="already has a fragment"):
        add(season, radius_head(number=f"{season.laptop}1"))


def test_undo_and_redo_walk_the_same_states_also_after_reopening(season):
    states = [[]]
    for step in (
        lambda: season.save(None, labelled_urn("1", radius_head(20)), "Add 1"),
        lambda: correct(season, 21),
        lambda: edit(season, dismissals=(Dismissal("atypical", "e", "AB", "checked"),)),
        lambda: edit(season, fragments=(), label="2"),
        lambda: season.save_site(Site("Narde", threshold=0.8)),
        lambda: season.delete(only_burial(season)),
    ):
        step()
        states.append(season.burials())
    with Season.open(season.path) as again:
        for state in states[-2::-1]:
            change = again.undo()
            assert again.burials() == state
        assert (change.summary, change.burial_id, again.undo(), again.sites()) == ("Add 1", "", None, [])
        for state in states[1:]:
            assert again.redo()
            assert again.burials() == season.burials() == state
        assert again.redo() is None


def test_new_work_ends_redo(season):
    season.save(None, labelled_urn("1", radius_head(20)), "Add")
    correct(season, 21)
    season.undo()
    burial = correct(season, 22)
    assert season.redo() is None
    assert season.undo().burial_id == burial.id
    assert list_values(only_burial(season)) == [[(20, "exact")]]


def test_history_and_restoring(season):
    burial = season.save(None, labelled_urn("1", radius_head(20, 19), radius_head(side="right")), "Add")
    fragment, name = burial.fragments[0], f"left radius {season.laptop}1"
    correct(season, 21, status="estimated")
    season.undo()
    edit_fragment(season, measurements=fragment.measurements[:1])
    edit(season, fragments=burial.fragments[1:])
    with Season.open(season.path) as again:
        events = again.history(fragment.id)
    assert [(event.details[-1], event.undone) for event in events] == [
        (f"deleted {name}", False),
        (f"deleted head diameter of {name}", False),
        (f"head diameter of {name}: 21 (estimated)", True),
        (f"head diameter of {name}: 19", False),
    ]
    assert season.deleted() == season.deleted(burial.id)
    assert {record.name for record in season.deleted()} == {name, f"head diameter of {name}"}
    season.restore(fragment.measurements[1].id)
    assert (only_burial(season), season.deleted()) == (burial, [])
    with pytest.raises(FieldsexError, match="no record"):
        season.history("nothing")
