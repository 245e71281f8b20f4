"""Read what is said of a person: `conclusion F? age 30-40`, `probably a young woman`, `neonate`, `stature 170`."""

import re
from functools import partial
from itertools import count

from fieldsex.editing.choices import Choice, ChoiceNeeded
from fieldsex.editing.edits import Edit, list_individuals, update_individual
from fieldsex.editing.entry_text import describe_field, format_label_in_sentence
from fieldsex.editing.grammar.bone_lists import read_bone_list
from fieldsex.editing.grammar.note_edits import ask_or_note, with_note
from fieldsex.editing.grammar.quantities import convert
from fieldsex.editing.grammar.statements import Action, Context, Statement, Words
from fieldsex.editing.grammar.vocabulary import DOUBTS
from fieldsex.editing.typed_values import is_age_word, list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import AGE_CLASSES, ANY_AGE, age_span, is_non_adult, overlap
from fieldsex.parsing.words import parse_sex
from fieldsex.records.burial import Burial, Individual
from fieldsex.records.scales import SEX

_FIELDS = {name: field for name, field in list_editable_fields(Individual).items() if name not in ("label", "note")}
_STATURE = "stature_in_grave"
# Every field answers to its own name, and some also to other words.
_FIELD_WORDS = {name: name for name in _FIELDS}
_FIELD_WORDS |= dict.fromkeys(("concl", "sex"), "conclusion")  # the field `sex` is for imported tables
_FIELD_WORDS |= dict.fromkeys(("dna", "adna", "peptides"), "molecular")
_FIELD_WORDS |= {"gender": "grave_goods", "goods": "grave_goods", "morph": "morphology"}
_FIELD_WORDS |= {"stature": _STATURE, "height": _STATURE}
_UNDECIDED = {"indeterminate": "ambiguous", "unknown": "not assessable", "not assessable": "not assessable"}
_GROWN_UP = {"man", "woman"}
_CLASS_AND_NUMBER = re.compile(r"(?!infans|inf |about)[a-z]+ ([1-9])")  # as in `child 2`
# Everyday ways to give an age, and the same as `parsing.ages` reads it.
_AGE_REWORDINGS = {
    r"^between (\d+) (\d+)": r"\1-\2",
    r"\b(between|estimated) ": "",
    r"(?<=[a-z]) under (?=\d)": " <",
    r"(?<=[a-z]) over (?=\d)": " >",
    r"(\d+)( years)? or (over|older)": r"\1+",
    r"(\d+) or (\d+)": r"\1-\2",
    r"(\d)m\b": r"\1 m",
    r"(\d)0s\b": r"\g<1>0-\g<1>9 years",
    r"(\d) (years|months) ± ([\d.,]+)( \2)?$": r"\1 ± \3 \2",
}
_TALLEST_IN_METRES = 2.5
# What an age rests on, as in "(Ubelaker 1989)" or "from the teeth".
_CITATION = re.compile(
    r"(?<=\w) (\(|after |using )[A-Z][A-Za-z-]{3,}( et al\.?| (&|and) [A-Z]\w+)?( \d{4})?\)?$"
    r"|(?<=\w) \(?(from|by|based on|going by) [^\d,;]+$"
)


def read_person(words: Words, context: Context) -> Statement | None:
    """A sex and an age need no field's name, and may come in any order."""
    if _is_about_bones(words, context):
        return None
    if words.has({"age", "years", "months"}) and (cited := _CITATION.search(words.typed)):
        own = Words(
            words.line, [token for token in words.tokens if token.start < words.tokens[0].start + cited.start()]
        )
        statement = read_person(own, context) if own.tokens else None
        return statement and statement._replace(apply=with_note(statement.apply, words.sentence))
    words.take({"individual", "skeleton", "burial"} | ({"estimated"} if words.has({"sex"}) else set()))
    if words.all[:1] == ["1"] and len(words.all) > 1 and (is_age_word(words.all[1]) or parse_sex(words.all[1])):
        words.tokens.pop(0)  # `one adult`
    is_grown_up, ends_in_number = words.has(_GROWN_UP), words.typed[-1:].isdigit()
    names = [_FIELD_WORDS[word] for word in words.all if word in _FIELD_WORDS]
    is_rough = words.has({"about", "estimated"})
    texts = _take_named_values(words)
    doubts = words.take(DOUBTS)
    if (sexes := _take_sex(words, doubts, context)) is None:
        return None
    texts |= sexes
    if words.rest:
        follows_sex = bool(texts) and (ends_in_number or not words.rest[0].isdecimal())  # not `2 female`
        if not (
            age := _read_age(words, is_grown_up, is_clear="age" in names or bool(context.individual) or follows_sex)
        ):
            return None
        texts["age"] = age + ("?" if doubts and not sexes else "")
    elif doubts and not sexes:
        return None
    if lacking := [name for name in names if name not in texts and _FIELDS[name].scale is not SEX]:
        if len(names) > 1 or texts or words.typed.casefold() == "height":
            return None
        texts[lacking[0]] = ""  # which asks for the value
    if not (texts or (context.individual and context.note)):
        return None
    changes = {name: _parse_value(name, text) for name, text in texts.items()}
    if not context.individual and (unclear := _CLASS_AND_NUMBER.fullmatch(texts.get("age", ""))):
        return Statement(partial(_ask_about_number, changes, unclear[1], context))
    describe = partial(_choose_person, changes, is_grown_up, context)
    if _STATURE in changes and not re.search(r"(?i)grave|situ|length", words.sentence):
        return Statement(partial(_confirm_stature, describe, is_rough, words.sentence), is_open=True)
    return Statement(describe, is_open=True)


