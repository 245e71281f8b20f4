"""Decide whether a bone's number is a measurement, a score or a count: `femur 462`, `mastoid 4`, `femora 14`."""

import re
from functools import partial
from typing import NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.grammar.bone_entry import BoneEntry
from fieldsex.editing.grammar.bone_lists import TICKED_ELEMENTS, read_bone_list
from fieldsex.editing.grammar.fragment_edits import make_action
from fieldsex.editing.grammar.interpretation import (
    is_loosely_named,
    is_own_name,
    list_measurements,
)
from fieldsex.editing.grammar.inventory_edits import Ticks, make_ticking
from fieldsex.editing.grammar.meanings import (
    VAGUE_PARTS,
    Name,
    check_for_missing_value,
    list_pieces,
    state_meanings,
)
from fieldsex.editing.grammar.note_edits import ask_or_note, with_note
from fieldsex.editing.grammar.quantities import convert
from fieldsex.editing.grammar.statements import Context, Statement
from fieldsex.parsing.ages import ADULT, BABY, age_span
from fieldsex.parsing.bones import (
    match_elements,
    split_words,
)
from fieldsex.parsing.words import find_element, find_measurement
from fieldsex.records.inventory import FRAGMENTS
from fieldsex.records.observations import find_scale

_SHORTEST_LENGTH = 120  # mm: no other usual measurement of a long bone is this large
_SHORTEST_CHILDS_LENGTH = 40
_LARGEST_PLAIN_COUNT = 9  # a larger number after a bone's name may be millimetres
_LARGEST_PLAIN_COUNT_IN_A_PIT = 29
_LARGEST_LEADING_COUNT = 99
_STATE_OF_GRADE = {"1": WHOLE, "2": FRAGMENTS, "3": FRAGMENTS}  # as after Buikstra and Ubelaker 1994


class NumberedName(NamedTuple):
    """The words of a statement about a bone, with its number set apart."""

    name: Name
    value: str
    is_value_first: bool
    is_plural: bool
    known_element: str  # where the bone is known already, and need not be named


def read_number(entry: BoneEntry, typed: NumberedName, context: Context) -> Statement | None:
    """Ask where the number could be either."""
    name, value, known = typed.name, typed.value, typed.known_element
    if value.isdecimal() and name and _is_level_of_a_section((*name, value), known):
        check_for_missing_value((*name, value), known)
    pieces = list_pieces(entry, name, known)
    is_vague = len(pieces) == 1 and _is_only_a_bone(name, known)
    if is_vague:
        keys = _list_plain_measurements(pieces[0].element, name, value, _find_shortest_length(entry, context))
    else:
        keys = list_measurements(name, value, known)
    may_count = is_count(value) and not entry.details.keys() & {"count", "number"}
    counted = [one.add(count=int(value))._replace(joins_latest=False) for one in pieces] if may_count else []
    measured = [entry.measure(key, value) for key in keys]
    if counted and measured:
        is_counted = _choose_count(entry, typed, keys, is_vague, context)
        if is_counted is not None:
            counted, measured = (counted, []) if is_counted else ([], measured)
    looks_counted = typed.is_plural or typed.is_value_first or entry.is_piece or value == "1"
    if counted and not measured and is_vague and (graded := _read_grade(counted[0], typed, context)):
        return graded
    if counted and not measured and context.is_skeleton and not looks_counted:
        return _confirm(f"Is {value} a count?", f"yes, ×{value}", counted[0])
    if len(measured) == 1 and not counted and is_loosely_named(keys[0], name) and not find_measurement(" ".join(name)):
        return _confirm(f"Is that the {MEASUREMENT_TYPES[keys[0]].title}?", "yes", measured[0])
    return state_meanings([*counted, *measured], name) if counted or measured else None


def is_count(word: str) -> bool:
    return word.isdecimal() and 0 < int(word) < 10_000


def _confirm(question: str, answer: str, entry: BoneEntry) -> Statement:
    return Statement(partial(ask_or_note, question, [(answer, make_action(entry))], entry.typed))


