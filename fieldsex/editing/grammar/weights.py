"""Read weights: `sieve 512 300 88`, `10mm 320g 5mm 210g`, `skull 120 g`, `max fragment 67`."""

import re
from functools import partial

from fieldsex.editing.choices import Choice, ChoiceNeeded
from fieldsex.editing.edits import Edit, update_weights
from fieldsex.editing.entry_text import describe_field
from fieldsex.editing.grammar.note_edits import ask, ask_or_note, with_note
from fieldsex.editing.grammar.quantities import convert
from fieldsex.editing.grammar.statements import Context, Statement, Words
from fieldsex.editing.grammar.vocabulary import (
    TABLES,
    split_phrases,
)
from fieldsex.editing.typed_values import list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.parsing.numbers import may_be_thousands
from fieldsex.records.burial import Burial, Weights
from fieldsex.records.weight_sums import SIEVE_FRACTIONS

_FIELDS = {name: field for name, field in list_editable_fields(Weights).items() if name != "spit"}
_LONGEST = "longest_fragment"
_NAMES = dict(TABLES["weight_names"])
_NAMES |= {name: name.replace("_", " ") for name in _FIELDS if name not in _NAMES}
_VALUE = r"[\d.,]+(?:k?g|[cm]m)?|-"
_PART = re.compile(
    "(?:" + "|".join(f"(?P<{name}>{names})" for name, names in _NAMES.items()) + f"|(?P<value>{_VALUE})) "
)
_OTHER_MESH = re.compile(r"(?<!\S)(?:over |>|10-)?[34](?:-10)?mm ")
_SILENT_WORDS = split_phrases(TABLES["beside_weights"])
_USAGE = "Type: sieve 512 300 88 (over 10, 5-10, 2-5 mm), or: weight skull 120 (axial, upper, lower, total, longest)"


def read_weights(words: Words, context: Context) -> Statement | None:
    """`sieve` with no sizes takes the fractions from the coarsest down."""
    is_sieve, is_weight = bool(words.take({"sieve"})), bool(words.take({"weight"}))
    is_rough = bool(words.take({"about", "estimated"}))
    text, has_other_mesh = _OTHER_MESH.subn("5mm ", _join_words(words, is_sieve))
    if (parts := _split_parts(text)) is None:
        return None
    if not parts and (is_sieve or is_weight):
        raise FieldsexError("No weight yet.", _USAGE)
    values = [word for name, word in parts if name == "value"]
    names = _name_values(parts, is_sieve, is_weight, context)
    if not values or len(set(names)) != len(values):
        return None
    if not (typed := {name: value for name, value in zip(names, values, strict=True) if value != "-"}):
        return None
    record = partial(_record, typed, context)
    if has_other_mesh:
        choices = [("put it under 5–10 mm, with this note", with_note(record, words.sentence))]
        return Statement(partial(ask_or_note, "The sieves here are 10, 5 and 2 mm.", choices, words.sentence))
    return Statement(with_note(record, words.sentence) if is_rough else record)


def _join_words(words: Words, is_sieve: bool) -> str:
    """Return the words that matter, each followed by a space. In `sieve 512 - 88`, the dash skips a fraction."""
    words.take(_SILENT_WORDS if words.has({"max", "maximum"}) else {*_SILENT_WORDS, "fragments"})
    if words.has({"unidentified"}):
        words.take({"fragments"})
    kept = {*words.rest, "-"} if is_sieve else set(words.rest)
    text = "".join(f"{word} " for word in words.all if word in kept)
    return re.sub(r"(?<!\S)(?!5-10|10-5|2-5|5-2)([\d.,]+)-", r"\1 - ", text) if is_sieve else text


def _name_values(parts: list[tuple[str, str]], is_sieve: bool, is_weight: bool, context: Context) -> list[str]:
    """Return the field of each value, or nothing if these are no weights. Outside an urn they must plainly be."""
    names = [name for name, _ in parts if name != "value"]
    values = [word for name, word in parts if name == "value"]
    has_grams, is_urn = any(value.endswith("g") for value in values), context.rite == "cremation"
    is_plain = is_sieve or is_weight or {_LONGEST, "under_2"} & set(names) or (has_grams and "skull" not in names)
    if not (is_plain or is_urn):
        return []
    if names:
        return names if _do_alternate(parts, has_grams or names == [_LONGEST]) else []
    if is_sieve and len(values) > len(SIEVE_FRACTIONS):
        raise FieldsexError(f"What does “{values[len(SIEVE_FRACTIONS)]}” weigh?", _USAGE)
    if is_sieve or (context.is_first and context.spit and len(values) == len(SIEVE_FRACTIONS)):
        return list(SIEVE_FRACTIONS)[: len(values)]
    is_total = is_weight or (is_urn and has_grams) or (context.spit and "".join(values).isdecimal())
    return ["total"] if is_total and context.is_first else []


