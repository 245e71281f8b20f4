"""Read a lesion: `tibia L healed fracture`, `osteoarthritis in both knees`, `lesion femur R: round hole, 12 mm`."""

import re
from dataclasses import replace
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple, cast

from fieldsex.anatomy import ELEMENTS, Side
from fieldsex.anatomy.skeleton import Bone
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.bone_lists import BOTH, SIDES, NamedBones, read_bone_list
from fieldsex.editing.grammar.note_edits import add_note, ask, ask_or_note, make_note
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, Words
from fieldsex.editing.grammar.vocabulary import (
    CLOSING_WORDS,
    DOUBTS,
    LESION_KINDS_BY_NAME,
    SEPARATORS,
    TABLES,
    load_word_sets,
)
from fieldsex.editing.lesions import add_lesions
from fieldsex.parsing.bones import (
    match_measurements,
    split_words,
)
from fieldsex.records.burial import Burial
from fieldsex.records.fields import list_fields
from fieldsex.records.inventory import ABSENT
from fieldsex.records.owners import find_default_owner, map_ticks
from fieldsex.records.pathology import Lesion

_ACTIVITIES = list_fields(Lesion)["activity"].scale.options
_WORDS = load_word_sets("lesion_words")
_JOINTS = {name: places for names, places in TABLES["joints"].items() for name in names.split("|")}
_UNNUMBERED = dict.fromkeys(("skull", "cranium", "vault"), "cranium") | dict.fromkeys(
    ("spine", "vertebrae"), "vertebra"
)
_JOINT_OF_DISEASE = {"coxarthrosis": "hip", "gonarthrosis": "knee", "omarthrosis": "shoulder"}
_ALSO_FINDS = {"DISH", "wound"}
_JOINT_DISEASE, _CRIBRA = "joint disease", "cribra orbitalia"


class _Site(NamedTuple):
    """Where a statement says that a lesion is."""

    items: list[NamedBones]
    joints: list[tuple[str, str]]  # each with its side
    side: str  # one that belongs to no bone: left, right or both
    unknown: list[str]  # the words that are left over

    @property
    def is_plain(self) -> bool:
        """Whether the lesion's own fields can hold all of it."""
        is_one_place = all(not item.is_group and len(item.landmarks) < 2 for item in self.items)
        return is_one_place and not (self.unknown or self.joints or (self.side and not self.items))


def read_lesion(words: Words, context: Context) -> Statement | None:
    """Words that are not understood stay in the description, as does any text after a colon."""
    if not words.has(LESION_KINDS_BY_NAME):
        return None
    typed, after_colon = _split_at_colon(words)
    if words.has(_WORDS["denial"] | _WORDS["after_death"]):
        return _read_denial(words)
    is_respelt = any(token.respelt and token.word in LESION_KINDS_BY_NAME for token in words.tokens)
    is_name_inside, has_separator = _is_name_inside_a_list(words), words.has(SEPARATORS)
    names = list(dict.fromkeys(words.take(LESION_KINDS_BY_NAME)))
    kinds = {LESION_KINDS_BY_NAME[name] for name in names} - {"other"}
    says_present, activities = bool(words.take({"present"})), set(words.take(_ACTIVITIES))
    activities |= set(re.findall(r"\b(healed|healing) (?:break|cut)\b", typed.casefold()))  # these are names of lesions
    doubts, grades = words.take(DOUBTS), words.take(_WORDS["severity"])
    site = _read_site(words, names)
    if (has_separator and len(kinds) > 1) or (is_name_inside and len(site.items) + len(site.joints) > 1):
        return None
    is_list = any(word in SEPARATORS and after not in SEPARATORS for word, after in pairwise(words.all))
    if is_list and (site.unknown or len(activities) > 1 or (site.items and (site.joints or _CRIBRA in names))):
        return None  # these are several statements
    is_a_find = set(names) <= _ALSO_FINDS and not site.items and "DISH" not in typed
    if site.unknown and (is_respelt or is_a_find or _holds_a_measurement(site.items, site.unknown)):
        return None
    if site.is_plain and not (doubts or grades or len(activities) > 1):
        described = " ".join(name for name in names if name not in (LESION_KINDS_BY_NAME[name], "lesion"))
    else:
        is_in_its_field = rf"(?i)^{min(activities)} |(?<!well),? {min(activities)}$" if len(activities) == 1 else "^$"
        described = re.sub(is_in_its_field, "", typed)
    lesion = Lesion(
        min(kinds, default="other"),
        activity=min(activities) if len(activities) == 1 else "",
        description="; ".join(filter(None, (described, after_colon, context.note))),
    )
    places = [place for item in site.items for place in _list_places(item)]
    if any(place.element and ELEMENTS[place.element].region == "skull" for place in places[1:]):
        places = [place for place in places if place.element != "cranium"]  # `a skull has a wound on the parietal`
    if not (doubts or site.joints) and _is_same_lesion(lesion, places, names, context.earlier.lesions):
        return _state_detail(typed, lesion.activity, context)
    record = partial(_record, lesion, context.individual)
    at_joints = _list_joint_places(site.joints)
    if at_joints:
        action = _place_at_joints(at_joints, places, lesion.kind == _JOINT_DISEASE, record)
    else:
        action = partial(record, places or [_find_unnamed_place(names, site.side, context)])
    if doubts:
        action = partial(ask_or_note, "Should a doubtful lesion be counted?", [("count it", action)], typed)
    subject = Subject(places[0].element, places[0].side) if len(places) == 1 else Subject()
    subject = subject._replace(lesions=tuple(replace(one, kind=lesion.kind) for one in places + at_joints or [lesion]))
    is_loose = says_present or not all(map(str.isdecimal, site.unknown))
    is_addition = not (
        context.is_first or places or site.joints or _CRIBRA in names or context.earlier.element
    )  # `OA hip, eburnation`
    return Statement(action, subject, is_bare=is_addition, is_open=bool(after_colon), is_loose=is_loose)