def _read_grade(counted: BoneEntry, typed: NumberedName, context: Context) -> Statement | None:
    """On many forms, `sacrum 2` says how complete the bone is. With a 1 it is there, whichever is meant."""
    grade, is_plain = typed.value, counted.details.keys() <= {"side", "count"} and not counted.is_piece
    if grade not in _STATE_OF_GRADE or typed.is_plural or typed.is_value_first or not is_plain:
        return None
    items, unknown = read_bone_list(filter(None, (counted.details.get("side"), *typed.name)))
    if context.rite != "inhumation" or unknown:
        return None
    if len(items) != 1 or items[0].landmarks or counted.element not in TICKED_ELEMENTS | {"cranium"}:
        return None
    tick = make_ticking(Ticks(items, _STATE_OF_GRADE[grade]), None, context.individual)
    if grade == "1":
        return Statement(tick)
    choices = [
        ("a grade: tick as fragments", with_note(tick, counted.typed)),
        (f"a count, ×{grade}", make_action(counted)),
    ]
    return Statement(partial(ask_or_note, f"Is {grade} a grade of completeness, or a count?", choices, counted.typed))


def _find_shortest_length(entry: BoneEntry, context: Context) -> int:
    is_a_babys = (age_span(entry.details.get("age", "")) or ADULT)[1] <= BABY[1]
    return _SHORTEST_CHILDS_LENGTH if is_a_babys or (context.is_child and context.is_skeleton) else _SHORTEST_LENGTH


def _choose_count(
    entry: BoneEntry, typed: NumberedName, keys: list[str], is_vague: bool, context: Context
) -> bool | None:
    """Return True for a count, False for one of these measurements, and None where the user has to say."""
    kind, number = MEASUREMENT_TYPES[keys[0]], int(typed.value)
    is_level = kind.is_score and find_scale(kind.key).read(typed.value) is not None
    if is_level and kind.usual and is_own_name(kind.key, typed.name) and not typed.is_value_first:
        return False  # `mastoid 4`
    is_length = is_vague and len(keys) == 1 and number >= _find_shortest_length(entry, context) and not entry.is_piece
    if is_length and (context.is_skeleton or not typed.is_plural):
        return False  # `femur 462`
    if number == 1 and not kind.is_score:
        return True  # nothing measures 1 mm
    if typed.is_plural or entry.is_piece or (typed.is_value_first and number <= _LARGEST_LEADING_COUNT):
        return True  # `femora 14`, `14 left femur`
    largest = _LARGEST_PLAIN_COUNT_IN_A_PIT if context.rite == "disarticulated" else _LARGEST_PLAIN_COUNT
    if number > largest or ("condition" in entry.details and not is_vague):
        return None if is_vague and not context.is_skeleton else False
    names_a_usual_size = not is_vague and kind.usual and not kind.is_score  # `radius head 19`
    return None if context.is_skeleton or names_a_usual_size else True


def _is_only_a_bone(name: Name, known: str) -> bool:
    words = split_words(" ".join(word for word in name if word not in VAGUE_PARTS))
    return bool(match_elements(words) or find_element(" ".join(words))) if words else bool(known)


def _list_plain_measurements(element: str, name: Name, value: str, shortest: int) -> list[str]:
    """`femur 462` is a length. For any other number after a bare name, the bone's usual measurements are offered."""
    parts = tuple(word for word in name if word in VAGUE_PARTS and word not in (WHOLE, "end"))
    shaft = list_measurements(("diaphysis", "length"), value, element)
    size = convert(value.strip("()*"), "mm").removesuffix("mm").replace(",", ".")
    if not re.fullmatch(r"\d+(\.\d+)?", size):
        return list_measurements(parts, value, element)
    if shaft and (parts == ("diaphysis",) or (parts == ("shaft",) and float(size) >= shortest)):
        return shaft
    if shaft and not parts and float(size) >= shortest:
        return [f"{element}_length"]
    keys = [key for key in list_measurements(parts, value, element) if not MEASUREMENT_TYPES[key].is_score]
    return sorted(keys, key=lambda key: bool(shaft) and "length" in key) if len(size) > 1 else []


def _is_level_of_a_section(name: Name, known: str) -> bool:
    """The 50 of `femur area 50` is the level of a cross-section, and its value is still to come."""
    if name[-1] in name[:-1] or _is_only_a_bone(name[:-1], known):
        return False
    return len(keys := list_measurements(name, "", known)) == 1 and MEASUREMENT_TYPES[keys[0]].section
