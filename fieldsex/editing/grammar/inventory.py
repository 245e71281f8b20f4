"""Read a skeleton's inventory: `all except hands feet`, `ribs L 1-12`, `no feet`, `femur L distal absent`."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.anatomy.skeleton import BONES, SKELETON, Bone
from fieldsex.editing.charting import update_inventory
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.bone_lists import BOTH, SIDES, NamedBones, ask_for_sides, read_bone_list
from fieldsex.editing.grammar.note_edits import ask, ask_or_note, make_note, with_note
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, Words, apply_in_turn
from fieldsex.editing.grammar.vocabulary import SEPARATORS
from fieldsex.editing.ownership import advise_on_owner
from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.fields import list_fields
from fieldsex.records.inventory import ABSENT, FRAGMENTS, NOT_OBSERVABLE, Inventory, list_present_landmarks
from fieldsex.records.owners import find_default_owner, list_named_people, map_ticks

_ONLY = "only"  # the bone has these landmarks and no others
_NOT_RECORDED, _PARTIAL, _MOSTLY = "not recorded", "partial", "mostly complete"
_STATES = {state: state for state in (NOT_OBSERVABLE, _NOT_RECORDED, _PARTIAL, _MOSTLY, _ONLY, FRAGMENTS)}
_STATES |= dict.fromkeys(("absent", "no", "truncated", "lost", "without"), ABSENT)
_STATES |= {"mostly": _MOSTLY, "fragmented": FRAGMENTS, "present": WHOLE, "complete": WHOLE}
_TICKED_ELEMENTS = {bone.element for bone in BONES.values()}
_EVERYTHING = {"all", "rest", "skeleton", "body", "whole", "full", "bones", "individual", "burial"}


class _Ticks(NamedTuple):
    """Some bones and their state. With no bones it is the whole skeleton."""

    items: list[NamedBones]
    state: str


def read_inventory(words: Words, context: Context) -> Statement | None:
    """One state holds for a list of bones, and stands before the list or after it. Exceptions come last."""
    if words.has({"preservation"}):
        return _read_preservation(words, context)
    if context.spit:
        return None
    every = words.all
    is_truncated = "truncated" in every
    if is_truncated and "by" in every and not SEPARATORS.intersection(every[every.index("by") :]):
        every = every[: every.index("by")]  # the cause goes under the disturbance
    main, after = _split_at_exception(every)
    if not (ticks := _read_ticks(main, context, has_exceptions=after is not None)):
        return None
    if not context.is_skeleton:
        return None if after or is_truncated else _read_loose_bones(ticks, words)
    excepted = _read_ticks(after, context, has_exceptions=True) if after is not None else None
    if after is not None and not (excepted and excepted.items):
        if unknown := read_bone_list(word for word in after if word not in _STATES)[1]:
            raise FieldsexError(
                f"“{unknown[0]}” is not a bone that can be ticked.", "Such as: all except hands, left fibula"
            )
        raise FieldsexError("Except which bones?", "Such as: all except hands, left fibula, ribs R 1-4")
    is_bare = not (ticks.state or excepted) and bool(ticks.items) and "all" not in main
    if is_bare and (words.has({"by", "at", "in", "to"}) or _is_a_fragment(ticks.items, words, context)):
        return None
    action = _make_action(ticks, excepted, words.sentence, context)
    if is_truncated:
        action = partial(apply_in_turn, [action, partial(_add_disturbance, words.typed)])
    name = tuple(word for word in main if word not in (*_STATES, *SIDES))
    subject = Subject(name=name, is_ticked=True, is_absent=ticks.state == ABSENT)
    if len(ticks.items) == 1 and len((item := ticks.items[0]).elements) == 1 and item.side != BOTH:
        subject = subject._replace(
            element=item.elements[0],
            side=item.side,
            is_side_shared=item.is_side_first,
        )
    return Statement(action, subject, is_bare, is_open=bool(excepted), is_loose=every != words.all)


def _split_at_exception(words: list[str]) -> tuple[list[str], list[str] | None]:
    """Return the words before `except` and those after it, which are None if there is no such word."""
    is_of_all = bool({"all", "complete", "skeleton"} & set(words[:2])) and not _STATES.keys() & set(words[2:])
    for index, word in enumerate(words):
        if word == "except" or (index and word in ("but", "without") and is_of_all):
            return words[:index], words[index + 1 :]
    return words, None


def _read_ticks(words: list[str], context: Context, has_exceptions: bool) -> _Ticks | None:
    """Return None unless every word is a bone, a side, a landmark or the one state."""
    states = {_STATES[word] for word in words if word in _STATES}
    if len(states) == 2 and states & {FRAGMENTS, _ONLY, _PARTIAL, _MOSTLY}:  # "fragments present"
        states -= {WHOLE}
    if words[:1] == ["no"] and words[-1] == "present" and "," not in words:
        states -= {WHOLE}
    if states == {FRAGMENTS, _ONLY}:
        states = {FRAGMENTS}
    if (
        len(states) > 1
        or not _is_state_at_an_end(words)
        or (_ONLY in words and words[-1] == "left" and words[0] == _ONLY)
    ):
        return None
    state = min(states, default="")
    names = [word for word in words if word not in _STATES and word != "but"]
    if set(names) - SEPARATORS - {"of", ":"} <= _EVERYTHING:
        if context.earlier.element and not set(names) & _EVERYTHING:
            names = [context.earlier.side, ELEMENTS[context.earlier.element].name]
        elif (
            set(names) & _EVERYTHING - {"bones", "whole", "full", "individual", "burial"}
            or has_exceptions
            or state == _MOSTLY
            or (words == ["complete"] and context.is_first)
        ):
            return _Ticks([], state) if state or has_exceptions or {"all", "whole", "full"} & set(names) else None
    if context.earlier.name and set(names) - SEPARATORS in (
        {"left"},
        {"right"},
    ):  # "left ilium present, right absent"
        names = [*names, *context.earlier.name]
    if context.is_skeleton and set(names) in ({"whole", "skull"}, {"whole", "cranium"}):
        state = state or WHOLE
    count = next((word for word in (*names[:1], *names[-1:]) if re.fullmatch(r"x?\d\d?", word)), "")
    ignored = ("all", "whole" if state else "", "some" if state == FRAGMENTS else "")
    if context.is_skeleton and count and state in ("", WHOLE):
        items, unknown = read_bone_list(word for word in names if word not in (*ignored, count))
        if not unknown and len(items) == 1 and items[0].is_plural and not items[0].landmarks:
            # `12 left ribs` are all of them. A smaller number does not say which they are.
            return _Ticks(items, WHOLE) if len(items[0].list_bones()) == int(count.lstrip("x")) else None
    items, unknown = read_bone_list(word for word in names if word not in ignored)
    if unknown or not items or (not state and re.search(r"\d \d+$", " ".join(names))):  # in `mt1 2`, 2 may be a count
        return None
    if (
        not (state or has_exceptions)
        and len(items) > 1
        and not SEPARATORS & set(words)
        and not all(item.side or not item.is_paired or item.is_plural for item in items)
    ):
        return None  # `zygomatic frontal process` is one bone
    if (
        len(items) > 1
        and {"on", "by", "in", "at", "to", "from"} & set(words)
        and not any(item.text.startswith("below") for item in items)
    ):
        return None  # `skull on pelvis` says where it lay
    if len(items) == 1 and re.fullmatch(r"[a-z]+s \d+", items[0].text) and not items[0].text.startswith("os "):
        return None  # `ribs L 9` is a count
    if any(element not in _TICKED_ELEMENTS for item in items for element in item.elements) and context.is_skeleton:
        return None  # `rib` and `phalanx` do not say which
    if state == NOT_OBSERVABLE and any(item.landmarks for item in items):
        return None
    if words[:1] == ["no"] and (
        "," in words and not {"or", "and"} & set(words) or any(item.landmarks for item in items[1:])
    ):
        return None  # `no skull, left femur`
    if len(items) == 1 and "all" in words and "," in words:
        return None  # `all present, sacrum`
    return _Ticks(items, state)


def _is_state_at_an_end(words: list[str]) -> bool:
    """In `hands absent, left femur` the state is not the femur's, and in `skull, no hands` it is not the skull's."""
    parts = [
        part.split()
        for part in re.split(r"(?:^| )(?:,|and|but)(?= |$)", " ".join(word.replace(" ", "_") for word in words))
    ]
    parts = [[word.replace("_", " ") in _STATES for word in part if word not in ("all", "both")] for part in parts]
    with_bones = [part for part in parts if not all(part)]
    if len(with_bones) < 2:
        return True
    flags = [is_state for part in with_bones for is_state in part]
    return not any(flags[flags.index(False) : len(flags) - flags[::-1].index(False)])


def _is_a_fragment(items: list[NamedBones], words: Words, context: Context) -> bool:
    """A part of one bone with no more said, such as `femur L head`, is a fragment, which gets a number."""
    is_one = len(items) == 1 and len(items[0].elements) == 1 and items[0].side != BOTH
    is_one = is_one and (not items[0].is_plural or items[0].text in ("mandible", "maxilla"))
    if len(items) == 1 and items[0].text.startswith(("cranium ", "cranial ", "skull ")):
        return True
    is_skull = items[0].text in ("skull", "cranium", "pelvis", "hip") and len(items) == 1
    says_part = any(item.landmarks for item in items) or words.has({"whole"})
    return (is_one or is_skull) and (says_part or context.rite != "inhumation")


def _make_action(ticks: _Ticks, excepted: _Ticks | None, typed: str, context: Context) -> Action:
    """Return the action that ticks the bones, or that first asks what a vague state means."""

    def tick(state: str) -> Action:
        return partial(
            _choose_owner, partial(_tick_with_sides, ticks._replace(state=state), excepted), context.individual
        )

    is_group = not ticks.items or any(item.is_group and len(item.elements) > 1 for item in ticks.items)
    if ticks.state == _PARTIAL and not is_group and not any(item.landmarks for item in ticks.items):
        return with_note(tick(FRAGMENTS), typed)
    if ticks.state in (_PARTIAL, _MOSTLY):
        choices = [("tick as present, with this note", with_note(tick(WHOLE), typed))]
        choices.append(("tick as fragments, with this note", with_note(tick(FRAGMENTS), typed)))
        return partial(ask_or_note, "That does not say which parts are missing.", choices, typed)
    if ticks.state == _ONLY and ticks.items and not any(item.landmarks for item in ticks.items):
        others = partial(
            _choose_owner,
            partial(_tick_with_sides, _Ticks([], ABSENT), ticks._replace(state=WHOLE)),
            context.individual,
        )
        return partial(
            ask, "Is the rest of the skeleton absent?", [("yes", others), ("no, just tick these", tick(WHOLE))]
        )
    if not ticks.state and context.earlier.is_absent and ticks.items:
        return partial(ask, f"Is “{typed}” absent too?", [("absent", tick(ABSENT)), ("present", tick(WHOLE))])
    return tick(ticks.state or WHOLE)


def _add_disturbance(text: str, burial: Burial) -> Edit:
    disturbance = "; ".join(filter(None, (burial.disturbance, text)))
    return Edit(replace(burial, disturbance=disturbance), f"disturbance “{text}”")


def _choose_owner(record: Callable[[str, str, Burial], Edit], label: str, burial: Burial) -> Edit:
    """Call `record` with whose inventory it is, and with the label that the summary shows."""
    if owner := label or find_default_owner(burial):
        return record(owner, label, burial)
    people = list_named_people(burial) or ["1"]
    return ask("Which individual?", [(f"individual {one}", partial(record, one, one)) for one in people], burial)


def _tick_with_sides(ticks: _Ticks, excepted: _Ticks | None, owner: str, label: str, burial: Burial) -> Edit:
    def tick(items: list[NamedBones]) -> Edit:
        main, others = items[: len(ticks.items)], items[len(ticks.items) :]
        return _tick(_Ticks(main, ticks.state), excepted and _Ticks(others, excepted.state), owner, label, burial)

    return ask_for_sides(ticks.items + (excepted.items if excepted else []), tick)


def _tick(ticks: _Ticks, excepted: _Ticks | None, owner: str, label: str, burial: Burial) -> Edit:
    """A word for the whole skeleton leaves the bones that are ticked already as they are."""
    earlier, remarks = map_ticks(burial, owner), []
    summary = f"{_describe(ticks.items) or 'all'} {_format_state(ticks.state)}"
    if ticks.items:
        states = _map_states(ticks.items, ticks.state, earlier)
    elif ticks.state == _ONLY:
        raise FieldsexError("Only which bones?", "Such as: all absent except skull")
    elif ticks.state == _NOT_RECORDED:
        states, summary = dict.fromkeys(earlier, ""), "cleared"
    else:
        states = {bone: ticks.state for bone in SKELETON if bone not in earlier}
    if ticks.state == ABSENT and any(item.landmarks for item in ticks.items):
        summary += " (the rest of the bone is there)"
    if excepted:
        state = excepted.state or (WHOLE if ticks.state == ABSENT else ABSENT)
        state = FRAGMENTS if state in (_PARTIAL, _MOSTLY) else state
        states |= _map_states(excepted.items, state, earlier | states)
        summary += f", except {_describe(excepted.items)} ({_format_state(state)})"
    elif ticks.state not in (ABSENT, _NOT_RECORDED) and (kept := _list_absent_in_groups(ticks.items, earlier)):
        states = {bone: new for bone, new in states.items() if bone not in kept}
        summary += f"; still absent: {kept[0].name if len(kept) == 1 else format_count(len(kept), 'bone')}"
    absent = list(states.values()).count(ABSENT)
    is_mixed = 0 < absent < len(states)
    remarks.append(
        f"{len(states) - absent} present, {absent} absent" if is_mixed else format_count(len(states), "bone")
    )
    remarks.append(advise_on_owner(burial, label) if label else "")
    if not ticks.items and (left := sum(bone not in states and old != ticks.state for bone, old in earlier.items())):
        remarks.append(f"keeps {left} ticked otherwise before")
    heading = f"Inventory of individual {label}" if label else "Inventory"
    return Edit(update_inventory(burial, owner, states), f"{heading}: {summary}", ", ".join(filter(None, remarks)))


def _list_absent_in_groups(items: list[NamedBones], earlier: dict[Bone, str]) -> list[Bone]:
    """Return the absent bones that a word such as `skull` leaves absent. If all of them are, it is a correction."""
    groups = [item.list_bones() for item in items if item.is_group]
    absent = [[bone for bone in bones if earlier.get(bone) == ABSENT] for bones in groups]
    return [bone for bones, group in zip(absent, groups, strict=True) if len(bones) < len(group) for bone in bones]


def _format_state(state: str) -> str:
    return {WHOLE: "present", FRAGMENTS: "in fragments"}.get(state, state)


def _map_states(items: list[NamedBones], state: str, earlier: dict[Bone, str]) -> dict[Bone, str]:
    """Return each bone's new state. Where landmarks are named, the rest of the bone stays as it was."""
    states = {}
    for item in items:
        for bone in item.list_bones():
            old, all_landmarks = earlier.get(bone, ""), ELEMENTS[bone.element].landmarks
            if not item.landmarks or state not in (WHOLE, ABSENT, _ONLY):
                if item.landmarks:
                    raise FieldsexError(f"Only a whole bone can be {state}.", "A part of it is present or absent.")
                states[bone] = {_ONLY: WHOLE, _NOT_RECORDED: ""}.get(state, state)
                continue
            if state == ABSENT:  # to say that a part is missing is to say that the rest is there
                present = set(list_present_landmarks(bone, old or WHOLE)) - set(item.landmarks)
            else:
                present = {*item.landmarks, *list_present_landmarks(bone, "" if state == _ONLY else old)}
            landmarks = tuple(landmark for landmark in all_landmarks if landmark in present)
            states[bone] = WHOLE if landmarks == all_landmarks else "+".join(landmarks) or ABSENT
    return states


