"""Read a lesion: `tibia L healed fracture`, `osteoarthritis in both knees`, `lesion femur R: round hole, 12 mm`."""

import re
from dataclasses import replace
from functools import partial
from itertools import pairwise, takewhile
from typing import cast

from fieldsex.anatomy import ELEMENTS, Side
from fieldsex.anatomy.skeleton import Bone
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.bone_lists import BOTH, SIDES, NamedBones, read_bone_list
from fieldsex.editing.grammar.note_edits import ask, ask_or_note, make_note
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, Words
from fieldsex.editing.grammar.vocabulary import (
    CLOSING_WORDS,
    DOUBTS,
    LESION_KINDS_BY_NAME,
    SEPARATORS,
    TABLES,
    split_phrases,
)
from fieldsex.editing.lesions import add_lesions
from fieldsex.parsing.bones import match_measurements, split_words
from fieldsex.records.burial import Burial
from fieldsex.records.fields import list_fields
from fieldsex.records.inventory import ABSENT
from fieldsex.records.owners import find_default_owner, map_ticks
from fieldsex.records.pathology import Lesion

_ACTIVITIES = list_fields(Lesion)["activity"].scale.options
_WORDS = {name: split_phrases(listed) for name, listed in TABLES["lesion_words"].items()}
_JOINTS = {name: places for names, places in TABLES["joints"].items() for name in names.split("|")}
_UNNUMBERED = {
    "skull": "cranium",
    "cranium": "cranium",
    "vault": "cranium",
    "spine": "vertebra",
    "vertebrae": "vertebra",
}
_ALSO_FINDS = {"DISH", "wound"}
_JOINT_DISEASE, _CRIBRA = "joint disease", "cribra orbitalia"


def read_lesion(words: Words, context: Context) -> Statement | None:
    """Words that are not understood stay in the description, as does any text after a colon."""
    if not words.has(LESION_KINDS_BY_NAME):
        return None
    typed, after_colon = _split_at_colon(words)
    names = list(dict.fromkeys(word for word in words.all if word in LESION_KINDS_BY_NAME))
    kinds = {LESION_KINDS_BY_NAME[name] for name in names}
    if words.has(_WORDS["denial"] | _WORDS["after_death"]):
        is_denied = words.has(_WORDS["denial"])
        remark = "only lesions that are there are counted" if is_denied else "damage after death is no lesion"
        return (
            make_note(words.sentence, remark)._replace(is_open=words.all[0] == "no")
            if _is_one_statement(words)
            else None
        )
    if len(kinds - {"other"}) > 1 and words.has(SEPARATORS):
        return None
    is_respelt = any(token.respelt and token.word in LESION_KINDS_BY_NAME for token in words.tokens)
    is_name_inside = _is_name_inside_a_list(words)
    words.take(LESION_KINDS_BY_NAME)
    says_present = bool(words.take({"present"}))
    activities, doubts = set(words.take(_ACTIVITIES)), words.take(DOUBTS)
    is_graded = bool(words.take(_WORDS["severity"]))
    joints = words.take(_JOINTS) if not words.has({"below"}) else []
    sides = words.take(SIDES) if joints or _CRIBRA in names else []
    words.take({"orbit"} if _CRIBRA in names else ())
    items, unknown = read_bone_list(words.all)
    sides = sides or [word for word in unknown if word in SIDES]
    unknown = [word for word in unknown if word not in SIDES]
    is_list = any(word in SEPARATORS and after not in SEPARATORS for word, after in pairwise(words.all))
    has_own_place = bool(joints) or _CRIBRA in names
    if (is_list and (unknown or len(activities) > 1 or (has_own_place and items))) or (
        is_name_inside and len(items) + len(joints) > 1
    ):
        return None
    if (
        (is_respelt and unknown)
        or _holds_a_measurement(items, unknown)
        or (set(names) <= _ALSO_FINDS and not items and "DISH" not in typed and unknown)
    ):
        return None
    is_plain = not (unknown or doubts or is_graded or joints or len(activities) > 1 or (sides and not items))
    is_plain = is_plain and not any(item.is_group or len(item.landmarks) > 1 for item in items)
    named = " ".join(name for name in names if name != LESION_KINDS_BY_NAME[name] and name != "lesion")
    description = "; ".join(filter(None, (named if is_plain else typed, after_colon, context.note)))
    kind = min(kinds - {"other"}, default="other")
    lesion = Lesion(kind, activity=min(activities) if len(activities) == 1 else "", description=description)
    side = sides[0] if len(set(sides)) == 1 else BOTH if sides else ""
    places = [place for item in items for place in _list_places(item)]
    record = partial(_record, lesion, context.individual)
    if joints:
        action = _place_at_joints(joints, side, places, kind == _JOINT_DISEASE, record)
    else:
        action = partial(record, places or [_find_unnamed_place(names, side, context)])
    if doubts:
        action = partial(ask_or_note, "Should a doubtful lesion be counted?", [("count it", action)], typed)
    subject = Subject(places[0].element, places[0].side) if len(places) == 1 else Subject()
    return Statement(
        action, subject, is_open=bool(after_colon), is_loose=says_present or not all(map(str.isdecimal, unknown))
    )


