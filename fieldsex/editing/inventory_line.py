"""Tick a skeleton's inventory from the entry line: `all except hands feet`, `ribs L 1-12`, `femur L distal absent`."""

import re
from dataclasses import replace

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.anatomy.skeleton import SKELETON, Bone
from fieldsex.editing.bone_lists import NamedBones, list_ticked_bones, read_bone_list, split_list_words
from fieldsex.editing.charting import update_inventory
from fieldsex.editing.edits import Edit
from fieldsex.editing.ownership import advise_on_owner, ask_for_individual
from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.fields import list_fields
from fieldsex.records.inventory import ABSENT, FRAGMENTS, NOT_OBSERVABLE, Inventory, list_present_landmarks
from fieldsex.records.owners import find_default_owner, list_named_people, map_ticks

_ONLY = "only"  # the bone has these landmarks and no others
_NOT_RECORDED = "not recorded"
_STATE_PHRASES = {
    "not observable|unobservable": NOT_OBSERVABLE,
    "not recorded": _NOT_RECORDED,
    "not present|absent|missing|^no": ABSENT,
    "fragments|fragmentary|fragmented": FRAGMENTS,
    "only": _ONLY,
    "present": WHOLE,
}
STATE_WORDS = set(re.findall(r"[a-z]+", " ".join(_STATE_PHRASES))) | {"except", "everything", "skeleton"}
STATE_WORDS |= {"incomplete", "partial", "completeness"}
_EVERYTHING = re.compile(r"((all|everything|rest|skeleton|complete|whole|present|bones|the|is|else) ?)+")
_RIBS_ON_A_SIDE = 12
_ALSO_BONES = ("skull", "cranium", "pelvis", "hip")  # groups that are also the name of a fragment


def parse_inventory_line(text: str, label: str, burial: Burial) -> Edit | None:
    """Return None if the line is not about the inventory. `label` is the individual whom it names, if any."""
    text = " ".join(split_list_words(text))
    if re.search(r"\bpreservation\b|^surface grade\b", text):
        return _record_preservation(re.sub(r"surface|preservation|grade|,", "", text), label, burial)
    if re.fullmatch(r"\S*\d ?% complete|completeness.*", text):
        raise FieldsexError("Completeness follows from the bones that you tick.", "Such as: all except hands feet")
    if re.search(r"\b(incomplete|partial)\b", text):
        raise FieldsexError("Which parts are there?", "Such as: femur L proximal only, or: sacrum fragments")
    is_skeleton = bool(label) or burial.rite in ("inhumation", "")
    main, *exceptions = re.split(r"(?: , | )(?:except(?: for)?|but|apart from|without)(?: |$)", text, maxsplit=1)
    if is_skeleton and re.fullmatch(r"((skull|cranium|whole|complete) ?){2}", main):
        main = re.sub("whole|complete", "present", main)
    state, main = _split_off_state(main)
    if _EVERYTHING.fullmatch(main.strip(" ,")) and re.search("all|everything|rest|skeleton", main):
        if not is_skeleton:
            raise FieldsexError("An inventory is of one skeleton.", "Add ind 1, or list the fragments one by one.")
        return _tick_everything(burial, label, state or WHOLE, exceptions)
    if is_skeleton and (edit := _tick_full_set(burial, label, main, state)):
        return edit
    items, unknown = read_bone_list([word for word in main.split() if word != "all"])
    if unknown or not items or (not state and re.search(r"\d \d+$", main)):  # in `mt1 2`, 2 may be a count
        return None
    if not state and (counted := _read_number_of_ribs(items, is_skeleton)) is not None:
        return _tick(burial, label, dict.fromkeys(counted, WHOLE), f"{_describe(items)} present") if counted else None
    if not (state or exceptions) and len(items) > 1 and "," not in main:
        return None  # `zygomatic frontal process` is one bone
    is_several = len(items) > 1 or len(items[0].elements) > 1 or items[0].side == "both"
    if not is_skeleton:
        return _list_loose_bones(burial, items, state) if is_several or state == ABSENT else None
    if not (state or is_several) or (not state and items[0].text in _ALSO_BONES):
        return None  # one bone with no more said is a fragment, which gets a number
    return _tick_named(burial, label, items, state, exceptions)


