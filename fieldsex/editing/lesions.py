"""Record a lesion, from a line such as `tibia L healed fracture` or from a form, and find the values it may distort."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.bone_lists import SIDE_WORDS, NamedBones, read_bone_list, split_list_words
from fieldsex.editing.edits import Edit, replace_measurement
from fieldsex.editing.ownership import advise_on_owner, label_implicit_owners
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import format_landmarks, match_measurements, split_words
from fieldsex.records.burial import SCORED_STATUSES, Burial, Fragment, Measurement
from fieldsex.records.fields import list_fields
from fieldsex.records.owners import find_default_owner
from fieldsex.records.pathology import LESION_KINDS, Lesion

# The everyday names of lesions, by kind. Each kind also answers to its own name.
_NAMES = {
    "trauma": "fracture|fractures|fractured|dislocation|wound|injury|trepanation|amputation|spondylolysis",
    "joint disease": "osteoarthritis|arthritis|oa|djd|osteophytes|osteophyte|osteophytosis|eburnation|lipping|"
    "schmorl's nodes|schmorl's node|schmorls nodes|schmorls node|schmorl|ankylosis|gout|dish",
    "new bone": "periostitis|periostosis|periosteal reaction|periosteal new bone|woven bone|enthesophyte",
    "infection": "osteomyelitis|osteitis|sinusitis|tuberculosis|tb|leprosy|syphilis",
    "metabolic": "cribra orbitalia|cribra|porotic hyperostosis|rickets|scurvy|osteoporosis|osteomalacia",
    "congenital": "spina bifida|sacralisation|sacralization|lumbarisation|cleft palate",
    "neoplasm": "tumour|tumor|osteoma|metastasis",
    "other": "lesion|lesions|pathology",
}
_KINDS = {kind: kind for kind in LESION_KINDS if kind != "other"}
_KINDS |= {name: kind for kind, names in _NAMES.items() for name in names.split("|")}
_ANY_NAME = re.compile(rf"\b(?:{'|'.join(sorted(_KINDS, key=len, reverse=True))})\b")
_ACTIVITIES = list_fields(Lesion)["activity"].scale.options
LESION_WORDS = {word for name in (*_KINDS, *_ACTIVITIES) for word in name.split()}


def parse_lesion_line(text: str, label: str, note: str, burial: Burial) -> Edit | None:
    """Return None if the line names no lesion. Words that are not understood stay in its description."""
    typed, _, after_colon = text.replace("’", "'").partition(":")
    lowered = typed.casefold()
    if not (names := _ANY_NAME.findall(lowered)):
        return None
    if re.search(r"\b(heat|thumbnail|post-? ?mortem)\b", lowered):
        raise FieldsexError("Damage after death is no lesion.", "For burnt bone, type such as: cracks curved")
    kind = next((_KINDS[name] for name in names if _KINDS[name] != "other"), "other")
    words = split_list_words(_ANY_NAME.sub(" ", lowered))
    if not set(words) - {","}:  # in `fracture: left tibia`, the bone comes after the colon
        words, typed, after_colon = split_list_words(after_colon), f"{typed} {after_colon}", ""
    activities = [word for word in words if word in _ACTIVITIES]
    items, unknown = read_bone_list([word for word in words if word not in _ACTIVITIES])
    _refuse_measurement(items, unknown)
    if re.search(r"\b(no|not|without|absent|none|ruled out|excluded)\b", lowered):
        raise FieldsexError("Only lesions that are there are recorded.", "Put the word note first to keep this text.")
    if re.search(r"\?|\b(possibl[ey]|maybe|perhaps|suspected)\b", lowered):
        remedy = "To count it, put the doubt after a colon: tibia L fracture: possible. Otherwise make it a note."
        raise FieldsexError("Should a doubtful lesion be counted?", remedy)
    if re.search(r"\b(x ?\d+|\d+ ?x)\b|^\d+ [a-z]+s\b", lowered):
        raise FieldsexError("Which bones have the lesion?", "Name them, such as: ribs L 5-7 fracture")
    if not items and unknown and set(names) <= {"dish", "wound"}:  # these are also words for finds
        return None
    paired = [item for item in items if item.is_paired and not item.is_plural]
    if any(item.side for item in paired) and (unsided := [item for item in paired if not item.side]):
        raise FieldsexError(f"Which {unsided[0].text}?", "Add L, R or both.")
    places = [place for item in items for place in _list_places(item)]
    if not places:
        sides = [SIDE_WORDS[word] for word in unknown if SIDE_WORDS.get(word) in ("left", "right")]
        element = "frontal" if "cribra orbitalia" in names else ""
        places = [Lesion(kind, element, sides[0] if len(sides) == 1 and not element else "")]  # type: ignore[arg-type]
    is_all_understood = not unknown and len(set(activities)) < 2 and all(map(_is_one_place, items))
    named = " ".join(name for name in names if name != _KINDS[name] and _KINDS[name] != "other")
    description = "; ".join(filter(None, (named if is_all_understood else typed.strip(), after_colon.strip(), note)))
    activity = activities[0] if len(set(activities)) == 1 else ""
    owner = label or find_default_owner(burial)
    lesions = [replace(one, kind=kind, activity=activity, description=description, individual=owner) for one in places]
    return add_lesions(burial, lesions)


def _is_one_place(item: NamedBones) -> bool:
    return not item.is_group and len(item.landmarks) < 2


def _list_places(item: NamedBones) -> list[Lesion]:
    """Return a blank lesion for each bone. A word such as `spine` does not say which bones, so it gives one."""
    if not item.is_group:
        landmark = item.landmarks[0] if item.landmarks else ""
        item.is_plural = item.is_plural and item.elements[0] not in ("mandible", "maxilla")
        return [Lesion("", bone.element, bone.side, landmark) for bone in item.list_bones()]
    unnumbered = {"skull": "cranium", "cranium": "cranium", "spine": "vertebra", "vertebrae": "vertebra", "ribs": "rib"}
    stems = {re.sub(r"_\d+$", "", element) for element in item.elements}
    element = unnumbered.get(item.text, min(stems) if len(stems) == 1 else "")
    sides = ["left", "right"] if item.side == "both" else [item.side]
    return [Lesion("", element, side) for side in sides]  # type: ignore[arg-type]


def _refuse_measurement(items: list[NamedBones], unknown: list[str]) -> None:
    """In `tibia L length 350 fracture` the length would be lost in the description."""
    has_number = any(re.fullmatch(r"\d+(\.\d+)?(mm)?", word) for word in unknown)
    words = [word for word in split_words(" ".join(unknown)) if len(word) > 2 and not word.isdigit()]
    for item in items if has_number else ():
        named = words or [word for landmark in item.landmarks for word in split_words(landmark)]
        if named and match_measurements(item.elements[0], tuple(named)):
            raise FieldsexError("A measurement and a lesion need a line each.", "Put a colon before a description.")


def add_lesions(burial: Burial, lesions: Sequence[Lesion]) -> Edit:
    """Add lesions of one kind and owner. The edit points at a bone whose values they may distort, if there is one."""
    after = label_implicit_owners(burial, replace(burial, lesions=(*burial.lesions, *lesions)))
    measured = next((fragment for fragment in after.fragments if list_distorted_values(after, fragment, lesions)), None)
    first = lesions[0]
    places = ", ".join(filter(None, map(_describe_place, lesions))) or "no one bone"
    summary = " ".join(filter(None, ("Lesion:", first.activity, f"{first.kind},", places)))
    summary += f", “{first.description}”" if first.description else ""
    return Edit(after, summary, advise_on_owner(burial, first.individual), measured)


def _describe_place(lesion: Lesion) -> str:
    if not lesion.element:
        return ""
    return f"{lesion.side} {ELEMENTS[lesion.element].name} {format_landmarks([lesion.landmark])}".strip()


def list_distorted_values(burial: Burial, fragment: Fragment, lesions: Sequence[Lesion]) -> list[Measurement]:
    """Return the fragment's scored measurements that take in the place of one of the lesions."""
    if fragment.stray or fragment.species:
        return []
    on_bone = [lesion for lesion in lesions if lesion.element == fragment.element]
    default = find_default_owner(burial) if on_bone else ""
    owner = fragment.individual or default
    landmarks = {
        lesion.landmark or WHOLE
        for lesion in on_bone
        if (lesion.side == fragment.side or not (lesion.side and fragment.side))
        and (not owner or (lesion.individual or default) in ("", owner))
    }

    def is_affected(measurement: Measurement) -> bool:
        kind = MEASUREMENT_TYPES[measurement.key]
        takes_in = WHOLE in landmarks or WHOLE in kind.landmarks or not landmarks.isdisjoint(kind.landmarks)
        return bool(landmarks) and takes_in and not kind.is_score and measurement.status in SCORED_STATUSES

    return list(filter(is_affected, fragment.measurements))


def mark_pathological(burial: Burial, fragment: Fragment, measurements: Sequence[Measurement]) -> Edit:
    """Keep these values of a fragment out of every estimate."""
    for measurement in measurements:
        burial = replace_measurement(burial, measurement, replace(measurement, status="pathological"))
    names = ", ".join(MEASUREMENT_TYPES[measurement.key].name for measurement in measurements)
    return Edit(burial, f"Pathological, on the {fragment.name}: {names}")
