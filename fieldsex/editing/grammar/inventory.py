"""Read a skeleton's inventory: `all except hands feet`, `ribs L 1-12`, `no feet`, `femur L distal absent`."""

import re
from dataclasses import replace
from functools import partial
from itertools import groupby

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.editing.charting import update_inventory
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.bone_lists import BOTH, SIDES, TICKED_ELEMENTS, NamedBones, ask_for_sides, read_bone_list
from fieldsex.editing.grammar.inventory_edits import ONLY, Ticks, choose_owner, describe_bones, make_ticking
from fieldsex.editing.grammar.note_edits import ask, ask_or_note, make_note, with_note
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, Words, apply_in_turn
from fieldsex.editing.grammar.vocabulary import (
    SEPARATORS,
    TABLES,
    index_phrases,
    load_word_sets,
)
from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.fields import list_fields
from fieldsex.records.inventory import ABSENT, FRAGMENTS, NOT_OBSERVABLE, Inventory

_PARTIAL, _MOSTLY = "partial", "mostly complete"  # which do not say what is there
_STATES = index_phrases(TABLES["bone_states"])
_WORDS = load_word_sets("inventory_words")
_ERODED = {word: grades for words, grades in TABLES["preservation"].items() for word in words.split("|")}
_EROSION = {"0": "fresh", "1": "slightly", "2": "in patches", "3": "mostly", "4": "all over", "5": "heavily"}


def read_inventory(words: Words, context: Context) -> Statement | None:
    """One state holds for a list of bones, and stands before the list or after it. Exceptions come last."""
    if words.has({"preservation", "condition", *_ERODED}) and (graded := _read_preservation(words, context)):
        return graded
    own = _drop_cause(words.all)
    main, after = _split_at_exception(own)
    if context.spit or not (ticks := _read_ticks(main, context, has_exceptions=after is not None)):
        return None
    is_truncated = "truncated" in own
    if not context.is_skeleton:
        return None if after or is_truncated else _read_loose_bones(ticks, words)
    excepted = None if after is None else _read_exceptions(after, context)
    is_bare = bool(ticks.items) and not (ticks.state or excepted or "all" in main)
    if is_bare and (words.has(_WORDS["places"] - {"on", "from"}) or _is_a_fragment(ticks, words, context)):
        return None
    action = _make_action(ticks, excepted, words.sentence, context)
    if ticks.state == FRAGMENTS and len(ticks.items) > 1 and "," in main and "and" not in main and main[-1] in _STATES:
        action = _ask_how_far_the_state_goes(ticks, action, context)
    if is_truncated:
        action = partial(apply_in_turn, [action, partial(_add_disturbance, words.typed)])
    return Statement(action, _find_subject(ticks, main), is_bare, is_open=bool(excepted), is_loose=own != words.all)


def _drop_cause(words: list[str]) -> list[str]:
    """Leave out the last words of `feet truncated by a drain`, which go under the disturbance."""
    if "truncated" in words and "by" in words and SEPARATORS.isdisjoint(words[words.index("by") :]):
        return words[: words.index("by")]
    return words


def _find_subject(ticks: Ticks, words: list[str]) -> Subject:
    name = tuple(word for word in words if word not in _STATES and word not in SIDES)
    subject = Subject(name=name, is_absent=ticks.state == ABSENT)
    if "ribs" in name and "12" in name and ticks.items[0].side:  # so that the `11 right` that follows is a count too
        return Subject("rib", ticks.items[0].side, ("ribs",), number=12)
    if len(ticks.items) == 1 and (item := ticks.items[0]).is_one_bone:
        return subject._replace(element=item.elements[0], side=item.side, is_side_shared=item.is_side_first)
    return subject


def _split_at_exception(words: list[str]) -> tuple[list[str], list[str] | None]:
    """Return the words before `except` and those after it, which are None if there is no such word."""
    is_of_all = bool({"all", "complete", "skeleton"} & set(words[:2])) and not _STATES.keys() & set(words[2:])
    for index, word in enumerate(words):
        if word == "except" or (index and word in ("but", "without") and is_of_all):
            return words[:index], words[index + 1 :]
    return words, None


def _read_exceptions(words: list[str], context: Context) -> Ticks:
    excepted = _read_ticks(words, context, has_exceptions=True)
    if excepted and excepted.items:
        return excepted._replace(state=FRAGMENTS) if excepted.state in (_PARTIAL, _MOSTLY) else excepted
    unknown = read_bone_list(word for word in words if word not in _STATES)[1]
    problem = f"“{unknown[0]}” is not a bone that can be ticked." if unknown else "Except which bones?"
    raise FieldsexError(problem, "Such as: all except hands, left fibula, ribs R 1-4")


