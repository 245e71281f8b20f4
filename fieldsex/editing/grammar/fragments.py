"""Read a statement about one bone: its name, and in any order a measurement, a score, landmarks or a count."""

import re
from functools import partial

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.grammar.bone_lists import read_bone_list
from fieldsex.editing.grammar.fragment_details import KEYWORDS, take_details
from fieldsex.editing.grammar.fragment_edits import BoneEntry
from fieldsex.editing.grammar.interpretation import (
    index_levels,
    is_loosely_named,
    is_own_name,
    list_measurements,
    list_parts,
)
from fieldsex.editing.grammar.meanings import (
    PIECE_WORDS,
    SHAFT_WORDS,
    VAGUE_PARTS,
    Name,
    standardise_name,
    state_meanings,
)
from fieldsex.editing.grammar.note_edits import ask_or_note
from fieldsex.editing.grammar.quantities import NUMBER, convert
from fieldsex.editing.grammar.scores import read_score_in_words
from fieldsex.editing.grammar.statements import Context, Statement, Words
from fieldsex.editing.grammar.vocabulary import DOUBTS, LINKS
from fieldsex.editing.typed_values import is_age_word
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import find_singular, join_with_or, match_elements, split_words
from fieldsex.parsing.words import find_element, find_measurement
from fieldsex.records.observations import find_scale

_SHORTEST_LENGTH = 120  # mm: no other usual measurement of a long bone is this large
_SHORTEST_CHILDS_LENGTH = 40
_LARGEST_PLAIN_COUNT = {"disarticulated": 29}  # a larger number after a bone's name may be millimetres


def read_fragment(words: Words, context: Context) -> Statement | None:
    """A statement that names no bone is about the one before it on the line, if there is one."""
    is_side_first = words.all[0] in ("left", "right")
    if _is_not_about_one_bone(words, context):
        return None
    details = take_details(words, context)
    if details is None or words.has({"but", "or", "except", "not"}):
        return None
    if context.note:
        details["note"] = context.note
    entry = BoneEntry("", details, words.typed)
    known = dict(context.numbered).get(details.get("number", ""), "")
    if "number" in details and not known:
        return Statement(entry._replace(element="unidentified").action)  # which asks for the right number
    earlier = context.earlier
    if earlier.element and not (known or earlier.is_absent) and (statement := _read_addition(entry, words, context)):
        return statement
    is_side_shared = earlier.is_side_shared and "side" not in details
    if not (
        statement := _read(entry._replace(shared_side=earlier.side if is_side_shared else ""), words, context, known)
    ):
        return None
    subject = statement.subject._replace(
        is_side_shared=is_side_first or (is_side_shared and bool(statement.subject.side))
    )
    return statement._replace(subject=subject)


def _is_not_about_one_bone(words: Words, context: Context) -> bool:
    if words.rest in (["unknown"], ["indeterminate"]):  # it may be said of the sex
        return True
    if re.match(r"(?i)(\d+|one|two|three) of\b", words.typed):  # they may be among bones that are listed already
        return True
    if len(clauses := words.clauses) < 2:
        return False
    is_of_person = any(word in ("age", "male", "female") or is_age_word(word) for word in words.all)
    bones = {item.elements[0] for clause in clauses for item in read_bone_list(clause)[0][:1]}
    first = [word for word in clauses[0] if word not in KEYWORDS]
    starts_with_number = bool(first and bones) and all(map(NUMBER.fullmatch, first))
    return (is_of_person and context.is_skeleton) or len(bones) > 1 or starts_with_number


def read_exact_name(words: Words, context: Context) -> Statement | None:
    """Read a measurement's key, title or alias as it is spelt, since its words may mean something else singly."""
    places = [index for index, word in enumerate(words.all) if word not in KEYWORDS]
    if (
        len(places) < 2
        or context.earlier.element
        or (
            "_" not in words.typed
            and not context.is_skeleton
            and words.all[places[-1]].isdecimal()
            and list_parts(tuple(words.all[index] for index in places[:-1]))
        )
    ):
        return None  # among loose bones, the 4 of `mastoid 4` may be a count
    name, value = words.tokens[places[0] : places[-2] + 1], words.all[places[-1]]
    key = find_measurement(words.line[name[0].start : words.tokens[places[-2] + 1].start])
    if not key or not (NUMBER.fullmatch(value) or find_scale(key).read(value) is not None):
        return None
    details = take_details(Words(words.line, [*words.tokens[: places[0]], *words.tokens[places[-2] + 1 :]]), context)
    if details is None:
        return None
    entry = BoneEntry(MEASUREMENT_TYPES[key].element, details, words.typed, key, value)
    statement = state_meanings([entry], tuple(token.word for token in name if token.word not in LINKS))
    return statement._replace(subject=statement.subject._replace(is_side_shared=words.all[0] in ("left", "right")))