def _confirm_stature(record: Action, is_rough: bool, typed: str, burial: Burial) -> Edit:
    """Once long bones are measured, a stature may be the user's own estimate from them."""
    if is_rough or any(take.key.endswith("_length") for one in burial.fragments for take in one.measurements):
        return ask_or_note("Is that the length of the skeleton as it lay?", [("yes", record)], typed, burial)
    return record(burial)


def _is_about_bones(words: Words, context: Context) -> bool:
    """Loose bones are nobody's, and the last word of `femur head 38, infant` in an urn is the age of the bone."""
    if context.spit or (context.rite == "disarticulated" and not context.individual):
        return True
    is_bones_age = not context.is_skeleton and is_age_word(" ".join(words.rest))
    return bool(context.earlier.element) and (is_bones_age or words.has({"height"}))


def _take_sex(words: Words, doubts: list[str], context: Context) -> dict[str, str] | None:
    """Remove the fields' names and any sex, and return the sex by its field. Return None if they make no sense."""
    named = words.take(_FIELD_WORDS)
    fields = {_FIELD_WORDS[word] for word in named if _FIELDS[_FIELD_WORDS[word]].scale is SEX and word != "sex"}
    is_named, field = bool(fields) or "sex" in named, min(fields, default="conclusion")
    is_initial_clear = bool(context.individual or named or doubts) or len(words.rest) > 1 or context.follows_separator
    sexes = words.take({word for word in words.rest if parse_sex(word) and (len(word) > 1 or is_initial_clear)})
    undecided = words.take_meanings(_UNDECIDED) if is_named or "sex" in words.typed.casefold() else []
    if len(fields) > 1 or len(sexes + undecided) > 1 or ("goods" in named and not sexes):
        return None
    if sexes:
        is_only_possible = bool({"possible", "??"} & set(doubts)) or doubts.count("?") > 1
        return {field: f"{parse_sex(sexes[0])}{'??' if is_only_possible else '?' if doubts else ''}"}
    if undecided or (is_named and doubts == ["?"]):
        word = undecided[0] if undecided else "ambiguous"
        is_too_young = context.is_child and field == "conclusion" and "ambiguous" not in words.typed.casefold()
        return {field: "not assessable" if is_too_young else word}
    if not is_named:
        return {}
    if len(words.rest) > 1 or read_bone_list(words.rest)[0]:  # `petrous taken for aDNA`
        return None
    return {field: " ".join(words.take(words.rest) or doubts)}  # the first letters of a value, or else refused


def _take_named_values(words: Words) -> dict[str, str]:
    """Remove the fields that are neither a sex nor the age, such as the stature, and return their values."""
    texts = {}
    for word in words.rest:
        name = _FIELD_WORDS.get(word, "age")
        if name != "age" and _FIELDS[name].scale is not SEX:
            rest = [other for other in words.rest if other not in ("about", "estimated")]
            place = rest.index(word) if word in rest else len(rest)
            value = "".join(rest[place + 1 : place + 2] or rest[max(place - 1, 0) : place])
            if name == _STATURE:
                if not re.fullmatch(r"\d+([.,]\d+)?([cm]?m)?", value):
                    continue
                words.take({"about", "estimated"})
            words.take({word, value})
            texts[name] = value
    return texts


def _read_age(words: Words, is_grown_up: bool, is_clear: bool) -> str:
    """Return the remaining words if they are an age. A bare number is one only where a person is spoken of."""
    text = " ".join(word for word in words.all if word in {*words.rest, "to"})
    for phrase, replacement in _AGE_REWORDINGS.items():
        text = re.sub(phrase, replacement, text)
    if age_span(text) in (None, ANY_AGE) and is_grown_up:
        text += " adult"  # "young woman"
    is_an_age = is_age_word(text) or bool(re.search(r"\d\+$|\d.*[a-z]{3}|(?!about)\b[a-z]{4}.*\d", text))
    figures = re.search(r"[<>]?\d.*", text)
    if age_span(text) is None or (figures and age_span(figures[0]) is None) or not (is_clear or is_an_age):
        return ""
    # Words such as "adult 30" and a second class after a comma would be read as less than was said.
    classes = [word for word in words.rest if is_age_word(word)]
    return "" if len(classes) > 1 and words.has({"and", ","}) else text