def _read_ticks(words: list[str], context: Context, has_exceptions: bool) -> Ticks | None:
    """Return None unless every word is a bone, a side, a landmark or the one state."""
    if (state := _read_state(words)) is None:
        return None
    names = [word for word in words if word not in _STATES and word != "but"]
    plain, earlier = set(names) - SEPARATORS - {"of", ":"}, context.earlier
    if not plain and earlier.element:  # `left femur, absent`
        names = [earlier.side, ELEMENTS[earlier.element].name]
    elif plain in ({"left"}, {"right"}):  # `left ilium present, right absent`
        names += earlier.name
    elif plain <= _WORDS["everything"] | _WORDS["beside_everything"]:
        is_meant = has_exceptions or (context.is_first and (state == _MOSTLY or words == ["complete"]))
        has_state = state or has_exceptions or plain & {"all", "whole", "full"}
        return Ticks([], state) if has_state and (is_meant or plain & _WORDS["everything"]) else None
    if context.is_skeleton and plain in ({"whole", "skull"}, {"whole", "cranium"}):
        state = state or WHOLE
    ignored = ("all", "whole" if state else "", "some" if state == FRAGMENTS else "")
    names = [word for word in names if word not in ignored]
    if (
        context.is_skeleton
        and state in ("", WHOLE)
        and SEPARATORS.isdisjoint(names)
        and (counted := _read_counted_set(names))
    ):
        item, count = counted  # `12 left ribs` are all of them, but a smaller number does not say which they are
        return Ticks([item], WHOLE) if len(item.list_bones()) == count else None
    items, unknown = read_bone_list(names)
    if unknown or not items or _means_something_else(Ticks(items, state), words, has_exceptions):
        return None
    if context.is_skeleton and not all(TICKED_ELEMENTS.issuperset(item.elements) for item in items):
        return None  # `rib` and `phalanx` do not say which
    return Ticks(items, state)


def _read_state(words: list[str]) -> str | None:
    """Return the state that the words give, which is blank for none. Return None for several."""
    states = {_STATES[word] for word in words if word in _STATES}
    is_denied = words[:1] == ["no"] and words[-1] == "present" and "," not in words
    if len(states) == 2 and (is_denied or states & {FRAGMENTS, ONLY, _PARTIAL, _MOSTLY}):  # `fragments present`
        states.discard(WHOLE)
    if states == {FRAGMENTS, ONLY}:
        return FRAGMENTS
    is_what_remains = words[:1] == [ONLY] and words[-1] == "left"  # in `only the skull left`, that is no side
    return None if len(states) > 1 or is_what_remains or not _is_state_at_an_end(words) else min(states, default="")


def _is_state_at_an_end(words: list[str]) -> bool:
    """In `hands absent, left femur` the state is not the femur's, and in `skull, no hands` it is not the skull's."""
    runs = groupby((word for word in words if word not in ("all", BOTH)), SEPARATORS.__contains__)
    clauses = [[word in _STATES for word in run] for is_separator, run in runs if not is_separator]
    with_bones = [clause for clause in clauses if not all(clause)]
    runs_of_names = sum(not is_state for is_state, _ in groupby(one for clause in with_bones for one in clause))
    return len(with_bones) < 2 or runs_of_names == 1


def _read_counted_set(names: list[str]) -> tuple[NamedBones, int] | None:
    """Read a plural with a number before or after it."""
    if count := next((word for word in names if re.fullmatch(r"x?\d\d?", word)), ""):
        items, unknown = read_bone_list(word for word in names if word != count)
        if not unknown and len(items) == 1 and items[0].is_plural and not items[0].landmarks:
            return items[0], int(count.lstrip("x"))
    return None


def _means_something_else(ticks: Ticks, words: list[str], has_exceptions: bool) -> bool:
    """Say whether words that are all names of bones are still no list for the inventory."""
    items, first = ticks.items, ticks.items[0]
    if not ticks.state and re.search(r"\d \d+$", " ".join(words)):  # in `mt1 2`, 2 may be a count
        return True
    if ticks.state == NOT_OBSERVABLE and ticks.has_landmarks:  # only a whole bone has that state
        return True
    if len(items) == 1:
        is_count = re.fullmatch(r"[a-z]+s \d+", first.text) and not first.text.startswith("os ")  # `ribs L 9`
        return bool(is_count) or {"all", ","} <= set(words)  # `all present, sacrum`
    lacks_side = any(item.is_paired and not (item.side or item.is_plural) for item in items)
    if lacks_side and not (ticks.state or has_exceptions) and SEPARATORS.isdisjoint(words):
        return True  # `zygomatic frontal process` is one bone
    if _WORDS["places"].intersection(words) and not any(item.text.startswith("below") for item in items):
        return True  # `skull on pelvis` says where it lay
    has_only_commas = "," in words and not {"or", "and"} & set(words)
    return words[0] == "no" and (has_only_commas or any(item.landmarks for item in items[1:]))  # `no skull, left femur`


def _is_a_fragment(ticks: Ticks, words: Words, context: Context) -> bool:
    """A part of one bone with no more said, such as `femur L head`, is a fragment, which gets a number."""
    if len(ticks.items) > 1:
        return False
    [item] = ticks.items
    if item.text.startswith(("cranium ", "cranial ", "skull ")):  # `cranium vault`
        return True
    is_single = item.is_one_bone and (not item.is_plural or item.text in ("mandible", "maxilla"))
    says_part = ticks.has_landmarks or words.has({WHOLE})
    return (is_single or item.text in ("skull", "cranium", "pelvis", "hip")) and (
        says_part or context.rite != "inhumation"
    )


