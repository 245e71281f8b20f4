"""Keep a count of bones true: ask which part `12 left femora` have, and count no bone twice."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.anatomy.skeleton import Bone
from fieldsex.editing.charting import update_inventory
from fieldsex.editing.edits import Edit, is_among, replace_fragment
from fieldsex.editing.entry_text import describe_fragment
from fieldsex.editing.grammar.bone_entry import BoneEntry
from fieldsex.editing.grammar.note_edits import ask, ask_or_note, with_note, with_remark
from fieldsex.editing.grammar.statements import Action
from fieldsex.editing.joining import (
    record_entry,
)
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.inventory import is_present
from fieldsex.records.owners import find_default_owner, map_ticks

MakeAction = Callable[[BoneEntry], Action]  # turns an entry that an answer has completed into its action

# While a burial has this note, a bone that names no part is taken as whole. The catalogue prints it like any other.
ALL_WHOLE = "Bones are whole unless a part is named."


def ask_about_count(entry: BoneEntry, fragment: Fragment, burial: Burial, make_action: MakeAction) -> Edit | None:
    """Ask about a count that the MNI would pass over, or that contradicts the inventory."""
    element = ELEMENTS[entry.element]
    name = f"{fragment.side} {element.name}".strip()
    if entry.says_fragments and fragment.count > 1 and entry.landmarks and not fragment.species:
        return _ask_about_pieces(entry._replace(says_fragments=False), burial, make_action)
    may_be_counted = entry.is_described and list_counted(fragment, burial)
    is_single = fragment.count == 1 and (burial.rite != "disarticulated" or entry.is_annotation or may_be_counted)
    if is_single or entry.is_among or _find_count_to_correct(entry, fragment, burial):
        return None
    if entry.is_piece or entry.key or fragment.species:
        return None
    latest = (
        burial.fragments[-1] if entry.follows_count and not entry.follows_whole and burial.fragments else Fragment("")
    )
    is_answered = latest.landmarks == (WHOLE,) or (latest.element == entry.element and not latest.note)
    if is_answered and not (latest.id or entry.landmarks) and element.landmarks:  # one answer holds for the line
        return make_action(entry._replace(landmarks=latest.landmarks, is_piece=True))(burial)
    as_pieces = "just fragments", make_action(entry._replace(is_piece=True))
    if element.landmarks and not fragment.proven_landmarks():
        parts = [
            (format_landmarks([mark]), make_action(entry._replace(landmarks=(mark,))))
            for mark in (WHOLE, *element.landmarks)
        ]
        as_whole = parts[0][1]
        if ALL_WHOLE in burial.notes.splitlines():
            return as_whole(burial)
        always = "whole from now on", with_remark(with_note(as_whole, ALL_WHOLE), "to be asked again, delete that note")
        return ask(
            f"For the MNI: which part of each {name} is there?", [parts[0], as_pieces, always, *parts[1:]], burial
        )
    if not (element.landmarks or fragment.stray) and burial.inventories:
        ticks = map_ticks(burial, owner := fragment.individual or find_default_owner(burial))
        ticked = [bone for bone, state in ticks.items() if is_present(state) and fragment.side in ("", bone.side)]
        if ticked := [bone for bone in ticked if bone.element.startswith(f"{entry.element}_")]:
            in_place = partial(_replace_ticks, ticked, owner, as_pieces[1])
            choices: list[tuple[str, Action]] = [
                (f"count {fragment.count} in their place", in_place),
                ("list these too", as_pieces[1]),
            ]
            return ask_or_note(f"Ticked already: {len(ticked)} × {name}.", choices, entry.typed, burial)
    return None


def _ask_about_pieces(entry: BoneEntry, burial: Burial, make_action: MakeAction) -> Edit:
    """`36 vault fragments` may all be of one skull, and must not make 36 people."""
    part = format_landmarks(entry.landmarks)
    pieces = make_action(entry.add_note(part)._replace(landmarks=()))
    choices = [("just pieces, which add nobody", pieces), (f"each is another bone's {part}", make_action(entry))]
    return ask("For the MNI: may several be of one bone?", choices, burial)


def _replace_ticks(bones: list[Bone], owner: str, record: Action, burial: Burial) -> Edit:
    """A count does not say which bones are there, so none of them stays ticked."""
    edit = record(update_inventory(burial, owner, dict.fromkeys(bones, "")))
    return edit._replace(remark="the ticks of these bones are cleared")


def _find_count_to_correct(entry: BoneEntry, fragment: Fragment, burial: Burial) -> Fragment | None:
    """Return the count that `sorry, 4 left tali` gives anew, if only one fits."""
    if not (entry.details.get("is_correction") and "count" in entry.details):
        return None
    alike = [one for one in burial.fragments if is_alike(one, fragment) and not one.measurements]
    alike = [one for one in alike if fragment.landmarks in ((), one.landmarks) and fragment.age in ("", one.age)]
    alike = [one for one in alike if one.count > 1] or alike
    return alike[0] if len(alike) == 1 else None


def correct_count(old: Fragment, count: int, burial: Burial) -> Edit:
    corrected = replace(old, count=count, note=re.sub(rf"^{old.count} ", f"{count} ", old.note))
    return Edit(replace_fragment(burial, old, corrected), describe_fragment(corrected), f"replaces ×{old.count}", old)


def is_alike(old: Fragment, new: Fragment) -> bool:
    return (old.element, old.species, old.spit) == (new.element, new.species, new.spit) and new.side in ("", old.side)


def list_counted(fragment: Fragment, burial: Burial) -> list[Fragment]:
    """Return the counts on record that this fragment may be one or some of."""
    counts = [one for one in burial.fragments if one.count > 1 and one.count >= fragment.count]
    return [one for one in counts if is_alike(one, fragment) and (one.age in ("", fragment.age) or not fragment.age)]


def settle_with_count(entry: BoneEntry, fragment: Fragment, burial: Burial) -> Edit | None:
    """Ask before bones that have been counted are counted again, by measuring one or by giving a second count."""
    if miscounted := _find_count_to_correct(entry, fragment, burial):
        return correct_count(miscounted, fragment.count, burial)
    as_more = partial(record_entry, entry=fragment, is_new=True)
    counted = list_counted(fragment, burial)
    if entry.is_among:
        choices: list[tuple[str, Action]] = [
            (describe_fragment(old), partial(_take_from_count, old, fragment)) for old in counted
        ]
        return choices[0][1](burial) if len(choices) == 1 else ask("Which of those counted?", choices, burial)
    measured = [one for one in counted if fragment.proven_landmarks() <= one.proven_landmarks()]
    if (
        (fragment.measurements or (entry.is_described and fragment.count == 1))
        and measured
        and burial.rite == "disarticulated"
    ):
        choices = [(f"one of {describe_fragment(old)}", partial(_take_from_count, old, fragment)) for old in measured]
        return ask("Is this bone counted already?", [*choices[-3:], ("no, it is another", as_more)], burial)
    total = burial.fragments[-1] if entry.follows_count and burial.fragments else None  # `10 mandibles, 2 subadult`
    if total and fragment.age and not (total.age or total.id) and is_among(total, counted):
        choices = [("yes", partial(_take_from_count, total, fragment)), ("no, they are more", as_more)]
        return ask(f"Is that among the {total.count}?", choices, burial)
    said = attrgetter("side", "landmarks", "age", "individual", "condition", "note")
    same = [
        one for one in burial.fragments if one.count > 1 and is_alike(one, fragment) and said(one) == said(fragment)
    ]
    if same and fragment.count > 1 and not (entry.details.get("is_new") or entry.element == "tooth"):
        correct = partial(correct_count, same[-1], fragment.count)
        choices = [(f"add {fragment.count} more", as_more), (f"correct it to {fragment.count}", correct)]
        return ask(f"On record: {describe_fragment(same[-1])}.", choices, burial)
    return None


def _take_from_count(counted: Fragment, fragment: Fragment, burial: Burial) -> Edit:
    """List some of the counted bones by themselves, with what is now said of them."""
    left = counted.count - fragment.count
    is_only_a_part = counted.landmarks == (WHOLE,) and fragment.landmarks and not fragment.measurements
    landmarks = tuple(dict.fromkeys((*(() if is_only_a_part else counted.landmarks), *fragment.landmarks)))
    own = replace(fragment, side=counted.side, landmarks=landmarks, condition=fragment.condition or counted.condition)
    own = replace(own, age=own.age or counted.age)
    others = (replace(counted, count=left),) if left else ()
    edit = record_entry(replace_fragment(burial, counted, *others), own, is_new=True)
    return edit._replace(remark=f"taken from the {counted.count} that were counted, which leaves {left}")
