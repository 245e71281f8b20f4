"""Read a statement about one bone, in any order: `femur L head 44`, `mastoid 4`, `3 distal right tibiae`."""

import re
from functools import partial

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.editing.grammar.bone_entry import BoneEntry
from fieldsex.editing.grammar.bone_lists import read_bone_list
from fieldsex.editing.grammar.bone_numbers import NumberedName, is_count, read_number
from fieldsex.editing.grammar.fragment_details import KEYWORDS, take_details
from fieldsex.editing.grammar.fragment_edits import make_action
from fieldsex.editing.grammar.interpretation import (
    index_levels,
    list_measurements,
    list_parts,
)
from fieldsex.editing.grammar.meanings import (
    PIECE_WORDS,
    check_for_missing_value,
    list_pieces,
    standardise_name,
    state_meanings,
)
from fieldsex.editing.grammar.note_edits import ask_or_note, with_remark
from fieldsex.editing.grammar.quantities import NUMBER
from fieldsex.editing.grammar.scores import read_score_in_words
from fieldsex.editing.grammar.statements import Context, Statement, Words
from fieldsex.editing.grammar.vocabulary import (
    DOUBTS,
    LINKS,
)
from fieldsex.editing.typed_values import is_age_word
from fieldsex.parsing.bones import (
    find_singular,
)
from fieldsex.parsing.words import find_measurement
from fieldsex.records.observations import find_scale

_KEPT_AS_A_NOTE = ("mostly complete", "partial", "fragmented", "some", "centra")  # a fragment has no field for these
_SEX_REMARK = "the sex is kept as a note; a loose bone is sexed by its scores and measurements"


def read_fragment(words: Words, context: Context) -> Statement | None:
    """A statement that names no bone is about the one before it on the line, if there is one."""
    if _is_not_about_one_bone(words, context):
        return None
    is_side_first, earlier = words.all[0] in ("left", "right"), context.earlier
    is_among = len(words.all) > 2 and "of" in words.all[:2] and any(map(is_count, words.all[:2]))
    has_verb = bool(re.search(r"(?i)\b(is|are|was|were)\b", words.typed))
    may_be_among = has_verb and is_count(words.all[0]) and any(map(is_age_word, words.all))
    if may_be_among:
        words.take({"all"})
    details = take_details(words, context)
    if details is None or words.has({"but", "except", "not"}):
        return None
    entry = BoneEntry(
        "",
        details,
        words.typed,
        is_among=is_among,
        may_be_among=may_be_among,
        is_described=context.is_described,
        follows_count=context.earlier.number > 1,
        follows_whole=WHOLE in earlier.name,
    )
    if context.note:
        entry = entry.add(note=context.note)._replace(is_annotation=True)
    known = dict(context.numbered).get(details.get("number", ""), "")
    if "number" in details and not known:
        ask_for_number = make_action(entry._replace(element="unidentified"))
        return Statement(ask_for_number, is_bare=not words.rest)
    if is_among and earlier.number > 1 and (statement := _read_some_of_them(entry, words, context)):
        return statement
    if earlier.element and not (known or earlier.is_absent) and (statement := _read_addition(entry, words, context)):
        return statement
    if earlier.is_side_shared and "side" not in details:
        entry = entry._replace(shared_side=earlier.side)
    statement = _read_name(entry, words.rest, context, known)
    if statement and (is_side_first or (entry.shared_side and statement.subject.side)):
        return statement.with_subject(is_side_shared=True)
    return statement


def _is_not_about_one_bone(words: Words, context: Context) -> bool:
    if words.rest in (["unknown"], ["indeterminate"]):  # it may be said of the sex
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
    places = [index for index, token in enumerate(words.tokens) if token.word not in KEYWORDS]
    if len(places) < 2 or context.earlier.element:
        return None
    start, end, value = places[0], places[-2] + 1, words.tokens[places[-1]].word
    key = find_measurement(words.line[words.tokens[start].start : words.tokens[end].start])
    if not key or (value[0] in "+-" and find_scale(key).read(value) is None):
        return None  # it may be on Ferembach's scale
    if not (NUMBER.fullmatch(value) or find_scale(key).read(value) is not None):
        return None
    name = tuple(word for word in words.all[start:end] if word not in LINKS)
    if not context.is_skeleton and value.isdecimal() and "_" not in words.typed and list_parts(name):
        return None  # among loose bones, the 4 of `mastoid 4` may be a count
    details = take_details(Words(words.line, words.tokens[:start] + words.tokens[end:]), context)
    if details is None:
        return None
    statement = state_meanings([BoneEntry("", details, words.typed).measure(key, value)], name)
    return statement.with_subject(is_side_shared=words.all[0] in ("left", "right"))


def _read_addition(entry: BoneEntry, words: Words, context: Context) -> Statement | None:
    """Read the `head 44` of `femur L length 432, head 44`."""
    earlier, rest = context.earlier, words.rest
    is_other_side = "side" in entry.details and (entry.details["side"] != earlier.side or not earlier.side)
    entry = entry.add(side=entry.details.get("side", earlier.side))
    if rest and all(NUMBER.fullmatch(word) or word in index_levels() for word in rest):
        return _read_next_value(entry, rest, is_other_side, context)
    statement = _read_name(entry._replace(joins_latest=not is_other_side), rest, context, earlier.element)
    if not statement or statement.is_bare or (earlier.number > 1) != (statement.subject.number > 1):
        return None
    name = statement.subject.name
    if not list_parts(name) and not list_measurements(name, ""):
        name = (*ELEMENTS[earlier.element].name.split(), *name)
    return statement.with_subject(name=name, is_side_shared=earlier.is_side_shared)