def _is_same_lesion(new: Lesion, places: list[Lesion], names: list[str], earlier: tuple[Lesion, ...]) -> bool:
    """In `OA right hip, eburnation on the femoral head` and `frontal sharp force, perimortem` there is one lesion."""
    bones = {(old.element, side) for old in earlier for side in ("", old.side)}
    is_same_place = all((place.element, place.side) in bones for place in places) and _CRIBRA not in names
    is_own_lesion = new.kind != _JOINT_DISEASE and (places or not set(names) <= _WORDS["details"])
    return bool(earlier) and earlier[0].kind == new.kind and is_same_place and not is_own_lesion


def read_lesion_detail(words: Words, context: Context) -> Statement | None:
    """Read the `type 3` of `cribra orbitalia, type 3`: words after a lesion and a comma that mean nothing else."""
    follows_comma = words.line[: words.tokens[0].start].rstrip().endswith(",")
    changes_meaning = words.has(DOUBTS | _WORDS["denial"] | _WORDS["after_death"] | {*SEPARATORS, *SIDES})
    if not (context.earlier.lesions and follows_comma) or changes_meaning or read_bone_list(words.all)[0]:
        return None
    activities = set(words.take(_ACTIVITIES))
    return _state_detail(words.typed, min(activities) if len(activities) == 1 else "", context)


def _state_detail(text: str, activity: str, context: Context) -> Statement:
    return Statement(partial(_add_detail, text, activity), context.earlier, is_bare=True)


def _add_detail(text: str, activity: str, burial: Burial) -> Edit:
    """Add to the lesions that the line has just recorded, which have no id yet. It may have kept a note instead."""
    if not burial.lesions or burial.lesions[-1].id:
        return add_note(text, burial)
    last = burial.lesions[-1]
    description = ", ".join(filter(None, (last.description, "" if text.casefold() == activity else text)))
    lesions = [
        replace(one, description=description, activity=last.activity or activity)
        if not one.id and (one.kind, one.description) == (last.kind, last.description)
        else one
        for one in burial.lesions
    ]
    return Edit(replace(burial, lesions=tuple(lesions)), f"also “{text}”")


def _read_denial(words: Words) -> Statement | None:
    if not _is_one_statement(words):
        return None
    is_denied = words.has(_WORDS["denial"])
    remark = "only lesions that are there are counted" if is_denied else "damage after death is no lesion"
    return make_note(words.sentence, remark)._replace(is_open=words.all[0] == "no")


def _read_site(words: Words, names: list[str]) -> _Site:
    own_joints = [_JOINT_OF_DISEASE[name] for name in names if name in _JOINT_OF_DISEASE]
    joints = [] if words.has({"below"}) else _list_joints(words.rest) or _list_joints([*words.rest, *own_joints])
    words.take(_JOINTS if joints else ())
    sides = words.take(SIDES) if joints or _CRIBRA in names else []
    if _CRIBRA in names:
        words.take({"orbit"})
    items, unknown = read_bone_list("vertebrae" if word == "centra" else word for word in words.all)
    named_sides = set(sides or unknown) & set(SIDES)
    side = BOTH if len(named_sides) > 1 else min(named_sides, default="")
    return _Site(items, joints, side, [word for word in unknown if word not in SIDES])


def _list_joints(words: list[str]) -> list[tuple[str, str]]:
    """Give each joint the last side before it or, where the sides come last, the first one after it."""
    named = [word for word in words if word in _JOINTS or word in SIDES]
    side, joints = "", []
    for word in named if named and named[0] in SIDES else reversed(named):
        if word in SIDES:
            side = word
        else:
            joints.append((word, side or (BOTH if word.endswith("s") else "")))
    return joints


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


def _list_joint_places(joints: list[tuple[str, str]]) -> list[Lesion]:
    return [
        Lesion("", element, one_side, landmark)
        for joint, side in joints
        for one_side in _list_sides(side)
        for element, landmark in map(str.split, _JOINTS[joint])
    ]


def _place_at_joints(at_joints: list[Lesion], places: list[Lesion], is_of_joint: bool, record: partial[Edit]) -> Action:
    """A joint disease is on the bones that meet there. Any other lesion is on one of them, which is asked for."""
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
    is_just_listed = any(not fragment.id for fragment in burial.fragments)
    is_uncounted = burial.rite == "disarticulated" and not is_just_listed
    return edit._replace(remark="this does not count the bone itself") if is_uncounted else edit