def _split_parts(text: str) -> list[tuple[str, str]] | None:
    """Return each field's name or "value", with its words. Return None if any word is neither."""
    parts: list[tuple[str, str]] = []
    position = 0
    while position < len(text):
        if not (match := _PART.match(text, position)):
            return None
        is_length = bool(parts) and parts[-1][0] == _LONGEST and re.fullmatch(_VALUE, match[0].strip())  # longest 10mm
        parts.append(("value" if is_length else match.lastgroup or "", match[0].strip()))
        position = match.end()
    if len([name for name, _ in parts if name != "value"]) > len([name for name, _ in parts if name == "value"]):
        return [part for part in parts if part[0] != "total"] or parts  # `skull 121 g in total`
    return parts


def _do_alternate(parts: list[tuple[str, str]], may_lead: bool) -> bool:
    """Say whether names and values take turns. With no unit, `5 skull` is a count."""
    are_values = [name == "value" for name, _ in parts]
    return are_values == [False, True] * (len(parts) // 2) or (
        may_lead and are_values == [True, False] * (len(parts) // 2)
    )


def _record(typed: dict[str, str], context: Context, burial: Burial) -> Edit:
    for name, value in typed.items():
        if may_be_thousands(value):
            meant = re.sub("[.,]", "", value), re.sub(r"[.,](\d+)", r".\g<1>0", value)
            choices = [
                Choice(f"{float(text.rstrip('gm')):g}", partial(_record, typed | {name: text}, context, burial))
                for text in meant
            ]
            raise ChoiceNeeded(f"How much is {value}?", choices)
    changes = {
        name: parse_field(_FIELDS[name], convert(value, _FIELDS[name].scale.unit)) for name, value in typed.items()
    }
    if context.spit or not (spits := [weights for weights in burial.weights if weights.spit]):
        return _set_weights(changes, context.spit, burial)
    return _choose_spit(changes, spits[-1], burial)


def _choose_spit(changes: dict[str, float], latest: Weights, burial: Burial) -> Edit:
    """Once there are spits, a sieve's weight fills the latest one. A region's may also be of the whole burial."""
    whole = next((weights for weights in burial.weights if not weights.spit), Weights())
    if changes.keys() <= {"total", _LONGEST} or any(getattr(whole, name) is not None for name in changes):
        return _set_weights(changes, "", burial)
    is_blank = all(getattr(latest, name) is None for name in changes)
    by_spit = {name for weights in burial.weights for name in changes if getattr(weights, name) is not None}
    if is_blank and changes.keys() <= {*SIEVE_FRACTIONS, "under_2", *by_spit}:
        return _set_weights(changes, latest.spit, burial)
    labels = {latest.spit: f"spit {latest.spit}", "": "the whole burial"}
    return ask(
        "What was weighed?", [(label, partial(_set_weights, changes, spit)) for spit, label in labels.items()], burial
    )


def start_spit(spit: str, burial: Burial) -> Edit:
    """Record a line that says only `spit 2`."""
    if any(weights.spit == spit for weights in burial.weights):
        raise FieldsexError(f"Spit {spit} is on record.", f"Add its weights, such as: spit {spit} 10mm 320g")
    return Edit(
        update_weights(burial, spit), f"Spit {spit}", f"sieve weights now go to it; for a bone, add spit {spit}"
    )


def _set_weights(changes: dict[str, float], spit: str, burial: Burial) -> Edit:
    old = next((weights for weights in burial.weights if weights.spit == spit), Weights())
    replaced = ", ".join(filter(None, (_FIELDS[name].format(getattr(old, name)) for name in changes)))
    values = ", ".join(describe_field(_FIELDS[name], value) for name, value in changes.items())
    after, heading = update_weights(burial, spit, **changes), f"Weights of spit {spit}" if spit else "Weights"
    return Edit.with_heading(after, heading, values, f"replaces {replaced}" if replaced else "")