def _describe(items: list[NamedBones]) -> str:
    def name(item: NamedBones) -> str:
        text = ELEMENTS[item.elements[0]].name if len(item.elements) == 1 else item.text
        text = "long bones" if text == "long" else text
        side = item.side or ("both" if item.is_paired and len(item.elements) == 1 else "")
        side = "" if text == "mandible" and side == "both" else "left and right" if side == "both" else side
        return f"{side} {text} {format_landmarks(item.landmarks)}".strip()

    return ", ".join(map(name, items))


def _read_preservation(words: Words, context: Context) -> Statement | None:
    """Words such as "good" are no grade, and are left to become a note."""
    field = list_fields(Inventory)["preservation"]
    words.take({"preservation", "grade", "surface", "bone", "score"})
    if len(words.rest) > 1 or (words.rest and not re.fullmatch(r"\d+\+?", words.rest[0])):
        return None
    if not (grade := field.scale.read("".join(words.rest))):
        raise FieldsexError("Preservation is a grade from 0 to 5+.", field.help)

    def record(owner: str, label: str, burial: Burial) -> Edit:
        return Edit(update_inventory(burial, owner, {}, preservation=grade), f"Surface preservation: grade {grade}")

    return Statement(partial(_choose_owner, record, context.individual))


def _read_loose_bones(ticks: _Ticks, words: Words) -> Statement | None:
    """In an urn or a pit, each bone of a range is a fragment. A word such as `ribs` does not say which are there."""
    if ticks.state == ABSENT and not any(item.landmarks for item in ticks.items):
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
        return Edit(after, _describe(items), format_count(len(fragments), "new fragment"))

    singly = [replace(item, is_plural=False) for item in ticks.items]
    return Statement(lambda burial: ask_for_sides(singly, partial(add, burial=burial)))
