"""Turn a typed line, such as `rad head L 19,8` or `conclusion F?`, into an edit of a burial."""

import os
import re
from dataclasses import replace

from fieldsex.editing.bone_line import (
    DETAIL_WORDS,
    BoneToMeasure,
    match_leading_bones,
    parse_bone_entry,
    parse_bone_name,
)
from fieldsex.editing.edits import Edit, list_individuals, update_individual, update_weights
from fieldsex.editing.entry_text import describe_field, format_label_in_sentence
from fieldsex.editing.typed_values import is_age_word, list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.parsing.ages import age_span
from fieldsex.parsing.bones import join_with_or, list_next_words
from fieldsex.records.burial import Burial, Individual, Weights
from fieldsex.reports.weights import SIEVE_FRACTIONS

_MOST_WORDS = 30  # before any note

_BURIAL_FIELDS = {name: field for name, field in list_editable_fields(Burial).items() if name not in ("label", "notes")}
_PERSON_FIELDS = {name: field for name, field in list_editable_fields(Individual).items() if name != "label"}
_WEIGHT_FIELDS = {name: field for name, field in list_editable_fields(Weights).items() if name != "spit"}

# Each table maps a typed word to a field. Every field answers to its own name, and some also to shorter words.
_LABEL_WORDS = {"ind": "individual", "individual": "individual", "person": "individual", "spit": "spit"}
_PERSON_WORDS = {
    **{name: name for name in _PERSON_FIELDS},
    **dict.fromkeys(("concl", "sex"), "conclusion"),  # the field `sex` is for imported tables
    **dict.fromkeys(("dna", "adna", "peptides"), "molecular"),
    **dict.fromkeys(("gender", "goods"), "grave_goods"),
    "morph": "morphology",
}
_FRACTION_WORDS = {">10": "over_10", "5-10": "from_5_to_10", "2-5": "from_2_to_5"}
_WEIGHT_WORDS = {
    **{name: name for name in _WEIGHT_FIELDS},
    **_FRACTION_WORDS,
    **{"longest": "longest_fragment", "upper": "upper_limb", "lower": "lower_limb"},
}
_MESH_WORDS = {
    **{f"{word}mm": name for word, name in _FRACTION_WORDS.items()},
    **{"10mm": "over_10", "5mm": "from_5_to_10", "2mm": "from_2_to_5"},
}
_WEIGHT_OPENERS = ("sieve", "weight", "weights", "longest")
_COMPLETED_OPENERS = {
    "sieve",
    "weight",
    "longest",
    "conclusion",
    "morphology",
    "peptides",
    "gender",
    "individual",
    "note",
}

_SEPARATORS = re.compile(
    r"[=:;] | ,(?!\d) | (?<=[^\W\d_]),"  # punctuation, but not a decimal comma
    r"| (?<=[^\W\d_])(?=\d+[.,]\d)"  # callipers type straight after a word: L19.80
    r"| (?<=\b[lr])(?=\d\d) | (?<=\d)(?=[lr]\b)"  # L44 and 44L, but L5 is a vertebra
    r"| (?<=\bind)(?=\d) | (?<=\bspit)(?=\d)",
    re.IGNORECASE | re.VERBOSE,
)


def parse_line(text: str, burial: Burial) -> Edit:
    """Return what Enter would do. A line that could mean several things raises an error that names them."""
    if edit := _parse_burial_field(text, burial):
        return edit
    entry, *after_note = re.split(r"(?:^|\s)note(?::|\s|$)", text, maxsplit=1, flags=re.IGNORECASE)
    note, tokens = "".join(after_note).strip(), _split_tokens(entry)
    if len(tokens) > _MOST_WORDS:
        raise FieldsexError("That is too long for one entry.", "Put the word note before free text.")
    if not tokens:
        if not note:
            raise FieldsexError("There is nothing to record.", "Type a bone, or the note's text.")
        return Edit(replace(burial, notes=f"{burial.notes} {note}".strip()), f"Note on the burial: {note}")
    tokens, labels = _split_off_labels(tokens)
    first = tokens[0].casefold() if tokens else ""
    if first in _WEIGHT_OPENERS and not note and "individual" not in labels:
        return _parse_weights(tokens, labels.get("spit", ""), burial)
    starts_with_age = age_span(first) is not None if labels else len(tokens) == 1 and is_age_word(first)
    if "spit" not in labels and (first in _PERSON_WORDS or (starts_with_age and not match_leading_bones(tokens[1:2]))):
        return _parse_individual(tokens, labels.get("individual", ""), note, burial)
    return parse_bone_entry(tokens, labels | {"note": note}, burial)


def parse_bone_to_measure(text: str) -> BoneToMeasure | None:
    """Read a line such as `femur L ind 2` as the bone for a measuring form. Return None if it says more than that."""
    if re.search(r"\bnote\b", text, re.IGNORECASE):
        return None
    return parse_bone_name(*_split_off_labels(_split_tokens(text)))


def _split_tokens(text: str) -> list[str]:
    """Split at spaces and separators, keeping a unit with its number."""
    text = _SEPARATORS.sub(" ", clean_label(text))
    return re.sub(r"(?<=\d)\s+(?=(?:mm[24²⁴]?|cm|g)(?:\s|$))", "", text, flags=re.IGNORECASE).split()


