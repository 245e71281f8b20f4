from dataclasses import fields

import pytest

from fieldsex.editing import forms
from fieldsex.editing.entry_line import parse_bone_to_measure
from fieldsex.editing.form_fields import complete_path, parse_path
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Weights
from fieldsex.records.site import Site

TEXTS = ("x", "i", "r", "ch", "yes", "no", "distal", "12,5", "0.7", "f?", "50+", "e", "tibia")


def editable(blanks, before, record):
    """The fields of a record that some text in some blank changes."""
    changed = set()
    for blank in blanks:
        for text in TEXTS:
            try:
                after = record(blank.fill(text))
            except FieldsexError:
                continue
            changed |= {f.name for f in fields(before) if getattr(after, f.name) != getattr(before, f.name)}
    return {f.name for f in fields(before) if f.compare} - changed


def test_every_field_of_the_record_can_be_edited():
    fragment, person, weights = Fragment("femur"), Individual("1", sex="M"), Weights("1")
    burial = Burial("1", (fragment,), Site("A"), "cremation", (person,), (weights,), (Dismissal("a", "b", "", "c"),))
    left = editable(forms.burial_form(burial), burial, lambda edit: edit.burial)
    assert left == {"fragments", "individuals", "weights", "fold", "id"}
    left = editable(forms.fragment_form(burial, fragment), fragment, lambda edit: edit.burial.fragments[0])
    assert left == {"measurements", "number", "scan", "source", "id", "implied_condition"}
    assert editable(forms.people_form(burial), person, lambda edit: edit.burial.individuals[0]) == {"id"}
    assert editable(forms.weights_form(burial), weights, lambda edit: edit.burial.weights[0]) == {"id"}
    assert editable(forms.site_form(Site()), Site(), lambda site: site) == {"code", "reference"}


def test_a_blank_takes_back_what_it_shows(typed):
    burial = typed("femur L upper shaft distal spit 2 4 g", "#1 head 44.25 path", "sieve 1 0", "conclusion M??")
    for form in (forms.burial_form, forms.weights_form, lambda b: forms.fragment_form(b, b.fragments[0])):
        for blank in form(burial):
            assert blank.fill(blank.text).burial == burial, blank.label


def test_a_site_setting_that_cannot_be_used_is_refused():
    blanks = {blank.label: blank for blank in forms.site_form(Site())}
    assert [blanks["Threshold"].fill(text).threshold for text in ("0,8", "80", "80%")] == [0.8] * 3
    for label, text in (("Threshold", "0.3"), ("Expected share of men", "1"), ("Own reference", "nowhere")):
        with pytest.raises(FieldsexError):
            blanks[label].fill(text)


def test_the_measuring_form_offers_what_is_scored_first_and_never_overwrites(typed):
    burial = typed("hum L head 40")
    head, *_, last = forms.measuring_form(
        burial, forms.measuring_sets(Site(), "calcined")["humerus"], parse_bone_to_measure("hum L")
    )
    assert (head.label, head.hint, last.hint) == ("Head diameter", "✓ 40", "mm, not scored")
    assert [f.measurements[0].value for f in head.fill("36").burial.fragments] == [40, 36]
    assert forms.measuring_sets(Site(), "unburnt")["humerus"][0] == "humerus_length"


def test_paths_as_they_are_dragged_and_half_typed(tmp_path):
    (tmp_path / "old graves.csv").touch()
    assert parse_path(f' "{tmp_path / "old graves.csv"}" ').exists()
    assert complete_path(str(tmp_path / "o")) == [str(tmp_path / "old graves.csv")]
    assert complete_path("no\0where/x") == []