def _read_addition(entry: BoneEntry, words: Words, context: Context) -> Statement | None:
    """Read the `head 44` of `femur L length 432, head 44`, or the `R 153` of `humerus L 152 R 153`."""
    earlier, rest = context.earlier, words.rest
    side = entry.details.get("side", earlier.side)
    is_other_side = side != earlier.side or ("side" in entry.details and not side)
    if rest and all(NUMBER.fullmatch(word) or word in index_levels() for word in rest):
        is_next_value = context.follows_separator and earlier.number < 2 and any(map(NUMBER.fullmatch, rest))
        if not earlier.name or not (is_other_side or is_next_value):
            return None
        lead = [words.tokens[0]._replace(word=word) for word in " ".join(earlier.name).split()]
        if earlier.number and len(rest) == 1 and rest[0].isdecimal() and 0 < int(rest[0]) < 1000:
            entry = entry.add(side=side, count=int(rest[0]))._replace(is_like_latest=bool(earlier.side))
            return _read(entry, Words(words.line, lead), context, "")
        entry = entry.add(side=side)._replace(joins_latest=earlier.number == 1 and not is_other_side)
        entry = entry if context.is_skeleton or is_other_side or earlier.number else entry.add(is_new=True)
        return _read(entry, Words(words.line, [*lead, *words.tokens]), context, "")
    statement = _read(entry.add(side=side)._replace(joins_latest=not is_other_side), words, context, earlier.element)
    if not statement or statement.is_bare or (bool(earlier.number > 1) != bool(statement.subject.number > 1)):
        return None
    name = statement.subject.name
    if not list_parts(name) and not list_measurements(name, ""):
        name = (*ELEMENTS[earlier.element].name.split(), *name)
    return statement._replace(subject=statement.subject._replace(name=name, is_side_shared=earlier.is_side_shared))


def _read(entry: BoneEntry, words: Words, context: Context, known: str) -> Statement | None:
    """Try the words as a score in words, as a piece of bone, and as a name with a number."""
    rest = [word for word in words.rest if word != "bone" or "unidentified" in words.rest]
    if score := read_score_in_words(entry, rest, known):
        return score
    if lacking := _read_bone_that_lacks(entry, rest):
        return lacking
    is_unsure = bool(DOUBTS.intersection(rest))
    is_plural = "fragments" in rest or "long bones" in rest or any(map(find_singular, " ".join(rest).split()))
    entry = entry._replace(
        is_piece=bool(PIECE_WORDS.intersection(rest)), has_ends=bool({"with epiphyses", WHOLE} & set(rest))
    )
    if remark := next((word for word in rest if word in ("mostly complete", "partial", "fragmented", "some")), ""):
        entry = entry.add(
            note="\n".join(filter(None, (entry.typed if remark == "some" else remark, entry.details.get("note"))))
        )
    name = standardise_name([word for word in rest if word not in DOUBTS])
    side = entry.details.get("side", "")
    numbers = [index for index, word in enumerate(name) if NUMBER.fullmatch(word)]
    if (
        (not numbers or (not is_plural and numbers[0]))
        and not is_unsure
        and (pieces := _list_pieces(entry, name, side, known))
    ):
        is_bare = "count" not in entry.details and not entry.is_piece and "present" not in rest
        if not numbers and "count" not in entry.details:
            pieces = [one._replace(joins_latest=False) for one in pieces]
        return state_meanings(pieces, name, is_bare)
    if not numbers:
        _check_for_missing_value(() if is_unsure else name, known)
        return None
    if len(numbers) > 1 and name[0].isdecimal() and "count" not in entry.details and int(name[0]) > 0:
        entry, name, numbers = entry.add(count=int(name[0])), name[1:], [index - 1 for index in numbers[1:]]
    index = next((index for index in numbers if not name[index].isdecimal()), numbers[-1])
    if len(numbers) == 1 and numbers[0] == 0 and not name[1:] and not known:
        return None
    statement = _read_number(
        entry, name[:index] + name[index + 1 :], name[index], index == 0, is_plural, context, known
    )
    if statement and is_unsure:
        if (
            statement.subject.number
            or words.rest[-1] not in DOUBTS
            and words.rest[words.rest.index(name[index]) - 1] not in DOUBTS
        ):
            return None
        rough = _read_number(
            entry.add(is_rough=True), name[:index] + name[index + 1 :], name[index], False, False, context, known
        )
        choices = [("save it as an estimate", (rough or statement).apply)]
        return Statement(partial(ask_or_note, "What is in doubt?", choices, entry.typed))
    return statement