def _read_some_of_them(entry: BoneEntry, words: Words, context: Context) -> Statement | None:
    """Read the end of `10 mandibles, 2 of them subadult`."""
    earlier, (count, *others) = context.earlier, words.rest
    entry = entry.add(count=int(count), side=entry.details.get("side", earlier.side))
    statement = _read_name(entry, others, context, earlier.element) if earlier.element else None
    return statement and statement._replace(subject=earlier)


def _read_next_value(entry: BoneEntry, values: list[str], is_other_side: bool, context: Context) -> Statement | None:
    """Read the `R 153` of `humerus L 152 R 153`. With no side, it needs a comma: callipers may send a value twice."""
    earlier = context.earlier
    is_listed = context.follows_separator and earlier.number < 2 and any(map(NUMBER.fullmatch, values))
    is_other_age = bool(earlier.number) and "age" in entry.details  # `5 adult mandibles, 1 juvenile`
    if not earlier.name or not (is_other_side or is_other_age or is_listed):
        return None
    name = " ".join(earlier.name).split()
    if earlier.number and len(values) == 1 and is_count(values[0]):
        return _read_name(entry.add(count=int(values[0])), name, context, "")
    if not is_other_side and earlier.number == 1:  # `1 left femur, 82 mm`
        entry = entry._replace(joins_latest=True)
    elif not is_other_side and not context.is_skeleton:  # `femur lengths 441, 467`
        entry = entry.add(is_new=True)
    return _read_name(entry, [*name, *values], context, "")


def _read_name(entry: BoneEntry, words: list[str], context: Context, known: str) -> Statement | None:
    """Try the words as a score in words, as a piece of bone, and as a name with a number."""
    words = [word for word in words if word != "bone" or "unidentified" in words]
    if statement := read_score_in_words(entry, words, known) or _read_bone_that_lacks(entry, words):
        return statement
    sexes = {"male", "female"}.intersection(words)
    if context.rite == "disarticulated" and sexes:
        others = [word for word in words if word not in sexes and word not in DOUBTS]
        is_one_count = sum(map(is_count, words)) < 2 and len(sexes) == 1
        statement = _read_name(entry.add_note(entry.typed), others, context, known) if is_one_count and others else None
        return statement._replace(apply=with_remark(statement.apply, _SEX_REMARK)) if statement else None
    if DOUBTS.intersection(words):
        return _read_doubtful_value(entry, words, context, known)
    entry = entry._replace(
        says_fragments=bool({"fragment", "fragments"} & set(words)),
        is_piece=bool(PIECE_WORDS & set(words)),
        has_ends=bool({"with epiphyses", WHOLE} & set(words)),
    )
    if remark := next((word for word in words if word in _KEPT_AS_A_NOTE), ""):
        entry = entry.add_note(entry.typed if remark == "some" else remark)
    is_plural = bool({"fragments", "long bones", "centra"} & set(words)) or any(
        map(find_singular, " ".join(words).split())
    )
    name = standardise_name(words)
    numbers = [index for index, word in enumerate(name) if NUMBER.fullmatch(word)]
    may_be_a_piece = not numbers or (numbers[0] > 0 and not is_plural)  # the number of `rib 3` is part of its name
    if may_be_a_piece and (pieces := list_pieces(entry, name, known)):
        is_bare = not ("count" in entry.details or entry.is_piece or "present" in words)
        return state_meanings([one._replace(joins_latest=False) for one in pieces], name, is_bare)
    if not numbers:
        check_for_missing_value(name, known)
        return None
    if len(numbers) > 1 and is_count(name[0]) and "count" not in entry.details:  # `1 left humerus 312`
        entry, name, numbers = entry.add(count=int(name[0])), name[1:], [index - 1 for index in numbers[1:]]
    index = next((index for index in numbers if not name[index].isdecimal()), numbers[-1])
    if len(name) == 1 and not known:
        return None
    return read_number(
        entry, NumberedName(name[:index] + name[index + 1 :], name[index], index == 0, is_plural, known), context
    )


def _read_doubtful_value(entry: BoneEntry, words: list[str], context: Context, known: str) -> Statement | None:
    """Offer to save `femur head 44?` as an estimate. Any other doubt is left to become a note."""
    sure = [word for word in words if word not in DOUBTS]
    if not any(map(NUMBER.fullmatch, sure)):
        return None
    statement = _read_name(entry.add(is_rough=True), sure, context, known)
    if not statement or statement.is_bare or statement.subject.number:
        return None
    choices = [("save the value as an estimate", statement.apply)]
    return Statement(partial(ask_or_note, "What is in doubt?", choices, entry.typed))


def _read_bone_that_lacks(entry: BoneEntry, rest: list[str]) -> Statement | None:
    """Read `a left tibia missing its distal end` as a fragment with all its other landmarks."""
    at = next((index for index, word in enumerate(rest[1:-1], 1) if word in ("absent", "without")), 0)
    count = [int(word) for word in rest[:1] if is_count(word)]
    bones = list_parts(standardise_name(rest[len(count) : at])) if at else []
    lost = list_parts(standardise_name(rest[at + 1 :]), "", bones[0].element) if len(bones) == 1 else []
    if len(lost) != 1 or bones[0].landmarks or not lost[0].landmarks:
        return None
    left = tuple(mark for mark in ELEMENTS[lost[0].element].landmarks if mark not in lost[0].landmarks)
    entry = entry.add(count=count[0]) if count else entry
    return state_meanings([entry._replace(element=lost[0].element, landmarks=left)], ())