def _tick_named(burial: Burial, label: str, items: list[NamedBones], state: str, exceptions: list[str]) -> Edit:
    """Tick the bones that a line names. With no state, they are present."""
    earlier = map_ticks(burial, _choose_owner(burial, label))
    states = _map_states(items, state or WHOLE, earlier)
    summary = f"{_describe(items)} {_format_state(state or WHOLE)}"
    if state == ABSENT and any(item.landmarks for item in items):
        summary += " (the rest of the bone is there)"
    if exceptions:
        excepted, words = _read_exceptions(exceptions[0], state, earlier | states)
        states, summary = states | excepted, summary + words
    elif state not in (ABSENT, _NOT_RECORDED) and (kept := _list_absent_in_groups(items, earlier)):
        states = {bone: new for bone, new in states.items() if bone not in kept}
        summary += f"; still absent: {kept[0].name if len(kept) == 1 else format_count(len(kept), 'bone')}"
    return _tick(burial, label, states, summary)


def _list_absent_in_groups(items: list[NamedBones], earlier: dict[Bone, str]) -> list[Bone]:
    """Return the absent bones that a word such as `skull` leaves absent. If all of them are, it is a correction."""
    groups = [item.list_bones() for item in items if item.is_group]
    absent = [[bone for bone in bones if earlier.get(bone) == ABSENT] for bones in groups]
    return [bone for bones, group in zip(absent, groups, strict=True) if len(bones) < len(group) for bone in bones]


def _tick_full_set(burial: Burial, label: str, text: str, state: str) -> Edit | None:
    """Read `12 left ribs` or `7 cervical vertebrae`. A smaller number does not say which they are."""
    number, _, names = text.partition(" ")
    if not number.isdecimal() or len(number) > 2 or state not in ("", WHOLE):
        return None
    items, unknown = read_bone_list(names.split())
    if unknown or len(items) != 1 or not items[0].is_group or len(items[0].list_bones()) != int(number):
        return None
    return _tick(burial, label, dict.fromkeys(list_ticked_bones(items[0]), WHOLE), f"{_describe(items)} present")


def _split_off_state(text: str) -> tuple[str, str]:
    """Return the state that the text gives, if it gives just one, and the rest of the text."""
    rest, states = text, []
    for phrases, state in _STATE_PHRASES.items():
        rest, found = re.subn(rf"\b(?:{phrases})\b", "", rest)
        states += [state] if found else []
    if states[-1:] == [WHOLE] and states[0] in (FRAGMENTS, _ONLY):  # "fragments present"
        states.pop()
    return (states[0], " ".join(rest.split())) if len(states) == 1 else ("", text)


def _read_number_of_ribs(items: list[NamedBones], is_skeleton: bool) -> list[Bone] | None:
    """`ribs L 12` is twelve left ribs, and not the twelfth. Only a skeleton's full set says which ribs they are.

    Return None for any other line, and no bones where the line is a count of fragments.
    """
    if len(items) > 1 or not re.fullmatch(r"[a-z]+s \d+", items[0].text) or items[0].text.startswith("os "):
        return None
    if not (is_skeleton and items[0].side and items[0].text == f"ribs {_RIBS_ON_A_SIDE}"):
        return []
    items[0].elements, items[0].text = [f"rib_{n + 1}" for n in range(_RIBS_ON_A_SIDE)], f"ribs 1-{_RIBS_ON_A_SIDE}"
    return items[0].list_bones()