def _parse_value(name: str, text: str) -> object:
    field = _FIELDS[name]
    if not text:
        problem = f"The {format_label_in_sentence(field)} is missing."
        raise FieldsexError(problem, "Such as: age 30-40, conclusion F?, or stature 170")
    if name == _STATURE:
        is_in_metres = text[-1].isdigit() and float(text.replace(",", ".")) < _TALLEST_IN_METRES
        text = convert(f"{text}m" if is_in_metres else text, "cm")
    return parse_field(field, text)


def _ask_about_number(changes: dict[str, object], number: str, context: Context, burial: Burial) -> Edit:
    as_age = partial(_choose_person, changes | {"age": f"{changes['age']} years"}, False, context, burial)
    without_number = changes | {"age": str(changes["age"]).removesuffix(number).strip()}
    as_label = partial(_describe_person, without_number, False, context.note, number, burial)
    choices = Choice(f"{number} years old", as_age), Choice(f"individual {number}", as_label)
    raise ChoiceNeeded(f"Is {number} an age, or which person it is?", choices)


def _choose_person(changes: dict[str, object], is_grown_up: bool, context: Context, burial: Burial) -> Edit:
    """Ask whom the statement is about if there are several people, or if its age cannot be the only one's."""
    describe = partial(_describe_person, changes, is_grown_up, context.note)
    if context.individual:
        return describe(context.individual, burial)
    people = list_individuals(burial)
    span = age_span(str(changes.get("age", ""))) or ANY_AGE
    fitting = [person for person in people if overlap([span, age_span(person.age) or ANY_AGE])]
    is_other_person = burial.rite != "inhumation" and not fitting
    if len(people) == 1 and not is_other_person:
        return describe(people[0].label, burial)
    if (
        len(fitting) == 1
        and span != ANY_AGE
        and fitting[0].age
        and (len(changes) > 1 or not is_age_word(str(changes["age"])))
    ):  # `the adult is female`
        changes = {name: value for name, value in changes.items() if name != "age" or not is_age_word(str(value))}
        return _describe_person(changes, is_grown_up, context.note, fitting[0].label, burial)
    if len(people) > 1 and len(fitting) == 1 and not fitting[0].age and changes.keys() == {"age"}:
        return describe(fitting[0].label, burial)  # everyone else is of another age
    new_label = next(label for label in map(str, count(1)) if all(label != person.label for person in people))
    choices = [
        Choice(f"individual {one.label} ({one.age})".removesuffix(" ()"), partial(describe, one.label, burial))
        for one in sorted(people, key=lambda person: person not in fitting)
    ]
    new = Choice(f"a new individual {new_label}", partial(describe, new_label, burial))
    raise ChoiceNeeded("Which individual?", [*choices, new] if fitting else [new, *choices])


def _describe_person(changes: dict[str, object], is_grown_up: bool, note: str, label: str, burial: Burial) -> Edit:
    people = {person.label: person for person in list_individuals(burial)}
    old = people.get(label, Individual(label))
    if is_grown_up and not (old.age or "age" in changes or "molecular" in changes):
        changes = changes | {"age": "adult"}
    new_age = str(changes.get("age", ""))
    if (
        re.search(r"\d", old.age)
        and (new_age in AGE_CLASSES or (is_age_word(new_age) and is_non_adult(new_age)))
        and overlap([age_span(new_age) or ANY_AGE, age_span(old.age) or ANY_AGE])
    ):
        changes = changes | {"age": old.age}  # `adult` does not replace `30-40`
    values = [describe_field(_FIELDS[name], value) for name, value in changes.items()]
    replaced = [_FIELDS[name].format(getattr(old, name)) for name, new in changes.items() if getattr(old, name) != new]
    remark = f"replaces {', '.join(filter(None, replaced))}; for another person, add ind" if any(replaced) else ""
    if re.search(r"\d ?w", age := str(changes.get("age", ""))) and age_span(age) == (0, 0):
        values.append("read as a perinate")
    if _STATURE in changes:
        remark = remark or "as it lay; the estimate of stature comes from the long bones"
    if note:
        changes = changes | {"note": f"{old.note}\n{note}".strip()}
        values.append(f"note {note}")
    after = update_individual(burial, label, **changes)
    return Edit.with_heading(
        after, f"Individual {label}", ", ".join(values), remark if label in people else "a new individual"
    )
