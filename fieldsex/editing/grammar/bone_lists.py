"""Read a list of bones, such as `hands feet`, `ribs L 1-12`, `C1-T12` or `left radius distal, right ulna`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import cast

from fieldsex.anatomy import ELEMENTS, WHOLE, Side
from fieldsex.anatomy.skeleton import BONE_GROUPS, SKELETON, Bone
from fieldsex.editing.choices import Choice, ChoiceNeeded
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.vocabulary import LINKS, TABLES, split_phrases
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import (
    Words,
    find_singular,
    list_bones_with_landmark,
    match_elements,
    match_landmarks,
    rephrase,
    split_words,
)
from fieldsex.parsing.words import find_element

BOTH = "both"
SIDES = ("left", "right", BOTH)
TICKED_ELEMENTS = {bone.element for bone in SKELETON}


def _select(*elements: str) -> tuple[Bone, ...]:
    return tuple(bone for bone in SKELETON if bone.element in elements)


GROUPS = BONE_GROUPS | {
    "skull": tuple(bone for bone in BONE_GROUPS["skull"] if bone.element != "hyoid"),
    "postcranium": tuple(bone for bone in SKELETON if bone not in BONE_GROUPS["skull"]),
    "thorax": BONE_GROUPS["chest"],
    "limbs": BONE_GROUPS["arms"] + BONE_GROUPS["legs"],
    "upper limbs": BONE_GROUPS["arms"] + BONE_GROUPS["hands"],
    "lower limbs": BONE_GROUPS["legs"] + BONE_GROUPS["feet"],
    "upper arms": _select("humerus"),
    **dict.fromkeys(("forearms", "lower arms"), _select("radius", "ulna")),
    **dict.fromkeys(("thighs", "upper legs"), _select("femur")),
    "lower legs": _select("tibia", "fibula"),
    "long": _select("humerus", "radius", "ulna", "femur", "tibia", "fibula"),  # "long bones"
    "pelvis": BONE_GROUPS["hips"],
    "vault": _select("frontal", "parietal", "occipital"),
    "face": _select("nasal", "lacrimal", "nasal_concha", "vomer", "zygomatic", "maxilla", "palatine"),
    "upper body": tuple(
        bone for part in ("skull", "chest", "shoulders", "arms", "hands") for bone in BONE_GROUPS[part]
    ),
    "hand phalanges": BONE_GROUPS["fingers"],
    "foot phalanges": BONE_GROUPS["toes"],
    "phalanges": BONE_GROUPS["fingers"] + BONE_GROUPS["toes"],
    **{f"{part} vertebrae": BONE_GROUPS[f"{part}s"] for part in ("cervical", "thoracic", "lumbar")},
}
GROUPS |= dict.fromkeys(("cranium face", "skull face"), GROUPS["face"])
GROUPS |= dict.fromkeys(("cranium vault", "cranial vault", "skull vault"), GROUPS["vault"])
GROUPS |= {
    f"{part} bones": GROUPS[whole]
    for part, whole in (("hand", "hands"), ("foot", "feet"), ("arm", "arms"), ("leg", "legs"))
}
GROUPS |= {
    f"below {joint}s": GROUPS[limbs] + GROUPS[ends]
    for joint, limbs, ends in (("elbow", "forearms", "hands"), ("knee", "lower legs", "feet"))
}
GROUPS |= {"below wrists": GROUPS["hands"], "below ankles": GROUPS["feet"]}
GROUPS |= dict.fromkeys(
    ("below hips", "below pelvis", "below waist", "lower body", "lower half body"), GROUPS["lower limbs"]
)
# One of a pair, which needs a side.
SIDED_GROUPS = {"foot": GROUPS["feet"]} | {
    name[:-1]: bones
    for name, bones in GROUPS.items()
    if name.endswith(
        ("hands", "arms", "legs", "thighs", "shoulders", "hips", " limbs", "elbows", "knees", "wrists", "ankles")
    )
}
_SPOKEN_OF_AS_ONE = ("mandible", "maxilla")  # their two halves are listed apart
_VERTEBRAE = [bone.element for bone in BONE_GROUPS["vertebrae"]]
_VERTEBRA_CODES = [f"{letter}{n}" for letter, last in (("c", 7), ("t", 12), ("l", 5)) for n in range(1, last + 1)]
_OWN_NAMES = {"cervical_vertebra_1": "atlas", "cervical_vertebra_2": "axis"}
_MOST_WORDS_IN_A_NAME = 4
_LONE_LANDMARKS = split_phrases(TABLES["lone_landmarks"])
_JOINERS = (",", "and", "or")
# A name before a list of its parts, as in "vertebrae: C1-C7" or "skull: frontal, left parietal".
_HEADING = re.compile(
    r"\b((cervical |thoracic |lumbar )?vertebrae|spine) (: )?(?=[ctl]\d|atlas|axis)"
    r"|\b(skull|cranium|vault) : (?=(left |right |both )?(front|pariet|occip|tempor|maxill|mandib|zygom))"
)
_PORTION = re.compile(
    r"(proximal|distal|upper|lower|top|bottom) (half|1/2|third|3rd|1/3|2 thirds|2/3)\b|(shaft|diaphysis)\b"
)


@dataclass
class NamedBones:
    """One item of a list: a bone, a range or a group."""

    text: str
    elements: list[str]
    is_plural: bool  # it means both sides unless it has one
    is_group: bool = False  # a word such as "hands", and not a range that was spelt out
    side: str = ""  # left, right or both
    landmarks: Words = ()
    is_side_first: bool = False  # as in "left talus", where the side may also hold for the bones that follow

    @property
    def is_paired(self) -> bool:
        return any(ELEMENTS[element].paired for element in self.elements)

    @property
    def is_one_bone(self) -> bool:
        return len(self.elements) == 1 and self.side != BOTH

    def list_bones(self) -> list[Bone]:
        """Return the bones. A paired one with no side is returned unsided, unless the name covers both sides."""
        is_both = self.side == BOTH or (self.is_plural and not self.side)
        sides = cast(list[Side], ["left", "right"] if is_both else [self.side])
        paired = [Bone(element, side) for element in self.elements if ELEMENTS[element].paired for side in sides]
        midline = [Bone(element, "") for element in self.elements if not ELEMENTS[element].paired]
        return paired + midline if is_both or not (self.side and paired) else paired


def read_bone_list(words: Iterable[str]) -> tuple[list[NamedBones], list[str]]:
    """Return the bones that standard words name, and the words that were not understood."""
    remaining = _prepare(words)
    named: list[NamedBones] = []
    unknown: list[str] = []
    items: list[NamedBones | str] = []  # names and sides, since the last comma
    waiting: list[str] = []  # unknown words that may be landmarks of the next bone, as in "distal radius"
    while remaining:
        last = next((item for item in reversed(items) if isinstance(item, NamedBones)), None)
        if remaining[0] in _JOINERS:
            joiner = remaining.pop(0)
            goes_on = (
                last
                and remaining
                and (_take_numbers(last, remaining) or (last.landmarks and _take_landmarks(last, remaining, True)))
            )
            if not goes_on and joiner == "," and last:
                named += _attach_sides(items, unknown)
                items = []
            elif not goes_on and last:
                items.append(joiner)
        elif remaining[0] in SIDES:
            items.append(remaining.pop(0))
        elif last and (_take_numbers(last, remaining) or _take_landmarks(last, remaining, whole_words=True)):
            continue
        elif item := _take_name(remaining):
            items.append(item)
            for start in range(max(len(waiting) - 3, 0), len(waiting)):
                if _take_landmarks(item, rest := waiting[start:], whole_words=False):
                    waiting = waiting[:start] + rest
                    break
            unknown += waiting
            waiting = []
        elif last and _take_landmarks(last, remaining, whole_words=False):
            continue
        elif not any(map(_read_name, zip(remaining[1:3]))) and (item := _take_lone_landmark(remaining)):
            items.append(item)
        else:
            waiting.append(remaining.pop(0))
    if named and not any(isinstance(item, NamedBones) for item in items):  # "femur, left, proximal"
        items.insert(0, named.pop())
        _take_landmarks(cast(NamedBones, items[0]), waiting, whole_words=False)
    named += _attach_sides(items, unknown)
    _share_sides(named)
    return named, unknown + waiting


def _prepare(words: Iterable[str]) -> list[str]:
    """Split into single words, and put each name in the form that the tables have."""
    text = " ".join(word for word in words if word not in LINKS or word == ":")
    text = _HEADING.sub("", text).replace(":", "")
    text = re.sub(
        r"\b(ribs?) ([lr])(?=\d)", lambda rib: f"{rib[1]} {'left' if rib[2] == 'l' else 'right'} ", text
    )  # no vertebra
    text = text.replace("pars basilaris", "basilar").replace("basilar part", "basilar")
    text = re.sub(r"\b(proximal|distal) epiphys[ei]s\b", r"\1", text)
    text = re.sub(r"\b(mc|mt)(?=\d)", r"\1 ", text)
    text = re.sub(r"\b(?:arms|legs) (below \w+?)s?\b", r"\1s", text)
    text = re.sub(r"\b(?:(?:arm|leg) )?(left |right |both )?below (left |right |both )?", r"\1\2below ", text)
    text = re.sub(r"(?<!hand)(?<!foot)(?<!arm)(?<!leg) bones\b|(?<!long)(?<!unidentified) bone\b", "", text)
    return text.split()


def _take_name(words: list[str]) -> NamedBones | None:
    """Remove the longest name from the start of the words, and return it."""
    if elements := _read_vertebrae(words[0]):
        return NamedBones(words.pop(0).upper(), elements, is_plural=False)
    for length in range(min(len(words), _MOST_WORDS_IN_A_NAME), 0, -1):
        if any("-" in word or word in _JOINERS or word in SIDES for word in words[:length]):
            continue
        if item := _read_name(tuple(words[:length])):
            del words[:length]
            return replace(item)
    return None


def _take_lone_landmark(words: list[str]) -> NamedBones | None:
    """Remove a landmark that only one bone has, such as "petrous" or "ilium", and return that bone."""
    if words[0] in _LONE_LANDMARKS:
        item = NamedBones(words[0], list_bones_with_landmark(words[0])[:1], is_plural=False)
        if _take_landmarks(item, words, whole_words=False):
            return item
    return None


@lru_cache(maxsize=4096)
def _read_name(words: Words) -> NamedBones | None:
    text = " ".join(words)
    if bones := GROUPS.get(text) or SIDED_GROUPS.get(text):
        return NamedBones(text, list(dict.fromkeys(bone.element for bone in bones)), text in GROUPS, is_group=True)
    singular = find_singular(words[-1])
    spelling = rephrase([*words[:-1], singular or words[-1]])
    if (
        len(text) < 2
        or not re.fullmatch(r"[\w ]+", text)
        or words[0].isdigit()
        or (words[-1].isdigit() and len(words) > 1 and not _is_one_bone(spelling))
    ):
        return None
    exact = find_element(" ".join(spelling))
    matches = [exact] if exact else match_elements(split_words(" ".join(spelling))) if len(text) > 2 else []
    if len(matches) != 1:
        return None
    if matches[0] in ("cranium", "pelvis") and not singular:  # by another of its names, such as "cranial"
        return _read_name((matches[0],))
    return NamedBones(text, list(matches), is_plural=bool(singular) or matches[0] in _SPOKEN_OF_AS_ONE)


def _is_one_bone(words: list[str]) -> bool:
    """Say whether a number is part of the name, as in `cuneiform 1`, and not the first of a list, as in `rib 1 2`."""
    return not find_element(" ".join(words[:-1]))


def _read_vertebrae(word: str) -> list[str]:
    """Read `T5`, `T1-12` or `C1-T12`."""
    first, _, last = word.partition("-")
    last = first[:1] + last if last.isdigit() else last or first
    if first not in _VERTEBRA_CODES or last not in _VERTEBRA_CODES:
        return []
    start, end = sorted(map(_VERTEBRA_CODES.index, (first, last)))
    return _VERTEBRAE[start : end + 1]


def _take_numbers(item: NamedBones, words: list[str]) -> bool:
    """Narrow ribs or metacarpals to the numbers at the start of the words, and remove those."""
    if re.fullmatch(r"\d\d?(,\d\d?)+", words[0]) and item.elements[0].startswith(("rib", "meta")):
        words[:1] = words[0].split(",")
    match = re.fullmatch(r"(\d{1,2})(?:-(\d{1,2}))?", words[0])
    stems = {re.sub(r"_\d+$", "", element) for element in item.elements} - {"atlas", "axis"}
    if not match or item.landmarks or len(stems) != 1 or f"{min(stems)}_3" not in ELEMENTS:
        return False
    first, last = sorted((int(match[1]), int(match[2] or match[1])))
    elements = [f"{min(stems)}_{number}" for number in range(first, last + 1)]
    elements = [_OWN_NAMES.get(element, element) for element in elements]
    if wrong := next((element for element in elements if element not in ELEMENTS), None):
        if not match[2]:
            return False  # it may be a count or a value
        raise FieldsexError(f"There is no {wrong.replace('_', ' ')}.", "Check the numbers.")
    earlier = item.elements if item.text[-1].isdigit() else []
    item.elements, item.text, item.is_group = earlier + elements, f"{item.text} {words.pop(0)}", False
    return True


def _take_landmarks(item: NamedBones, words: list[str], whole_words: bool) -> bool:
    """Add the landmark at the start of the words to the item, and remove its words."""
    is_limb = item.is_group and len({element.rstrip("_0123456789") for element in item.elements}) > 1
    if portion := read_portion(item.elements[0], " ".join(words)) if len(item.elements) == 1 else None:
        item.landmarks += portion[0]
        del words[: len(portion[1].split())]
        return True
    for length in () if is_limb else (2, 1):
        typed = split_words(" ".join(words[:length]))
        if (
            len(typed) != length
            or len(typed[0]) < 3
            or not all(word.isalpha() and word not in _JOINERS for word in words[:length])
        ):
            continue
        if whole_words and _take_name(list(words)):  # "frontal" after "maxilla" is a bone, and not its frontal process
            return False
        meanings = [set(match_landmarks(element, typed)) for element in item.elements]
        if len(meanings[0]) == 1 and all(meaning == meanings[0] for meaning in meanings):
            item.landmarks += tuple(landmark for landmark in min(meanings[0]) if landmark != WHOLE)
            del words[:length]
            return True
    return False


def read_portion(element: str, text: str) -> tuple[Words, str] | None:
    """Return the landmarks of the shaft, half or third that the text begins with, and the words that name it."""
    landmarks, match = ELEMENTS[element].landmarks, _PORTION.match(text)
    if not match or "upper_shaft" not in landmarks:
        return None
    if match[3]:
        return tuple(landmark for landmark in landmarks if landmark.endswith("shaft")), match[0]
    middle, has_middle = landmarks.index("midshaft"), match[2].startswith("2")
    if match[1] in ("proximal", "upper", "top"):
        return landmarks[: middle + has_middle], match[0]
    return landmarks[middle + (not has_middle) :], match[0]


def _attach_sides(items: list[NamedBones | str], unknown: list[str]) -> list[NamedBones]:
    """Give each side to the name before or after it. A side with no bone is added to the unknown words."""
    sides = {index: item for index, item in enumerate(items) if item in SIDES}
    while sides:
        choices = {index: _list_unsided_neighbours(items, index) for index in sides}
        index = min(choices, key=lambda index: len(choices[index]) or 3)
        bones = [item for item in choices[index] if not item.is_plural] or choices[index]
        if len(bones) > 1:
            problem = f"Does “{sides[index]}” go with {bones[0].text} or with {bones[1].text}?"
            raise FieldsexError(problem, "Put a comma between the bones.")
        if bones:
            bones[0].side = cast(str, sides.pop(index))
            bones[0].is_side_first = not any(item is bones[0] for item in items[:index])
        else:
            unknown.append(cast(str, sides.pop(index)))
    named = [item for item in items if isinstance(item, NamedBones)]
    for before, item in zip(
        named, named[1:], strict=False
    ):  # "left carpals and metacarpals", but not "left hand and feet"
        if before.is_side_first and not item.side and item.is_paired and before.is_plural and len(item.elements) > 1:
            item.side, item.is_side_first = before.side, True
    return named


def _list_unsided_neighbours(items: list[NamedBones | str], index: int) -> list[NamedBones]:
    neighbours = items[max(index - 1, 0) : index + 2]
    return [item for item in neighbours if isinstance(item, NamedBones) and item.is_paired and not item.side]


def _share_sides(items: list[NamedBones]) -> None:
    """In "left radius and ulna", and in "radius and ulna left", one side holds for both bones."""
    single = [item for item in items if item.is_paired and (item.side or not item.is_plural)]
    for before, item in zip(single, single[1:], strict=False):
        if before.is_side_first and not item.side:
            item.side, item.is_side_first = before.side, True
    if single and not single[-1].is_side_first and not any(item.side for item in single[:-1]):
        for item in single:
            item.side = single[-1].side


def ask_for_sides(items: list[NamedBones], then: Callable[[list[NamedBones]], Edit]) -> Edit:
    """Call `then` once every paired bone has a side, asking for those that are not given."""
    for unsided in items:
        if unsided.is_paired and not (unsided.side or unsided.is_plural):
            answers = {side: [replace(one, side=side) if one is unsided else one for one in items] for side in SIDES}
            choices = [Choice(side, partial(ask_for_sides, sided, then)) for side, sided in answers.items()]
            raise ChoiceNeeded(f"Which {unsided.text}?", choices)
    return then(items)
