"""Describe a person from the entry line: `conclusion F? age 30-40`, `adult female`, `neonate`, `stature 170`."""

import re

from fieldsex.editing.edits import Edit, list_individuals, update_individual
from fieldsex.editing.entry_text import describe_field, format_label_in_sentence
from fieldsex.editing.ownership import ask_for_individual
from fieldsex.editing.typed_values import is_age_word, list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import ANY_AGE, age_span
from fieldsex.parsing.words import parse_sex_word
from fieldsex.records.burial import Burial, Individual

_FIELDS = {name: field for name, field in list_editable_fields(Individual).items() if name not in ("label", "note")}
# Every field answers to its own name, and some also to shorter words.
_FIELD_WORDS = {name: name for name in _FIELDS}
_FIELD_WORDS |= dict.fromkeys(("concl", "sex"), "conclusion")  # the field `sex` is for imported tables
_FIELD_WORDS |= dict.fromkeys(("dna", "adna", "peptides"), "molecular")
_FIELD_WORDS |= {"gender": "grave_goods", "goods": "grave_goods", "morph": "morphology", "aged": "age"}
_FIELD_WORDS |= {"stature": "stature_in_grave"}
_NUMBER_AFTER_A_PERSON = re.compile(r"(?i)(?!over|under|about|infans|inf )[a-z? ]+ ([1-9])")  # as in `child 2`
_GROWN_UP = ("man", "woman")
PERSON_WORDS = {"conclusion", "morphology", "peptides", "gender", "stature", "female", "male", "neonate", *_GROWN_UP}


def parse_person_line(tokens: list[str], label: str, note: str, burial: Burial) -> Edit | None:
    """Return None if the line is not about a person. Words before any field's name are an age, a sex or both."""
    text = re.sub(r"(?i)\b(?:stature|length) in (?:the )?grave\b", "stature", " ".join(tokens))
    text = re.sub(r"(?i)\b(?:probabl[ey]|likely) (male|female|man|woman|m|f)\b", r"\1?", text)
    text = re.sub(r"(?i)\bpossibl[ey] (male|female|man|woman|m|f)\b", r"\1??", text)
    text = re.sub(r"(?i)^(dental|skeletal|estimated) age\b", "age", text)
    opening: list[str] = []
    typed: dict[str, list[str]] = {}
    words = opening
    for token in text.split():
        if token.casefold() in _FIELD_WORDS:
            words = typed[_FIELD_WORDS[token.casefold()]] = []
        else:
            words.append(token)
    described = _read_description(opening, is_named=bool(label or typed))
    is_finds = text.casefold().startswith("goods") and not parse_sex_word(" ".join(typed["grave_goods"]))
    if described is None or is_finds or not (described or typed or (label and note)):
        return None
    if not label and (unclear := _NUMBER_AFTER_A_PERSON.fullmatch(" ".join(opening))):
        raise FieldsexError(
            f"Is {unclear[1]} an age, or which person it is?", f"Type age {unclear[1]}, or ind {unclear[1]}."
        )
    texts = described | {name: " ".join(words) for name, words in typed.items()}
    people = {person.label: person for person in list_individuals(burial)}
    if not label and len(people) != 1:
        raise ask_for_individual(list(people))
    label = label or next(iter(people))
    old = people.get(label, Individual(label))
    if not (old.age or "age" in texts) and any(word.casefold().strip("?") in _GROWN_UP for word in opening):
        texts["age"] = "adult"
    changes = {name: _parse_value(name, text) for name, text in texts.items()}
    values = [describe_field(_FIELDS[name], value) for name, value in changes.items()]
    replaced = [_FIELDS[name].format(getattr(old, name)) for name, new in changes.items() if getattr(old, name) != new]
    remark = f"replaces {', '.join(filter(None, replaced))}; for another person, add ind" if any(replaced) else ""
    if re.search(r"\d ?w", texts.get("age", "")) and age_span(texts["age"]) == (0, 0):
        values.append("read as a perinate")
    if "stature_in_grave" in changes:
        remark = remark or "as it lay; the estimate of stature comes from the long bones"
    if note:
        changes["note"] = f"{old.note}\n{note}".strip()
        values.append(f"note {note}")
    after = update_individual(burial, label, **changes)
    return Edit(after, f"Individual {label}: {', '.join(values)}", remark if label in people else "a new individual")


def _read_description(words: list[str], is_named: bool) -> dict[str, str] | None:
    """Read words such as `young adult female`. Bare numbers and initials count only if the line names a person."""
    sexes = [
        word
        for index, word in enumerate(words)
        if (parse_sex_word(word) or "")[:1] in ("M", "F")
        and (len(word.strip("?")) > 1 or (len(words) > 1 or is_named) and not words[index - 1][-1].isdigit())
    ]
    age = " ".join(word for word in words if word not in sexes)
    if len(sexes) > 1:
        return None
    described = {"conclusion": sexes[0]} if sexes else {}
    if not age:
        return described
    if age_span(age) in (None, ANY_AGE) and sexes and sexes[0].casefold().strip("?") in _GROWN_UP:
        age += " adult"  # "young woman"
    has_age_word = is_age_word(age) or bool(re.search(r"\d\+$|\d.*[A-Za-z]{3}|[A-Za-z]{4}.*\d", age))
    is_clear = is_named or bool(sexes) or has_age_word
    return described | {"age": age} if is_clear and age_span(age) is not None else None


def _parse_value(name: str, text: str) -> object:
    field = _FIELDS[name]
    if not text:
        problem = f"The {format_label_in_sentence(field)} is missing."
        raise FieldsexError(problem, "Such as: age 30-40, conclusion F?, or stature 170")
    return parse_field(field, text)