def _split_off_labels(tokens: list[str]) -> tuple[list[str], dict[str, str]]:
    """Take out `ind 2` and `spit 3`. Return the other tokens, and these labels by field."""
    others, labels = list(tokens), {}
    for index in reversed(range(len(others))):
        if name := _LABEL_WORDS.get(others[index].casefold()):
            if index + 1 == len(others) or name in labels:
                raise FieldsexError(f"Which {name}?", f"Give one label, such as: {others[index]} 2")
            labels[name] = others[index + 1]
            del others[index : index + 2]
    return others, labels


def _parse_burial_field(text: str, burial: Burial) -> Edit | None:
    """Read a line such as `deposit: urn`. The colon is needed, because `area 50 512` is a measurement."""
    name, colon, typed = text.partition(":")
    field = _BURIAL_FIELDS.get("_".join(name.casefold().split()))
    if not (colon and field):
        return None
    if not typed.strip():
        raise FieldsexError(f"The {format_label_in_sentence(field)} is missing.", f"Type {field.scale.expected}.")
    old, new = getattr(burial, field.name), parse_field(field, typed)
    remark = "" if old == field.default else f"replaces {field.format(old)}"
    return Edit(replace(burial, **{field.name: new}), f"Burial {burial.label}: {describe_field(field, new)}", remark)


def _parse_weights(tokens: list[str], spit: str, burial: Burial) -> Edit:
    """`sieve 512 300 88` gives the fractions from the coarsest, and `weight skull 120` names what was weighed."""
    usage = "Type: sieve 512 300 88 (over 10, 5-10, 2-5 mm), or: weight skull 120 (axial, upper, lower, longest)"
    awaited = list(SIEVE_FRACTIONS) if tokens[0].casefold() == "sieve" else []  # the fields that the next values fill
    changes = {}
    for token in map(str.casefold, tokens):
        if token in _WEIGHT_WORDS:
            awaited = [_WEIGHT_WORDS[token]]
        elif token in _MESH_WORDS and awaited != ["longest_fragment"]:
            awaited = [_MESH_WORDS[token]]
        elif token not in (*_WEIGHT_OPENERS, "limb", "fragment"):
            if not awaited:
                raise FieldsexError(f"What does “{token}” weigh?", usage)
            name = awaited.pop(0)
            if token != "-":
                changes[name] = parse_field(_WEIGHT_FIELDS[name], token)
    if not changes:
        raise FieldsexError("No weight yet.", usage)
    old = next((weights for weights in burial.weights if weights.spit == spit), Weights())
    replaced = ", ".join(filter(None, (_WEIGHT_FIELDS[name].format(getattr(old, name)) for name in changes)))
    values = ", ".join(describe_field(_WEIGHT_FIELDS[name], value) for name, value in changes.items())
    summary = f"Weights of spit {spit}: {values}" if spit else f"Weights: {values}"
    return Edit(update_weights(burial, spit, **changes), summary, f"replaces {replaced}" if replaced else "")


def _parse_individual(tokens: list[str], label: str, note: str, burial: Burial) -> Edit:
    """Read a line such as `conclusion F? age 30-40`. Words before any field's name are the age."""
    labels = [person.label for person in list_individuals(burial)]
    if not label and len(labels) != 1:
        raise FieldsexError("Which individual?", f"Add {join_with_or([f'ind {one}' for one in labels or ['1']])}.")
    label = label or labels[0]
    typed, name = {"note": note} if note else {}, "age"
    for token in tokens:
        if token.casefold() in _PERSON_WORDS:
            name = _PERSON_WORDS[token.casefold()]
            typed[name] = ""
        else:
            typed[name] = f"{typed.get(name, '')} {token}".strip()
    changes = {}
    for name, text in typed.items():
        field = _PERSON_FIELDS[name]
        if not text:
            problem = f"The {format_label_in_sentence(field)} is missing."
            raise FieldsexError(problem, "Such as: age 30-40, or: conclusion F?")
        changes[name] = parse_field(field, text)
    values = ", ".join(describe_field(_PERSON_FIELDS[name], value) for name, value in changes.items())
    summary = f"Individual {label}: {values}" if values else f"Individual {label}"
    return Edit(update_individual(burial, label, **changes), summary, "" if label in labels else "a new individual")


def complete_line(text: str) -> str:
    """Return the line with its last word spelt out as far as that is certain."""
    match = re.fullmatch(r"(.*?)([A-Za-z]{2,})", text)
    if not match or re.search(r"\b(note\b.*|(ind|individual|spit|refit) +)$", match[1], re.IGNORECASE):
        return text
    earlier_words, last_word = match[1].split(), match[2].casefold()
    bones = match_leading_bones(earlier_words)
    name_words = list_next_words(bones) if bones else list_next_words(bones) | _COMPLETED_OPENERS
    for vocabulary in (name_words, DETAIL_WORDS if earlier_words else ()):
        if candidates := [word for word in vocabulary if word.startswith(last_word)]:
            ending = os.path.commonprefix(candidates)[len(last_word) :]
            return f"{text}{ending} " if len(candidates) == 1 else text + ending
    return text
