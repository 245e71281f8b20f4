"""Read a list of bones, such as `hands feet`, `ribs L 1-12`, `C1-T12` or `left radius distal, right ulna`."""

import re
from dataclasses import dataclass
from typing import cast

from fieldsex.anatomy import ELEMENTS, WHOLE, Side
from fieldsex.anatomy.skeleton import BONE_GROUPS, BONES, SKELETON, Bone
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import Words, find_singular, match_elements, match_landmarks, rephrase, split_words
from fieldsex.parsing.words import SIDE_SPELLINGS, find_element

BOTH = "both"
SIDE_WORDS = {word: side for side, spellings in SIDE_SPELLINGS.items() for word in spellings.split("|")}
SIDE_WORDS |= dict.fromkeys((BOTH, "bilateral", "l+r", "l/r", "lr"), BOTH)


def _select(*elements: str) -> tuple[Bone, ...]:
    return tuple(bone for bone in SKELETON if bone.element in elements)


GROUPS = BONE_GROUPS | {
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
    "hand phalanges": BONE_GROUPS["fingers"],
    "foot phalanges": BONE_GROUPS["toes"],
    "phalanges": BONE_GROUPS["fingers"] + BONE_GROUPS["toes"],
    **{f"{part} vertebrae": BONE_GROUPS[f"{part}s"] for part in ("cervical", "thoracic", "lumbar")},
}
# One of a pair, which needs a side.
SIDED_GROUPS = {"foot": GROUPS["feet"]} | {
    name[:-1]: bones
    for name, bones in GROUPS.items()
    if name.endswith(("hands", "arms", "legs", "thighs", "shoulders", "hips", " limbs"))
}
_SPOKEN_OF_AS_ONE = ("mandible", "maxilla")  # their two halves are listed apart
_VERTEBRAE = [bone.element for bone in BONE_GROUPS["vertebrae"]]
_VERTEBRA_CODES = [f"{letter}{n}" for letter, last in (("c", 7), ("t", 12), ("l", 5)) for n in range(1, last + 1)]
_MOST_WORDS_IN_A_NAME = 4


@dataclass
class NamedBones:
    """One item of a list: a bone, a range or a group."""

    text: str
    elements: list[str]
    is_plural: bool  # it means both sides unless it has one
    is_group: bool = False  # a word such as "hands", and not a range that was spelt out
    side: str = ""  # left, right or both
    landmarks: Words = ()

    @property
    def is_paired(self) -> bool:
        return any(ELEMENTS[element].paired for element in self.elements)

    def list_bones(self) -> list[Bone]:
        """Return the bones. A paired one with no side is returned unsided, unless the name covers both sides."""
        is_both = self.side == BOTH or (self.is_plural and not self.side)
        sides = cast(list[Side], ["left", "right"] if is_both else [self.side])
        paired = [Bone(element, side) for element in self.elements if ELEMENTS[element].paired for side in sides]
        midline = [Bone(element, "") for element in self.elements if not ELEMENTS[element].paired]
        return paired + midline if is_both or not (self.side and paired) else paired


def split_list_words(text: str) -> list[str]:
    """Split into lower-case words. Commas are words too, and a range such as `1 to 12` becomes `1-12`."""
    text = re.sub(r"(?<=\d)\s*(?:[-–]|\bto\b)\s*(?=[a-z]?\d)", "-", text.casefold())
    text = re.sub(r"(?<=ribs )([lr])(?=\d)|(?<=rib )([lr])(?=\d)", r"\1\2 ", text)  # here L1 is no vertebra
    text = re.sub(r"\b(proximal|distal) third\b", r"\1", text)
    text = re.sub(r"\b(mc|mt)(?=\d)", r"\1 ", text)
    return [word.strip(".()") or "," for word in re.sub(r"[,;:&]|\band\b", " , ", text).split()]


def read_bone_list(words: list[str]) -> tuple[list[NamedBones], list[str]]:
    """Return the bones that the words name, and the words that were not understood."""
    named: list[NamedBones] = []
    unknown: list[str] = []
    items: list[NamedBones | str] = []  # names and sides, since the last comma
    remaining = [word for word in words if word not in ("the", "of", "on", "bones", "side", "sides")]
    waiting: list[str] = []  # unknown words that may be landmarks of the next bone, as in "distal radius"
    while remaining:
        last = next((item for item in reversed(items) if isinstance(item, NamedBones)), None)
        if remaining[0] == ",":
            remaining.pop(0)
            if not (remaining and re.fullmatch(r"\d+(-\d+)?", remaining[0])):  # "ribs 1, 2" goes on
                named += _attach_sides(items, unknown)
                items = []
        elif remaining[0] in SIDE_WORDS:
            items.append(SIDE_WORDS[remaining.pop(0)])
        elif last and (_take_numbers(last, remaining) or _take_landmarks(last, remaining, whole_words=True)):
            continue
        elif item := _take_name(remaining):
            items.append(item)
            for start in range(max(len(waiting) - 2, 0), len(waiting)):
                if _take_landmarks(item, rest := waiting[start:], whole_words=False):
                    waiting = waiting[:start] + rest
                    break
            unknown += waiting
            waiting = []
        elif not (last and _take_landmarks(last, remaining, whole_words=False)):
            waiting.append(remaining.pop(0))
    return named + _attach_sides(items, unknown), unknown + waiting