def _make_action(ticks: Ticks, excepted: Ticks | None, typed: str, context: Context) -> Action:
    """Return the action that ticks the bones, or that first asks what a vague state means."""

    def tick(state: str) -> Action:
        return make_ticking(ticks._replace(state=state), excepted, context.individual)

    is_group = not ticks.items or any(item.is_group and len(item.elements) > 1 for item in ticks.items)
    if ticks.state == _PARTIAL and not (is_group or ticks.has_landmarks):
        return with_note(tick(FRAGMENTS), typed)
    if ticks.state in (_PARTIAL, _MOSTLY):
        choices = [("tick as present, with this note", with_note(tick(WHOLE), typed))]
        choices.append(("tick as fragments, with this note", with_note(tick(FRAGMENTS), typed)))
        return partial(ask_or_note, "That does not say which parts are missing.", choices, typed)
    if ticks.state == ONLY and ticks.items and not ticks.has_landmarks:
        alone = make_ticking(Ticks([], ABSENT), ticks._replace(state=WHOLE), context.individual)
        return partial(
            ask, "Is the rest of the skeleton absent?", [("yes", alone), ("no, just tick these", tick(WHOLE))]
        )
    if not ticks.state and context.earlier.is_absent and ticks.items:
        return partial(ask, f"Is “{typed}” absent too?", [("absent", tick(ABSENT)), ("present", tick(WHOLE))])
    return tick(ticks.state or WHOLE)


def _ask_how_far_the_state_goes(ticks: Ticks, tick_all: Action, context: Context) -> Action:
    """In `pelvis, sacrum in pieces` the pelvis may be whole."""
    parts = Ticks(ticks.items[:-1], WHOLE), Ticks(ticks.items[-1:], ticks.state)
    apart = partial(apply_in_turn, [make_ticking(part, None, context.individual) for part in parts])
    choices: list[tuple[str, Action]] = [
        ("all of these", tick_all),
        (f"only the {describe_bones(parts[1].items)}", apart),
    ]
    return partial(ask, "What is in fragments?", choices)


def _add_disturbance(text: str, burial: Burial) -> Edit:
    disturbance = "; ".join(filter(None, (burial.disturbance, text)))
    return Edit(replace(burial, disturbance=disturbance), f"disturbance “{text}”")


def _read_preservation(words: Words, context: Context) -> Statement | None:
    """A word such as "good" is no grade, so the grades near it are offered."""
    others = [word for word in words.rest if word not in _WORDS["beside_preservation"]]
    if len(others) > 1 or not words.has({"preservation", "condition", "present"}) or not context.is_skeleton:
        return None

    def record(grade: str, owner: str, label: str, burial: Burial) -> Edit:
        return Edit(update_inventory(burial, owner, {}, preservation=grade), f"Surface preservation: grade {grade}")

    def grade_as(grade: str) -> Action:
        return partial(choose_owner, partial(record, grade), context.individual)

    if others and others[0] in _ERODED:
        choices = [(f"{grade} {_EROSION[grade]}", grade_as(grade)) for grade in _ERODED[others[0]]]
        return Statement(partial(ask_or_note, "How eroded are the surfaces?", choices, words.sentence))
    if not words.has({"preservation"}) or not re.fullmatch(r"(\d+\+?)?", "".join(others)):
        return None
    field = list_fields(Inventory)["preservation"]
    if not (grade := field.scale.read("".join(others))):
        raise FieldsexError("Preservation is a grade from 0 to 5+.", field.help)
    return Statement(grade_as(grade))


def _read_loose_bones(ticks: Ticks, words: Words) -> Statement | None:
    """In an urn or a pit, each bone of a range is a fragment. A word such as `ribs` does not say which are there."""
    if ticks.state == ABSENT and not ticks.has_landmarks:
        return make_note(words.sentence, "here only the bones that are there are listed")
    if not ticks.items and ticks.state == WHOLE:
        raise FieldsexError("An inventory is of one skeleton.", "Add ind 1, or list the fragments one by one.")
    is_range = any(len(item.elements) > 1 for item in ticks.items)
    if ticks.state not in ("", WHOLE) or not is_range or any(item.is_group for item in ticks.items):
        return None

    def add(items: list[NamedBones], burial: Burial) -> Edit:
        bones = [(bone, item.landmarks or (WHOLE,)) for item in items for bone in item.list_bones()]
        fragments = [Fragment(bone.element, bone.side, landmarks=landmarks) for bone, landmarks in bones]
        after = replace(burial, fragments=(*burial.fragments, *fragments))
        return Edit(after, describe_bones(items), format_count(len(fragments), "new fragment"))

    singly = [replace(item, is_plural=False) for item in ticks.items]
    return Statement(lambda burial: ask_for_sides(singly, partial(add, burial=burial)))