def _read_exceptions(text: str, main_state: str, earlier: dict[Bone, str]) -> tuple[dict[Bone, str], str]:
    """Return the states of the bones after `except`, and words for the summary. By default they are the opposite."""
    state, text = _split_off_state(text)
    items, unknown = read_bone_list(text.split())
    if unknown or not items:
        problem = f"No bone is called “{unknown[0]}”." if unknown else "Except which bones?"
        raise FieldsexError(problem, "Such as: all except hands, left fibula, ribs R 1-4")
    state = state or (WHOLE if main_state == ABSENT else ABSENT)
    return _map_states(items, state, earlier), f", except {_describe(items)} ({_format_state(state)})"


def _format_state(state: str) -> str:
    return "present" if state == WHOLE else state


def _tick_everything(burial: Burial, label: str, state: str, exceptions: list[str]) -> Edit:
    """Tick the whole skeleton. Bones that are ticked already keep their state."""
    earlier = map_ticks(burial, _choose_owner(burial, label))
    if state == _ONLY:
        raise FieldsexError("Only which bones?", "Such as: all absent except skull")
    if state == _NOT_RECORDED:
        return _tick(burial, label, dict.fromkeys(earlier, ""), "cleared")
    states = {bone: state for bone in SKELETON if bone not in earlier}
    summary = f"all {_format_state(state)}"
    if exceptions:
        excepted, words = _read_exceptions(exceptions[0], state, earlier | states)
        states, summary = states | excepted, summary + words
    edit = _tick(burial, label, states, summary)
    kept = sum(bone not in states and old != state for bone, old in earlier.items())
    return edit._replace(remark=f"{edit.remark}; keeps {kept} ticked otherwise before") if kept else edit


def _map_states(items: list[NamedBones], state: str, earlier: dict[Bone, str]) -> dict[Bone, str]:
    """Return each bone's new state. Where landmarks are named, the rest of the bone stays as it was."""
    states = {}
    for item in items:
        for bone in list_ticked_bones(item):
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
        side = "left and right" if side == "both" else side
        return f"{side} {text} {format_landmarks(item.landmarks)}".strip()

    return ", ".join(map(name, items))


def _choose_owner(burial: Burial, label: str) -> str:
    if owner := label or find_default_owner(burial):
        return owner
    raise ask_for_individual(list_named_people(burial))


def _tick(burial: Burial, label: str, states: dict[Bone, str], summary: str) -> Edit:
    absent = list(states.values()).count(ABSENT)
    counts = (
        f"{len(states) - absent} present, {absent} absent"
        if 0 < absent < len(states)
        else format_count(len(states), "bone")
    )
    remarks = [counts, advise_on_owner(burial, label) if label else ""]
    heading = f"Inventory of individual {label}" if label else "Inventory"
    return Edit(
        update_inventory(burial, _choose_owner(burial, label), states),
        f"{heading}: {summary}",
        ", ".join(filter(None, remarks)),
    )


def _record_preservation(text: str, label: str, burial: Burial) -> Edit:
    field = list_fields(Inventory)["preservation"]
    if not (grade := field.scale.read(text.strip())):
        raise FieldsexError("Preservation is a grade from 0 to 5+.", field.help)
    after = update_inventory(burial, _choose_owner(burial, label), {}, preservation=grade)
    return Edit(after, f"Surface preservation: grade {grade}")


def _list_loose_bones(burial: Burial, items: list[NamedBones], state: str) -> Edit | None:
    """In an urn or a pit, each bone of a range is a fragment. A word such as `ribs` does not say which are there."""
    if state == ABSENT:
        raise FieldsexError("In this kind of burial, list only what is there.", "For one skeleton, add ind 1.")
    if state not in ("", WHOLE) or any(item.is_group for item in items):
        return None
    if any(len(item.list_bones()) > len(item.elements) and not item.side for item in items):
        raise FieldsexError("Which side?", "Add L, R or both.")
    fragments = [
        Fragment(bone.element, bone.side, landmarks=item.landmarks or (WHOLE,))
        for item in items
        for bone in item.list_bones()
    ]
    after = replace(burial, fragments=(*burial.fragments, *fragments))
    return Edit(after, _describe(items), format_count(len(fragments), "new fragment"))
