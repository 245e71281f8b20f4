"""Set one of a burial's own fields from typed text, such as the `104` of `cut 104`."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_field, format_label_in_sentence
from fieldsex.editing.grammar.note_edits import ask, ask_or_note
from fieldsex.editing.grammar.statements import Statement
from fieldsex.editing.typed_values import list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial
from fieldsex.records.cremation import COLOUR_SHARES, is_only_charred
from fieldsex.records.fields import Field, Merge
from fieldsex.records.scales import Text

BURIAL_FIELDS = {name: field for name, field in list_editable_fields(Burial).items() if name not in ("label", "notes")}
LIST_FIELDS = [
    name for name, field in BURIAL_FIELDS.items() if field.merge is Merge.CHOOSE_OR_JOIN and name != "deposit"
]
COLOURS = COLOUR_SHARES.keys.words
_DESCRIPTIONS = ("container", "disturbance", "cracks")
_NEARLY_ALL = 90  # per cent


def state_field(name: str, text: str) -> Statement:
    """Return the statement that gives a field this text."""
    return Statement(partial(set_field, name, text), field=(name, text))


def join_texts_of_one_field(statements: list[Statement]) -> list[Statement]:
    """In `Iron Age, 8th century BC`, the second half adds to the phase, and does not replace the first."""
    joined: list[Statement] = []
    places: dict[str, int] = {}
    for statement in statements:
        name, text = statement.field or ("", "")
        if not (name and isinstance(BURIAL_FIELDS[name].scale, Text)) or text in ("", "none", "present"):
            joined.append(statement)
        elif name not in places:
            places[name] = len(joined)
            joined.append(statement)
        elif (earlier := joined[places[name]].field) and text not in earlier[1].split(", "):
            joined[places[name]] = state_field(name, f"{earlier[1]}, {text}")
    return joined


def set_field(name: str, typed: str, burial: Burial, may_add: bool = True) -> Edit:
    """A list of finds, and a description of the container or the disturbance, add to what is on record."""
    field, old = BURIAL_FIELDS[name], getattr(burial, name)
    if name == "colours":
        return set_colours(
            "; ".join(f"{colour}: {share}" for colour, share in re.findall(r"([a-z]+)\W*(\d+)", typed.casefold())),
            burial,
        )
    if not typed.strip():
        options = ", ".join(getattr(field.scale, "usual", ())) or field.hint or field.scale.expected
        raise FieldsexError(f"The {format_label_in_sentence(field)} is missing.", f"Type {options}.")
    new = parse_field(field, typed.strip())
    is_other_limb = name in ("arm_position", "leg_position") and re.match(r"(?i)(l|r|left|right|hands?|feet)\b", new)
    is_addition = may_add and (name in _DESCRIPTIONS or name in LIST_FIELDS or is_other_limb)
    if is_addition and old not in ("", "none", "present", new):
        if new == "none":
            choices = [("replace that with none", partial(set_field, name, typed, may_add=False))]
            label = format_label_in_sentence(field)
            return ask_or_note(f"On record: {label} {old}.", choices, f"no {label}", burial)
        new = f"{old}; {new}"
    return _change_burial(field, new, burial)


def set_colours(pairs: str, burial: Burial) -> Edit:
    """Shares add to those on record, as long as there is room for them."""
    if not (new := COLOUR_SHARES.read(pairs)):
        raise FieldsexError(
            "Give each colour its share.", f"Such as: white 80 grey 20. The colours are {', '.join(COLOURS)}."
        )
    if sum(share for _, share in new) > 100:
        raise FieldsexError("The colours add up to more than 100%.", "Check their shares.")
    together = dict(burial.colours) | dict(new)
    colours = COLOUR_SHARES.from_json(together) if sum(together.values()) <= 100 else new
    known = sum(share for _, share in colours)
    if is_only_charred(colours, "") and known < _NEARLY_ALL:  # the rest decides whether the bone is sexed
        so_far = COLOUR_SHARES.format(colours)
        others = [colour for colour in reversed(COLOURS) if colour not in dict(colours)]
        return ask(
            "What colour is the rest?",
            [(one, partial(set_colours, f"{so_far}; {one}: {100 - known:g}")) for one in others],
            burial,
        )
    return _change_burial(BURIAL_FIELDS["colours"], colours, burial)


def _change_burial(field: Field, new: Any, burial: Burial) -> Edit:
    old, after = getattr(burial, field.name), replace(burial, **{field.name: new})
    is_kept = set(old) <= set(new) if isinstance(old, tuple) else str(new).startswith(f"{old};") or old == new
    remarks = [] if old == field.default or is_kept else [f"replaces {field.format(old)}"]
    if is_only_charred(after.colours, after.wahl_stage) and not is_only_charred(burial.colours, burial.wahl_stage):
        remarks.append("the bone now counts as charred, and is not sexed")
    if field.name == "level" and float(new).is_integer():
        remarks.append("read as a height, and not as a layer")
    if field.name == "phase" and new.isdigit():
        remarks.append("the site's phase; for an age, name the bone too")
    if isinstance(new, str) and new.startswith(f"{old}; "):
        new, remarks = new.removeprefix(f"{old}; "), [f"added to “{old}”"]
    return Edit.with_heading(after, f"Burial {burial.label}", describe_field(field, new), "; ".join(remarks))
