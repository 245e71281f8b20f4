"""Build the form of each kind of record from its declared fields. Submitting a row gives an Edit, or the next Site."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.anatomy.stature_sets import EQUATION_SETS
from fieldsex.assessment.settings import validate_site
from fieldsex.editing import edits
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import format_as_typed, format_field_value, format_label_in_sentence
from fieldsex.editing.form_fields import FormField, complete_path, make_form_field, parse_path
from fieldsex.editing.measuring import make_measurement_field
from fieldsex.editing.ownership import label_implicit_owners
from fieldsex.editing.typed_values import list_editable_fields, parse_measurement, parse_refit
from fieldsex.errors import FieldsexError
from fieldsex.formatting import capitalise, clean_label
from fieldsex.messages.site_sentences import one_sex_caveat
from fieldsex.parsing.bones import format_landmarks, join_with_or, match_elements, match_landmarks, split_words
from fieldsex.records.burial import CONDITION_OF_RITE, Burial, Fragment, Measurement, Weights
from fieldsex.records.fields import Field
from fieldsex.records.site import Site

_MOST_LANDMARK_WORDS = 30
_FIRST_GROUP_OF_RITE = {"cremation": "Burning", "inhumation": "Position"}


def make_rows(
    record: object, change: Callable[[Field, Any], Any], **parsers: Callable[[str], Any]
) -> dict[str, FormField]:
    """Make a row for each editable field, by the field's name. `parsers` replace those of the fields they name."""
    return {
        name: make_form_field(field, getattr(record, name), partial(change, field), parsers.get(name))
        for name, field in list_editable_fields(type(record)).items()
    }


def summarise_change(record_name: str, field: Field, value: object) -> str:
    return (
        f"{capitalise(record_name)}: {format_label_in_sentence(field)} {format_field_value(field, value) or 'cleared'}"
    )


def indent_row(row: FormField) -> FormField:
    return row._replace(label=f"  {row.label}")


def _make_label_row(label: str, text: str, change: Callable[[str], Edit], **options: Any) -> FormField:
    return FormField(label, text, lambda typed: change(clean_label(typed)), **options)


def build_burial_form(burial: Burial) -> Iterator[FormField]:
    """The burial's own fields, its site, the reason for each dismissed flag, and then each group of fields."""

    def change(field: Field, value: Any) -> Edit:
        return Edit(replace(burial, **{field.name: value}), summarise_change(f"burial {burial.label}", field, value))

    def move(code: str) -> Edit:
        return Edit(replace(burial, site=Site(code)), f"Move burial {burial.label} to site {code}")

    groups: dict[str, list[FormField]] = {}
    for name, row in make_rows(burial, change).items():
        groups.setdefault(list_editable_fields(Burial)[name].group, []).append(row)
    yield from groups.pop("")
    yield _make_label_row("Site", burial.site.code, move, help="Another code moves the burial to that site.")
    for dismissal in burial.dismissals:
        yield _make_label_row(
            f"Dismissed {dismissal.kind.replace('_', ' ')}",
            dismissal.reason,
            partial(edits.change_dismissal_reason, burial, dismissal),
            hint=f"by {dismissal.by}" if dismissal.by else "",
            help="Blank opens the flag again.",
        )
    for group in sorted(groups, key=lambda group: group != _FIRST_GROUP_OF_RITE.get(burial.rite)):
        yield FormField(group, "", partial(_refuse_heading, burial), is_heading=True)
        yield from map(indent_row, groups[group])


def _refuse_heading(burial: Burial, text: str) -> Edit:
    if text.strip():
        raise FieldsexError("This row is a heading.", "Ctrl+U clears it. The fields are below.")
    return Edit(burial, "")


def build_fragment_form(burial: Burial, fragment: Fragment) -> Iterator[FormField]:
    """The fragment's measurements, then its fields."""

    def change(field: Field, value: Any) -> Edit:
        changed = replace(fragment, **{field.name: value})
        _check_anatomy(changed)
        after = label_implicit_owners(burial, edits.replace_fragment(burial, fragment, changed))
        return Edit(after, summarise_change(fragment.name, field, value))

    for take in fragment.measurements:
        row = make_measurement_field(take.key, burial, fragment, partial(_retype_measurement, burial, take))
        advice = f"{row.help} Add est, path or confirmed after the value. Blank deletes it."
        yield row._replace(text=format_as_typed(take), help=advice)

    element = ELEMENTS[fragment.element]
    parse_own_landmarks = partial(parse_landmarks, element.key)
    rows = make_rows(
        fragment,
        change,
        element=parse_element,
        landmarks=parse_own_landmarks,
        slight=parse_own_landmarks,
        refit=partial(parse_refit, burial=burial, element=element.key),
    )
    del rows["number"]  # it is written on the bag
    rows["element"] = rows["element"]._replace(text=element.name)
    for name in ("landmarks", "slight"):
        rows[name] = rows[name]._replace(help=f"It has: {format_landmarks((*element.landmarks, WHOLE))}.")
    if fragment.implied_condition and burial.rite not in CONDITION_OF_RITE:
        advice = f"Blank is taken as {fragment.implied_condition}, as was assumed when it was imported."
        rows["condition"] = rows["condition"]._replace(help=advice)
    yield from rows.values()