def _take_name(words: list[str]) -> NamedBones | None:
    """Remove the longest name from the start of the words, and return it."""
    if elements := _read_vertebrae(words[0]):
        return NamedBones(words.pop(0).upper(), elements, is_plural=False)
    for length in range(min(len(words), _MOST_WORDS_IN_A_NAME), 0, -1):
        if any("-" in word or word == "," or word in SIDE_WORDS for word in words[:length]):
            continue
        if item := _read_name(words[:length]):
            del words[:length]
            return item
    return None


def _read_name(words: list[str]) -> NamedBones | None:
    text = " ".join(words)
    if bones := GROUPS.get(text) or SIDED_GROUPS.get(text):
        return NamedBones(text, list(dict.fromkeys(bone.element for bone in bones)), text in GROUPS, is_group=True)
    singular = find_singular(words[-1])
    spelling = rephrase([*words[:-1], singular or words[-1]])
    if len(text) < 2 or words[0].isdigit() or (words[-1].isdigit() and len(words) > 1 and not _is_one_bone(spelling)):
        return None
    exact = find_element(" ".join(spelling))
    matches = [exact] if exact else match_elements(split_words(" ".join(spelling))) if len(text) > 2 else []
    if len(matches) != 1:
        return None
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
    match = re.fullmatch(r"(\d{1,2})(?:-(\d{1,2}))?", words[0])
    stems = {re.sub(r"_\d+$", "", element) for element in item.elements}
    if not match or item.landmarks or len(stems) != 1 or f"{min(stems)}_3" not in ELEMENTS:
        return False
    first, last = sorted((int(match[1]), int(match[2] or match[1])))
    elements = [f"{min(stems)}_{number}" for number in range(first, last + 1)]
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
    for length in () if is_limb else (2, 1):
        typed = split_words(" ".join(words[:length]))
        if len(words) < length or not typed or len(typed[0]) < 3 or any(word == "," for word in words[:length]):
            continue
        if whole_words and _take_name(list(words)):  # "frontal" after "maxilla" is a bone, and not its frontal process
            return False
        meanings = [set(match_landmarks(element, typed)) for element in item.elements]
        if len(meanings[0]) == 1 and all(meaning == meanings[0] for meaning in meanings):
            item.landmarks += tuple(landmark for landmark in min(meanings[0]) if landmark != WHOLE)
            del words[:length]
            return True
    return False


def _attach_sides(items: list[NamedBones | str], unknown: list[str]) -> list[NamedBones]:
    """Give each side to the name before or after it. A side with no bone is added to the unknown words."""
    sides = {index: item for index, item in enumerate(items) if isinstance(item, str)}
    while sides:
        choices = {index: _list_unsided_neighbours(items, index) for index in sides}
        index = min(choices, key=lambda index: len(choices[index]) or 3)
        bones = choices[index]
        bones = [item for item in bones if not item.is_plural] or bones
        if len(bones) > 1:
            problem = f"Does “{sides[index]}” go with {bones[0].text} or with {bones[1].text}?"
            raise FieldsexError(problem, "Put a comma between the bones.")
        if bones:
            bones[0].side = sides.pop(index)
        else:
            unknown.append(sides.pop(index))
    return [item for item in items if isinstance(item, NamedBones)]


def _list_unsided_neighbours(items: list[NamedBones | str], index: int) -> list[NamedBones]:
    neighbours = items[max(index - 1, 0) : index + 2]
    return [item for item in neighbours if isinstance(item, NamedBones) and item.is_paired and not item.side]


def list_ticked_bones(item: NamedBones) -> list[Bone]:
    """Return an item's bones as an inventory holds them, or ask for the side or number that it needs."""
    bones = item.list_bones()
    if any(ELEMENTS[bone.element].paired and not bone.side for bone in bones):
        raise FieldsexError(f"Which {item.text}?", "Add L, R or both.")
    if any(bone.key not in BONES for bone in bones):
        raise FieldsexError(f"Which {item.text}?", "Give its name or number, or count them, as in: rib L x3")
    return bones
