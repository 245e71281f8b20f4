"""Read a measurement by its code on a paper form: `FeL1 left 465`, `femur L M1 462`."""

import re
from functools import partial

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.editing.grammar.bone_entry import BoneEntry
from fieldsex.editing.grammar.fragment_details import take_details
from fieldsex.editing.grammar.fragment_edits import make_action
from fieldsex.editing.grammar.note_edits import ask_or_note
from fieldsex.editing.grammar.quantities import NUMBER
from fieldsex.editing.grammar.statements import Context, Statement, Subject, Words
from fieldsex.parsing.bones import match_elements, split_words
from fieldsex.parsing.other_names import list_by_brothwell_code, list_by_martin_number

_CODE = re.compile(
    r"(?i)(?<!\w)(?:(?P<initial>martin (?:no\.? )?|[mfhrut])(?P<martin>\d\d?[a-c]?)|[a-z]{3}\d?)(?![\w.,])(?!-\d)"
)
_BONE_OF_INITIAL = {name[0]: name for name in ("femur", "humerus", "radius", "ulna", "tibia")}


def read_coded_measurement(words: Words, context: Context) -> Statement | None:
    """Schools differ over the codes, so the user confirms what this one means."""
    for code in _CODE.finditer(words.line, words.tokens[0].start, words.tokens[-1].end):
        others = Words(words.line, [one for one in words.tokens if not code.start() <= one.start < code.end()])
        details = take_details(others, context)
        values = others.take({word for word in others.rest if NUMBER.fullmatch(word)})
        keys = _list_meanings(code, others.rest, context.earlier.element)
        if details is None or len(values) != 1 or not keys:
            continue
        element = MEASUREMENT_TYPES[keys[0]].element
        if context.earlier.side and (context.earlier.is_side_shared or context.earlier.element == element):
            details.setdefault("side", context.earlier.side)
        entry = BoneEntry("", details, words.typed)
        choices = [(MEASUREMENT_TYPES[key].title, make_action(entry.measure(key, values[0]))) for key in keys]
        subject = Subject(element, details.get("side", ""), is_side_shared=words.all[0] in ("left", "right"))
        return Statement(partial(ask_or_note, f"Is this what {code[0]} means?", choices, words.sentence), subject)
    return None


def _list_meanings(code: re.Match[str], name: list[str], earlier_bone: str) -> list[str]:
    """Return the measurements that the code stands for on the bone that is named, if one is."""
    bones = match_elements(split_words(" ".join(name)))
    if name and len(bones) != 1:
        return []
    if not code["martin"]:
        return [key for key in list_by_brothwell_code(code[0]) if bones in ([], [MEASUREMENT_TYPES[key].element])]
    own_bone = _BONE_OF_INITIAL.get(code["initial"].casefold(), "")
    bone = bones[0] if bones else own_bone or earlier_bone
    return list_by_martin_number(bone, code["martin"].casefold()) if own_bone in ("", bone) else []
