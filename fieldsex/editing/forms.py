"""Every field of a season's records as a blank. Filling one in gives an Edit or, for a site, the next Site."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, REGIONS, WHOLE
from fieldsex.assessment import find_curve
from fieldsex.assessment.settings import validate_site
from fieldsex.assessment.sites import ONE_SEX_CAVEAT
from fieldsex.editing import edits
from fieldsex.editing import typed_values as values
from fieldsex.editing.bone_line import BoneToMeasure
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import format_rounded
from fieldsex.editing.form_fields import FormField, complete_path, make_form_field, parse_path
from fieldsex.editing.joining import current_fragments, recorded
from fieldsex.errors import FieldsexError
from fieldsex.formatting import capitalise, clean_label
from fieldsex.parsing.bones import format_landmarks, join_with_or, match_elements, match_landmarks, split_words
from fieldsex.parsing.words import parse_species
from fieldsex.records.burial import (
    CONDITION_OF_RITE,
    CONDITIONS,
    RITES,
    Burial,
    Condition,
    Dismissal,
    Fragment,
    Measurement,
    Weights,
)
from fieldsex.records.site import Site
from fieldsex.results import Curve

_AGES = "adult, child, infant, 30-40, 50+"


def burial_form(burial: Burial) -> Iterator[FormField]:
    def field(name: str, *arguments: Any, **named: Any) -> FormField:
        def change(value: Any) -> Edit:
            return Edit(replace(burial, **{name: value}), _said(f"burial {burial.label}", name, value))

        return make_form_field(_label(name), getattr(burial, name), change, *arguments, **named)

    yield field("label", clean_label)
    yield field("rite", RITES, help="A cremation's bone counts as calcined, and an inhumation's as unburnt.")
    yield field("area", hint="trench or area")
    yield field("deposit", hint="urn, pit, cist, …")
    yield from map(field, ("disturbance", "date", "recorder", "grave_goods", "notes"))
    yield make_form_field(
        "Site",
        burial.site.code,
        lambda code: Edit(replace(burial, site=Site(code)), f"Move burial {burial.label} to site {code}"),
        clean_label,
        help="Another code moves the burial to that site.",
    )
    for one in burial.dismissals:
        advice, hint = "Blank opens the flag again.", f"by {one.by}" if one.by else ""
        yield make_form_field(
            f"Dismissed {one.kind.replace('_', ' ')}",
            one.reason,
            partial(_reasoned, burial, one),
            hint=hint,
            help=advice,
        )


def _reasoned(burial: Burial, old: Dismissal, reason: str) -> Edit:
    kept = tuple(replace(d, reason=reason) if d is old else d for d in burial.dismissals if reason or d is not old)
    return Edit(replace(burial, dismissals=kept), f"Change a reason: {reason}" if reason else "Open a flag again")


def fragment_form(burial: Burial, fragment: Fragment) -> Iterator[FormField]:
    def field(name: str, *arguments: Any, label: str = "", shown: str | None = None, **named: Any) -> FormField:
        def change(value: Any) -> Edit:
            after = edits.swapped(burial, fragment, _sound(replace(fragment, **{name: value})))
            return Edit(edits.keeping_people(burial, after), _said(fragment.name, name, value))

        value = getattr(fragment, name) if shown is None else shown
        return make_form_field(label or _label(name), value, change, *arguments, **named)

    for take in fragment.measurements:
        measure = MEASUREMENT_TYPES[take.key]
        advice = f"{measure.definition}. Add est, path or confirmed after the value. Blank deletes it."
        change = partial(_retyped, burial, take)
        yield FormField(_label(measure.name), edits.written(take), change, _usual(take.key, burial, fragment), advice)
    element = ELEMENTS[fragment.element]
    marks, known = partial(_read_landmarks, element.key), f"It has: {format_landmarks((*element.landmarks, WHOLE))}."
    yield field("element", _read_element, label="Bone", shown=element.name)
    yield field("side", ("left", "right"))
    yield field(
        "landmarks", marks, shown=format_landmarks(fragment.landmarks), hint="beside those measured", help=known
    )
    yield field("slight", marks, shown=format_landmarks(fragment.slight), hint="landmarks under half there", help=known)
    advice = "Blank follows the burial's rite. Charred bone is not scored."
    if fragment.implied_condition and burial.rite not in CONDITION_OF_RITE:
        advice = f"Blank is taken as {fragment.implied_condition}, as was assumed when it was imported."
    yield field("condition", CONDITIONS, help=advice)
    yield field("age", values.read_age, hint=_AGES, help="Blank follows its individual.")
    yield field("individual", clean_label, hint="a label, such as 2")
    yield field("stray", help="A stray counts toward MNI, and is part of nobody's estimate.")
    yield field("refit", lambda text: values.read_refit(text, burial, element.key), hint="the number of one it joins")
    yield field("spit", clean_label)
    yield field("weight", values.read_amount, hint="g")
    yield field("note")
    advice = "Animal bone is neither scored nor counted. Type animal if you cannot name it."
    yield field("species", parse_species, hint="blank is human", help=advice)


def _retyped(burial: Burial, take: Measurement, text: str) -> Edit:
    title = MEASUREMENT_TYPES[take.key].title
    if not text.strip():
        return Edit(edits.with_take(burial, take), f"Delete {title} {edits.written(take)}")
    new = replace(values.read_take(text, take.key), id=take.id, source=take.source)
    return Edit(edits.with_take(burial, take, new), f"Correct {title} from {edits.written(take)} to {text.strip()}")


def _sound(fragment: Fragment) -> Fragment:
    element = ELEMENTS[fragment.element]
    if fragment.side and not element.paired:
        raise FieldsexError(f"The {element.name} has no side.", "Leave the side blank.")
    foreign = {*fragment.landmarks, *fragment.slight} - {*element.landmarks, WHOLE}
    if foreign or any(MEASUREMENT_TYPES[take.key].element != element.key for take in fragment.measurements):
        raise FieldsexError(f"A {element.name} has other measurements and landmarks.", "Clear these first.")
    return fragment


def _read_element(text: str) -> str:
    found = match_elements(split_words(text))
    if len(found) != 1:
        raise FieldsexError(
            f"Which bone is “{text}”?", join_with_or([ELEMENTS[key].name for key in found] or ["Name one."])
        )
    return found[0]


def _read_landmarks(element: str, text: str) -> tuple[str, ...]:
    found = match_landmarks(element, split_words(text)[:30])
    marks = next(found, None)
    if marks is None or next(found, None):
        raise FieldsexError(
            f"“{text}” is not clear.", f"Use: {format_landmarks((*ELEMENTS[element].landmarks, WHOLE))}."
        )
    return tuple(dict.fromkeys(marks))


def measuring_form(burial: Burial, keys: Sequence[str], tray: BoneToMeasure) -> Iterator[FormField]:
    """Each value is recorded as the entry line would, so one that is typed again never overwrites the first."""
    one_bone = len({MEASUREMENT_TYPES[key].element for key in keys}) == 1
    tray = tray if one_bone else tray._replace(in_hand="")
    for key in keys:
        measure = MEASUREMENT_TYPES[key]
        side = tray.bone.side if ELEMENTS[measure.element].paired else ""
        bone = replace(tray.bone, element=measure.element, side=side, measurements=(Measurement(key, None),))
        current = [] if tray.apart else current_fragments(burial, bone, tray.in_hand)
        had = [edits.written(take) for fragment in current for take in fragment.measurements if take.key == key]
        joins = f"Joins {current[0].number}. " if current and not had else ""
        hint = f"✓ {', '.join(had[-3:])}" if had else _usual(key, burial, bone)
        fill, advice = partial(_measured, burial, bone, tray, key), f"{joins}{measure.definition}."
        yield FormField(_label(measure.name if one_bone else measure.title), "", fill, hint, advice)


def _measured(burial: Burial, bone: Fragment, tray: BoneToMeasure, key: str, text: str) -> Edit:
    number, _, word = text.strip().rpartition(" ")
    if word.casefold() in CONDITIONS:
        bone, text = replace(bone, condition=word.casefold()), number  # type: ignore[arg-type]
    entry = replace(bone, measurements=(values.read_take(text, key),))
    return recorded(burial, entry, apart=tray.apart, in_hand=tray.in_hand)


def measuring_sets(site: Site, condition: Condition) -> dict[str, list[str]]:
    """The measurements of each bone, those that are scored here first, and of all scored bones together."""
    scored = [key for key in MEASUREMENT_TYPES if _curve(key, condition, site)]
    sets = {"all scored bones": [key for key in scored if not MEASUREMENT_TYPES[key].section]}
    ordered = list(dict.fromkeys(sets["all scored bones"] + list(MEASUREMENT_TYPES)))
    for key in ordered:
        measure = MEASUREMENT_TYPES[key]
        sets.setdefault(ELEMENTS[measure.element].name + " sections" * measure.section, []).append(key)
    return {name: keys for name, keys in sets.items() if keys}


def _curve(key: str, condition: Condition, site: Site) -> Curve | None:
    try:
        return find_curve(key, condition, site)
    except FieldsexError:  # a setting of the site cannot be used, which the panel says; recording goes on
        return None


def _usual(key: str, burial: Burial, fragment: Fragment) -> str:
    usual, unit = _curve(key, burial.condition_of(fragment), burial.site), MEASUREMENT_TYPES[key].unit
    if not usual:
        return f"{unit}, not scored".strip(", ")
    return f"usually {format_rounded(usual.low)} to {format_rounded(usual.high)} {unit}"


def people_form(burial: Burial) -> Iterator[FormField]:
    def change(label: str, name: str, value: str) -> Edit:
        return Edit(edits.with_individual(burial, label, **{name: value}), _said(f"individual {label}", name, value))

    for person in edits.people_of(burial):
        advice = "Another label renames the individual. Blank deletes it, and keeps its bones."
        rename = partial(edits.relabelled, burial, person.label)
        yield make_form_field("Individual", person.label, rename, clean_label, help=advice)._replace(heading=True)
        yield make_form_field("  Age", person.age, partial(change, person.label, "age"), values.read_age, _AGES)
        for name, label in values.EVIDENCE.items():
            if name != "sex" or person.sex:
                fill, words = partial(change, person.label, name), "M, M?, M??, ambiguous, F??, F?, F"
                yield make_form_field(f"  {_label(label)}", getattr(person, name), fill, values.read_sex, words)
        yield make_form_field("  Note", person.note, partial(change, person.label, "note"))
    added = _adding(edits.with_individual, burial, "individual")
    yield make_form_field("Add an individual", "", added, clean_label, hint="type a label, such as 2")


def weights_form(burial: Burial) -> Iterator[FormField]:
    def change(spit: str, name: str, value: float | None) -> Edit:
        summary = _said(f"spit {spit}" if spit else "weights", values.WEIGHTS[name][0], value)
        return Edit(edits.with_weights(burial, spit, **{name: value}), summary)

    def relabel(old: Weights, spit: str) -> Edit:
        kept = tuple(replace(w, spit=spit, id="") if w is old else w for w in burial.weights if spit or w is not old)
        summary = f"Rename spit {old.spit} to {spit}" if spit else f"Delete the weights of spit {old.spit}"
        return Edit(replace(burial, weights=kept), summary)

    whole = next((weights for weights in burial.weights if not weights.spit), Weights())
    spits = [weights for weights in burial.weights if weights.spit]
    for weights in [whole] * (not spits or whole != Weights()) + spits:
        if weights.spit:
            advice = "Another label renames the spit. Blank deletes its weights."
            yield make_form_field("Spit", weights.spit, partial(relabel, weights), clean_label, help=advice)._replace(
                heading=True
            )
        for name, (label, unit) in values.WEIGHTS.items():
            fill, advice = partial(change, weights.spit, name), "Blank means not weighed, which is not zero."
            indent, read = "  " * bool(weights.spit), partial(values.read_amount, unit=unit)
            yield make_form_field(indent + _label(label), getattr(weights, name), fill, read, unit, advice)
    yield make_form_field(
        "Add a spit", "", _adding(edits.with_weights, burial, "spit"), clean_label, hint="type its label"
    )


def _adding(add: Callable[[Burial, str], Burial], burial: Burial, noun: str) -> Callable[[str], Edit]:
    return lambda label: Edit(add(burial, label) if label else burial, f"Add {noun} {label}")


def site_form(site: Site) -> Iterator[FormField]:
    def field(name: str, *arguments: Any, label: str = "", **named: Any) -> FormField:
        def change(value: Any) -> Site:
            after = replace(site, **{name: value})
            validate_site(after if name == "reference" else replace(after, reference=""))  # it may be on another laptop
            return after

        return make_form_field(label or _label(name), getattr(site, name), change, *arguments, **named)

    yield from map(field, ("name", "season", "period"))
    yield field("region", REGIONS, help="People of this region as the reference for unburnt bone. Blank is worldwide.")
    yield field("threshold", _read_share, hint="0.5 to 0.99", help="The lowest probability that names a sex.")
    advice = "For a group of one sex, type 0.95 for men, as in a war grave, or 0.05 for women, as in a convent."
    hint = "0.5 unless there is a reason"
    yield field("prior_male", _read_share, label="Expected share of men", hint=hint, help=advice)
    advice = f"Fits the reference to the size of this site's own people. {ONE_SEX_CAVEAT}"
    yield field("calibrated", label="Calibrate", help=advice)
    advice = "A folder that `fieldsex train` wrote. Blank uses the references that come with fieldsex."
    own = field("reference", lambda text: text.strip() and str(parse_path(text)), label="Own reference", help=advice)
    yield own._replace(options=complete_path)


def _read_share(text: str) -> float:
    """0.65, 65 and 65% are the same."""
    share = values.read_amount("0" * text.startswith(".") + text, "%") or 0
    return share / 100 if share > 1 or "%" in text else share


def _label(name: str) -> str:
    return capitalise(name.replace("_", " "))


def _said(record: str, name: str, value: object) -> str:
    shown = format_landmarks(value) if isinstance(value, tuple) else f"{value:g}" if isinstance(value, float) else value
    shown = {True: "yes", False: "no"}[value] if isinstance(value, bool) else shown
    return f"{capitalise(record)}: {name.replace('_', ' ')} {shown or 'cleared'}"
