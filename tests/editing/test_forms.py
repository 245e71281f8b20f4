from dataclasses import fields

import pytest

from fieldsex.editing import forms, measuring
from fieldsex.editing.entry_line import parse_bone_to_measure
from fieldsex.editing.form_fields import complete_path, parse_path
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Weights
from fieldsex.records.site import Site

TEXTS = (
    "x",
    "i",
    "r",
    "ch",
    "yes",
    "no",
    "distal",
    "12,5",
    "0.7",
    "f?",
    "50+",
    "e",
    "tibia",
    "3",
    "white: 80",
    "martin",
    "ruff_2012",
)


def editable(rows, before, record):
    """The fields of a record that some text in some row changes."""
    changed = set()
    for row in rows:
        for text in TEXTS:
            try:
                after = record(row.submit(text))
            except FieldsexError:
                continue
            changed |= {f.name for f in fields(before) if getattr(after, f.name) != getattr(before, f.name)}
    return {f.name for f in fields(before) if f.compare} - changed


def test_every_field_of_the_record_can_be_edited():
    fragment, person, weights = Fragment("femur"), Individual("1", sex="M"), Weights("1")
    burial = Burial("1", (fragment,), Site("A"), "cremation", (person,), (weights,), (Dismissal("a", "b", "", "c"),))
    left = editable(forms.build_burial_form(burial), burial, lambda edit: edit.burial)
    assert left == {"fragments", "individuals", "weights", "inventories", "teeth", "lesions", "fold", "id"}
    left = editable(forms.build_fragment_form(burial, fragment), fragment, lambda edit: edit.burial.fragments[0])
    assert left == {"measurements", "number", "scan", "source", "id", "implied_condition"}
    assert editable(forms.build_individuals_form(burial), person, lambda edit: edit.burial.individuals[0]) == {"id"}
    assert editable(forms.build_weights_form(burial), weights, lambda edit: edit.burial.weights[0]) == {"id"}
    assert editable(forms.build_site_form(Site()), Site(), lambda site: site) == {"code", "reference"}


def test_a_row_takes_back_what_it_shows(typed):
    burial = typed("femur L upper shaft distal spit 2 4 g", "#1 head 44.25 path", "sieve 1 0", "conclusion M??")
    for form in (
        forms.build_burial_form,
        forms.build_weights_form,
        lambda b: forms.build_fragment_form(b, b.fragments[0]),
    ):
        for row in form(burial):
            assert row.submit(row.text).burial == burial, row.label


def test_a_site_setting_that_cannot_be_used_is_refused():
    rows = {row.label: row for row in forms.build_site_form(Site())}
    assert [rows["Threshold"].submit(text).threshold for text in ("0,8", "80", "80%")] == [0.8] * 3
    for label, text in (("Threshold", "0.3"), ("Expected share of men", "1"), ("Own reference", "nowhere")):
        with pytest.raises(FieldsexError):
            rows[label].submit(text)


def test_the_measuring_form_offers_what_is_scored_first_and_never_overwrites(typed):
    burial = typed("hum L head 40")
    head, *others, last = measuring.build_measuring_form(
        burial, measuring.group_measurements(Site(), "calcined")["humerus"], parse_bone_to_measure("hum L")
    )
    assert (head.label, head.hint, last.hint) == ("Head diameter", "√ 40", "mm, for a child's age")
    assert "mm, not scored" in [row.hint for row in others]
    assert [f.measurements[0].value for f in head.submit("36").burial.fragments] == [40, 36]
    assert measuring.group_measurements(Site(), "unburnt")["humerus"][0] == "humerus_length"


def test_paths_as_they_are_dragged_and_half_typed(tmp_path):
    (tmp_path / "old graves.csv").touch()
    assert parse_path(f' "{tmp_path / "old graves.csv"}" ').exists()
    assert complete_path(str(tmp_path / "o")) == [str(tmp_path / "old graves.csv")]
    assert complete_path("no\0where/x") == []