def _retype_measurement(burial: Burial, take: Measurement, text: str) -> Edit:
    if not text.strip():
        return edits.delete_measurement(burial, take)
    new = replace(parse_measurement(text, take.key), id=take.id, source=take.source)
    summary = f"Correct {MEASUREMENT_TYPES[take.key].title} from {format_as_typed(take)} to {text.strip()}"
    return Edit(edits.replace_measurement(burial, take, new), summary)


def _check_anatomy(fragment: Fragment) -> None:
    """Refuse a side, a landmark or a measurement that the fragment's bone cannot have."""
    element = ELEMENTS[fragment.element]
    if fragment.side and not element.paired:
        raise FieldsexError(f"The {element.name} has no side.", "Leave the side blank.")
    foreign = {*fragment.landmarks, *fragment.slight} - {*element.landmarks, WHOLE}
    if foreign or any(MEASUREMENT_TYPES[take.key].element != element.key for take in fragment.measurements):
        raise FieldsexError(f"A {element.name} has other measurements and landmarks.", "Clear these first.")


def parse_element(text: str) -> str:
    keys = match_elements(split_words(text))
    if len(keys) != 1:
        raise FieldsexError(
            f"Which bone is “{text}”?", join_with_or([ELEMENTS[key].name for key in keys] or ["Name one."])
        )
    return keys[0]


def parse_landmarks(element: str, text: str) -> tuple[str, ...]:
    meanings = match_landmarks(element, split_words(text)[:_MOST_LANDMARK_WORDS])
    landmarks = next(meanings, None)
    if landmarks is None or next(meanings, None):
        known = format_landmarks((*ELEMENTS[element].landmarks, WHOLE))
        raise FieldsexError(f"“{text}” is not clear.", f"Use: {known}.")
    return tuple(dict.fromkeys(landmarks))


def build_individuals_form(burial: Burial) -> Iterator[FormField]:
    """A heading and the fields of each individual, then a row that adds one."""

    def change(label: str, field: Field, value: Any) -> Edit:
        after = edits.update_individual(burial, label, **{field.name: value})
        return Edit(after, summarise_change(f"individual {label}", field, value))

    def add(label: str) -> Edit:
        return Edit(edits.update_individual(burial, label) if label else burial, f"Add individual {label}")

    for person in edits.list_individuals(burial):
        advice = "Another label renames the individual. Blank deletes it, and keeps its bones."
        rename = partial(edits.rename_individual, burial, person.label)
        yield _make_label_row("Individual", person.label, rename, help=advice, is_heading=True)
        rows = make_rows(person, partial(change, person.label))
        del rows["label"]
        if not person.sex:  # only an import fills it in
            del rows["sex"]
        yield from map(indent_row, rows.values())
    yield _make_label_row("Add an individual", "", add, hint="type a label, such as 2")


def build_weights_form(burial: Burial) -> Iterator[FormField]:
    """The weights of the whole burial and of each spit, then a row that adds a spit."""

    def change(spit: str, field: Field, value: Any) -> Edit:
        after = edits.update_weights(burial, spit, **{field.name: value})
        return Edit(after, summarise_change(f"spit {spit}" if spit else "weights", field, value))

    def add(spit: str) -> Edit:
        return Edit(edits.update_weights(burial, spit) if spit else burial, f"Add spit {spit}")

    for weights in sorted(burial.weights, key=lambda weights: bool(weights.spit)) or [Weights()]:
        if weights.spit:
            advice = "Another label renames the spit. Blank deletes its weights."
            rename = partial(edits.rename_spit, burial, weights)
            yield _make_label_row("Spit", weights.spit, rename, help=advice, is_heading=True)
        elif len(burial.weights) > 1:
            hint = "blank adds up the spits"
            yield FormField("Whole burial", "", partial(_refuse_heading, burial), hint, is_heading=True)
        rows = make_rows(weights, partial(change, weights.spit))
        del rows["spit"]
        for row in rows.values():
            row = row._replace(help=row.help or "Blank means not weighed, which is not zero.")
            yield indent_row(row) if weights.spit or len(burial.weights) > 1 else row
    yield _make_label_row("Add a spit", "", add, hint="type its label")


def build_site_form(site: Site) -> Iterator[FormField]:
    """Submitting a row returns the next Site."""

    def change(field: Field, value: Any) -> Site:
        after = replace(site, **{field.name: value})
        # The site's own reference may be on another laptop, which must not stop changes to the other settings.
        validate_site(after if field.name == "reference" else replace(after, reference=""))
        return after

    rows = make_rows(site, change, reference=lambda text: text.strip() and str(parse_path(text)))
    del rows["code"]  # burials refer to their site by it
    rows["calibrated"] = rows["calibrated"]._replace(help=f"{rows['calibrated'].help} {one_sex_caveat()}")
    rows["stature_equations"] = rows["stature_equations"]._replace(complete=lambda _: list(EQUATION_SETS))
    rows["reference"] = rows["reference"]._replace(complete=complete_path)
    yield from rows.values()