def _split_at_colon(words: Words) -> tuple[str, str]:
    """Remove a description that follows a colon. In `fracture: left tibia` and `left tibia: fracture` there is none."""
    if ":" not in words.all:
        return words.typed, ""
    index = words.all.index(":")
    before, after = words.tokens[:index], words.tokens[index + 1 :]
    is_named = [token.word in LESION_KINDS_BY_NAME for token in before]
    if not any(is_named) or all(is_named):
        return words.typed, ""
    words.tokens = before
    return words.quote(before), words.line[after[0].start : after[-1].end] if after else ""


def _is_one_statement(words: Words) -> bool:
    """`no fractures, cribra or rickets` is one statement, and `all present no pathology` is two."""
    if words.all[0] == "no" and all(word in LESION_KINDS_BY_NAME or word in ("no", "or") for word in words.rest):
        return True
    before = takewhile(lambda word: word not in LESION_KINDS_BY_NAME, words.all)
    return not words.has(SEPARATORS) and not any(word in CLOSING_WORDS or word[0].isdigit() for word in before)


def _is_name_inside_a_list(words: Words) -> bool:
    """In `left tibia fracture, right femur` and `left femur, fracture of right tibia`, the lesion is on one bone."""
    every = words.all
    index = next(index for index, word in enumerate(every) if word in LESION_KINDS_BY_NAME)
    before, after = (bool(read_bone_list(part)[0]) for part in (every[:index], every[index + 1 :]))
    return before and after and words.has(SEPARATORS)


def _holds_a_measurement(items: list[NamedBones], unknown: list[str]) -> bool:
    """In `tibia L length 350 fracture` the length would be lost in the description."""
    numbers = [word for word in unknown if re.fullmatch(r"\d\d+([.,]\d+)?([cm]m)?", word)]
    others = split_words(" ".join(word for word in unknown if word not in numbers))
    return bool(numbers) and any(
        match_measurements(item.elements[0], others or split_words(" ".join(item.landmarks))) for item in items
    )


def _list_places(item: NamedBones) -> list[Lesion]:
    """Return a blank lesion for each bone. A word such as `spine` does not say which bones, so it gives one."""
    if not item.is_group:
        landmark = item.landmarks[0] if len(item.landmarks) == 1 else ""
        item.is_plural = item.is_plural and item.elements[0] not in ("mandible", "maxilla")
        return [Lesion("", bone.element, bone.side, landmark) for bone in item.list_bones()]
    stems = {re.sub(r"_\d+$", "", element) for element in item.elements} - {"atlas", "axis"}
    element = _UNNUMBERED.get(item.text.split()[0], min(stems) if len(stems) == 1 else "")
    return [Lesion("", element, side) for side in _list_sides(item.side)]


def _list_sides(side: str) -> list[Side]:
    return cast(list[Side], ["left", "right"] if side == BOTH else [side])


def _find_unnamed_place(names: list[str], side: str, context: Context) -> Lesion:
    """With no bone named, a lesion is where its name puts it, or on the bone that the line has just spoken of."""
    one_side = cast(Side, "" if side == BOTH else side)
    if _CRIBRA in names:
        return Lesion("", "frontal", landmark=f"{one_side}_orbit" if one_side else "")
    is_on_earlier = context.earlier.element and not context.earlier.is_absent and not side
    return (
        Lesion("", context.earlier.element, cast(Side, context.earlier.side))
        if is_on_earlier
        else Lesion("", side=one_side)
    )


def _place_at_joints(
    joints: list[str], side: str, places: list[Lesion], is_of_joint: bool, record: partial[Edit]
) -> Action:
    """A joint disease is on the bones that meet there. Any other lesion is on one of them, which is asked for."""
    at_joints = [
        Lesion("", element, one_side, landmark)
        for joint in joints
        for one_side in _list_sides(side or (BOTH if joint.endswith("s") else ""))
        for element, landmark in map(str.split, _JOINTS[joint])
    ]
    if named := [
        one for one in at_joints if any(one.element == place.element for place in places)
    ]:  # "femur at the knee"
        return partial(record, named)
    if is_of_joint:
        return partial(record, places + at_joints, skips_absent=True)
    choices = [
        (f"{one.side} {ELEMENTS[one.element].name}".strip(), partial(record, [*places, one])) for one in at_joints
    ]
    return partial(ask, "On which bone?", [*choices, ("all of these", partial(record, places + at_joints))])


def _record(lesion: Lesion, label: str, places: list[Lesion], burial: Burial, skips_absent: bool = False) -> Edit:
    owner = label or find_default_owner(burial)
    if skips_absent:
        ticks = map_ticks(burial, owner)
        places = [one for one in places if ticks.get(Bone(one.element, one.side)) != ABSENT] or places
    lesions = [
        replace(lesion, element=one.element, side=one.side, landmark=one.landmark, individual=owner) for one in places
    ]
    edit = add_lesions(burial, lesions)
    return edit._replace(remark="this does not count the bone itself") if burial.rite == "disarticulated" else edit
