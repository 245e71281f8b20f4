"""Tick the bones that a statement such as `all except hands` names, and say in words what was ticked."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.anatomy.skeleton import SKELETON, Bone
from fieldsex.editing.charting import update_inventory
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.bone_lists import BOTH, NamedBones, ask_for_sides
from fieldsex.editing.grammar.note_edits import ask
from fieldsex.editing.grammar.statements import Action
from fieldsex.editing.ownership import advise_on_owner
from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import Burial
from fieldsex.records.inventory import ABSENT, FRAGMENTS, list_present_landmarks
from fieldsex.records.owners import find_default_owner, list_named_people, map_ticks

ONLY = "only"  # the bone has these landmarks and no others
NOT_RECORDED = "not recorded"


class Ticks(NamedTuple):
    """Some bones and their state. With no bones it is the whole skeleton."""

    items: list[NamedBones]
    state: str

    @property
    def has_landmarks(self) -> bool:
        return any(item.landmarks for item in self.items)


def make_ticking(ticks: Ticks, excepted: Ticks | None, label: str) -> Action:
    """Return the action that ticks the bones. `label` is the individual whom the statement names, if any."""
    return partial(choose_owner, partial(_tick_with_sides, ticks, excepted), label)


def choose_owner(record: Callable[[str, str, Burial], Edit], label: str, burial: Burial) -> Edit:
    """Call `record` with whose inventory it is, and with the label that the summary shows."""
    if owner := label or find_default_owner(burial):
        return record(owner, label, burial)
    people = list_named_people(burial) or ["1"]
    return ask("Which individual?", [(f"individual {one}", partial(record, one, one)) for one in people], burial)


def _tick_with_sides(ticks: Ticks, excepted: Ticks | None, owner: str, label: str, burial: Burial) -> Edit:
    def tick(items: list[NamedBones]) -> Edit:
        main, others = items[: len(ticks.items)], items[len(ticks.items) :]
        return _tick(Ticks(main, ticks.state), excepted and Ticks(others, excepted.state), owner, label, burial)

    return ask_for_sides(ticks.items + (excepted.items if excepted else []), tick)


def _tick(ticks: Ticks, excepted: Ticks | None, owner: str, label: str, burial: Burial) -> Edit:
    """A word for the whole skeleton leaves the bones that are ticked already as they are."""
    earlier, remarks = map_ticks(burial, owner), []
    summary = f"{describe_bones(ticks.items) or 'all'} {_format_state(ticks.state)}"
    if ticks.items:
        states = _map_states(ticks.items, ticks.state, earlier)
    elif ticks.state == ONLY:
        raise FieldsexError("Only which bones?", "Such as: all absent except skull")
    elif ticks.state == NOT_RECORDED:
        states, summary = dict.fromkeys(earlier, ""), "cleared"
    else:
        states = {bone: ticks.state for bone in SKELETON if bone not in earlier}
    if ticks.state == ABSENT and ticks.has_landmarks:
        summary += " (the rest of the bone is there)"
    if excepted:
        state = excepted.state or (WHOLE if ticks.state == ABSENT else ABSENT)
        states |= _map_states(excepted.items, state, earlier | states)
        summary += f", except {describe_bones(excepted.items)} ({_format_state(state)})"
    elif ticks.state not in (ABSENT, NOT_RECORDED) and (kept := _list_absent_in_groups(ticks.items, earlier)):
        states = {bone: new for bone, new in states.items() if bone not in kept}
        summary += f"; still absent: {kept[0].name if len(kept) == 1 else format_count(len(kept), 'bone')}"
    absent = list(states.values()).count(ABSENT)
    is_mixed = 0 < absent < len(states)
    if is_mixed:
        remarks.append(f"{len(states) - absent} present, {absent} absent")
    elif len(states) > 2:  # a pair, or the two halves of a mandible, needs no count
        remarks.append(format_count(len(states), "bone"))
    remarks.append(advise_on_owner(burial, label) if label else "")
    if not ticks.items and (left := sum(bone not in states and old != ticks.state for bone, old in earlier.items())):
        remarks.append(f"keeps {left} ticked otherwise before")
    heading = f"Inventory of individual {label}" if label else "Inventory"
    return Edit.with_heading(
        update_inventory(burial, owner, states), heading, summary, ", ".join(filter(None, remarks))
    )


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
            if not item.landmarks or state not in (WHOLE, ABSENT, ONLY):
                if item.landmarks:
                    raise FieldsexError(f"Only a whole bone can be {state}.", "A part of it is present or absent.")
                states[bone] = {ONLY: WHOLE, NOT_RECORDED: ""}.get(state, state)
                continue
            if state == ABSENT:  # to say that a part is missing is to say that the rest is there
                present = set(list_present_landmarks(bone, old or WHOLE)) - set(item.landmarks)
            else:
                present = {*item.landmarks, *list_present_landmarks(bone, "" if state == ONLY else old)}
            landmarks = tuple(landmark for landmark in all_landmarks if landmark in present)
            states[bone] = WHOLE if landmarks == all_landmarks else "+".join(landmarks) or ABSENT
    return states


def describe_bones(items: list[NamedBones]) -> str:
    def name(item: NamedBones) -> str:
        text = ELEMENTS[item.elements[0]].name if len(item.elements) == 1 else item.text
        text = "long bones" if text == "long" else text
        side = item.side or ("both" if item.is_paired and len(item.elements) == 1 else "")
        if side == BOTH:
            side = "" if text == "mandible" else "left and right"
        return f"{side} {text} {format_landmarks(item.landmarks)}".strip()

    return ", ".join(map(name, items))