def _read_bone_that_lacks(entry: BoneEntry, rest: list[str]) -> Statement | None:
    """Read `a left tibia missing its distal end` as a fragment with all its other landmarks."""
    at = next((index for index, word in enumerate(rest[1:-1], 1) if word in ("absent", "without")), 0)
    count = [int(word) for word in rest[:1] if word.isdecimal() and 0 < int(word) < 1000]
    bones = list_parts(standardise_name(rest[len(count) : at])) if at else []
    lost = list_parts(standardise_name(rest[at + 1 :]), "", bones[0].element) if len(bones) == 1 else []
    if len(lost) != 1 or bones[0].landmarks or not lost[0].landmarks:
        return None
    left = tuple(mark for mark in ELEMENTS[lost[0].element].landmarks if mark not in lost[0].landmarks)
    entry = entry.add(count=count[0]) if count else entry
    return state_meanings([entry._replace(element=lost[0].element, landmarks=left)], ())


def _list_pieces(entry: BoneEntry, name: Name, side: str, known: str) -> list[BoneEntry]:
    """Two pieces of shaft may be one bone, so `shaft` by itself proves no landmark."""
    others = tuple(word for word in name if word not in SHAFT_WORDS)
    if others != name and len(parts := list_parts(others, side, known)) == 1 and not parts[0].landmarks:
        note = "\n".join(filter(None, ("shaft", entry.details.get("note"))))
        return [entry.add(note=note)._replace(element=parts[0].element, is_piece=True)]
    parts = list_parts(name, "" if side == "both" else side, known)
    return [entry._replace(element=part.element, landmarks=part.landmarks) for part in parts]


def _read_number(
    entry: BoneEntry, name: Name, value: str, is_first: bool, is_plural: bool, context: Context, known: str
) -> Statement | None:
    """Decide whether a number is a measurement, a score or a count, and ask where it could be either."""
    pieces = _list_pieces(entry, name, entry.details.get("side", ""), known)
    may_count = (
        value.isdecimal() and 0 < int(value) < 10_000 and "count" not in entry.details and "number" not in entry.details
    )
    counted = [one.add(count=int(value))._replace(joins_latest=False) for one in pieces] if may_count else []
    shortest = _SHORTEST_CHILDS_LENGTH if context.is_child and context.is_skeleton else _SHORTEST_LENGTH
    is_vague = len(pieces) == 1 and _is_only_a_bone(name, known)
    keys = (
        _list_plain_measurements(pieces[0].element, name, value, shortest)
        if is_vague
        else list_measurements(name, value, known)
    )
    if value.isdecimal() and name and _is_level_of_a_section((*name, value), known):
        _check_for_missing_value((*name, value), known)
    measured = [entry._replace(element=MEASUREMENT_TYPES[key].element, key=key, value=value) for key in keys]
    if counted and measured:
        kind, number = MEASUREMENT_TYPES[keys[0]], int(value)
        is_score = (
            kind.is_score and kind.usual and is_own_name(keys[0], name) and find_scale(keys[0]).read(value) is not None
        )
        is_length = is_vague and len(keys) == 1 and number >= shortest and not entry.is_piece
        is_small = number <= _LARGEST_PLAIN_COUNT.get(context.rite, 9) and (
            is_vague or "condition" not in entry.details
        )
        if (is_score and not is_first) or (is_length and (context.is_skeleton or not is_plural)):
            counted = []
        elif (
            is_plural
            or entry.is_piece
            or (is_first and number < 100)
            or (is_small and not context.is_skeleton and (is_vague or kind.is_score or not kind.usual))
        ):
            measured = []
        elif not is_small and (context.is_skeleton or not is_vague):
            counted = []
    if (
        not measured
        and counted
        and context.is_skeleton
        and not (is_plural or is_first or entry.is_piece)
        and value != "1"
    ):
        return Statement(
            partial(ask_or_note, f"Is {value} a count?", [(f"yes, ×{value}", counted[0].action)], entry.typed)
        )
    if len(measured) == 1 and not counted and is_loosely_named(keys[0], name) and not find_measurement(" ".join(name)):
        problem = f"Is that the {MEASUREMENT_TYPES[keys[0]].title}?"
        return Statement(partial(ask_or_note, problem, [("yes", measured[0].action)], entry.typed))
    return state_meanings([*counted, *measured], name) if counted or measured else None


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


def _check_for_missing_value(name: Name, known: str) -> None:
    """Say what is still to come after the name of a measurement."""
    keys = list_measurements(name, "", known) if name and not known else []
    if len(keys) == 1 and len(name[-1]) > 1 and (find_measurement(" ".join(name)) or len(name) > 1):
        kind = MEASUREMENT_TYPES[keys[0]]
        levels = f": {join_with_or(find_scale(kind.key).options, 12)}" if kind.is_score else ""
        first = f" ({kind.levels[0].spellings[0]}: {kind.levels[0].description})" if kind.is_score else ""
        raise FieldsexError("Now the value:", f"{kind.title}{levels}{first}")
