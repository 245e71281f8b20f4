"""What the text of one column header means."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import BONES, Bone
from fieldsex.anatomy.teeth import find_tooth
from fieldsex.importers.tables.roles import (
    BURIAL_NAMES,
    FIELD_OF_ROLE,
    IGNORED,
    INDIVIDUAL_FIELDS,
    KEPT_AS_NOTE,
    LABEL_PREFIX,
    MEASUREMENT,
    ONE_BONE,
    ONE_TOOTH,
    RECORD_FIELDS,
    WEIGHT_FIELDS,
    WEIGHT_ROLES,
)
from fieldsex.parsing.bones import parse_bone
from fieldsex.parsing.header_wording import find_by_wording
from fieldsex.parsing.profiles import Profile, load_known_profiles
from fieldsex.parsing.words import find_measurement, normalise_name, parse_side
from fieldsex.records.dentition import Tooth

RESULT_PREFIX = "fieldsex_"  # begins the name of a column of results, which is never read
WEIGHTS = tuple(WEIGHT_FIELDS)

_OTHER_BURIAL_NAMES = {
    "grave": ("tomb", "tomba", "tombe", "tumba", "grab"),
    "skeleton": ("sk", "skel"),
    "sample": ("specimen", "urn"),
}
# What may stand around a role's name, as in "Grave no", "Weight skull (g)" and "Age in years".
_DECORATED_ROLES = (
    (r"(.+?)(?:no|nr|n|num|number|id|label|code|name)", (*BURIAL_NAMES, "site", "individual", "fragment", "spit")),
    (r"(?:weight)?(.*?)(?:weight)?(?:in)?(?:g|gr|grams?)?", WEIGHT_ROLES),
    (r"(.+?)(?:in)?(?:years|yrs|y)", ("age",)),
)
_UNIT = re.compile(r"(?:(?<=[\s_,(\[/])in )?(?<![^\W_])(mm|cm)(?:\^?[24²⁴])?(?![^\W_])")
_WORD_IN_CAPITALS = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")  # where a word begins in MaxFemurLength
_OF_EACH_BONE = "bone_"  # begins a meaning such as bone_length: of whichever bone the row names


class Header(NamedTuple):
    """The meaning of a header. Only a measurement's has more than a role."""

    role: str
    key: str = ""  # of a measurement (with `lacks_bone`, its name without the bone) or a bone; or a tooth and field
    side: str = ""
    unit: str = ""  # "mm" or "cm", where the header says
    lacks_bone: bool = False  # such as "Area 20%": each row says which bone
    implies: str = ""  # the condition of the bone that this header is used for
    profile: Profile | None = None  # the known layout that it comes from
    may_be_landmark: bool = False  # such as "femoral head": a diameter, unless the column only marks what is present


@lru_cache(maxsize=1 << 14)
def read_header(text: str) -> Header | None:
    """Return what a header means in any table, or None if it is not understood."""
    folded = text.strip().casefold()
    if len(folded) > 100 or not re.search(r"[^\W\d_]|>", folded):
        return None
    if folded.startswith(RESULT_PREFIX):
        return Header(IGNORED)
    if role := _find_role(folded):
        return Header(role)
    header = _read_measurement_header(folded) or _read_inventory_header(folded)
    if not header and (spaced := _WORD_IN_CAPITALS.sub(" ", text)) != text:
        return _read_measurement_header(spaced.casefold())
    return header


def read_profile_meaning(meaning: str) -> Header | None:
    """Return the header that a meaning stands for, in a profile or after --map."""
    if meaning in (IGNORED, KEPT_AS_NOTE, LABEL_PREFIX):
        return Header(meaning)
    header = read_header(meaning)
    if not header and meaning.startswith(_OF_EACH_BONE):
        name, unit = split_unit(meaning.removeprefix(_OF_EACH_BONE))
        if any(find_key_for_bone(element, name) for element in ELEMENTS):
            return Header(MEASUREMENT, name.strip(), unit=unit, lacks_bone=True)
    return header and header._replace(may_be_landmark=False)


def format_meaning(header: Header) -> str:
    """Undo `read_profile_meaning`."""
    if header.role == ONE_TOOTH:
        return f"tooth {header.key}"
    if header.role != MEASUREMENT:
        return f"{header.role} {header.key}".strip()
    meaning = "_".join(filter(None, (header.key, header.side))) + (" cm" if header.unit == "cm" else "")
    return _OF_EACH_BONE + meaning if header.lacks_bone else meaning


def split_unit(text: str) -> tuple[str, str]:
    """Return a header without its unit, and that unit: "mm", "cm" or a blank."""
    unit = _UNIT.search(text.casefold()) if len(text) == len(text.casefold()) else _UNIT.search(text)
    return (f"{text[: unit.start()]} {text[unit.end() :]}", unit[1]) if unit else (text, "")


def _read_inventory_header(text: str) -> Header | None:
    """Read "inventory left femur"."""
    bone = find_bone(text.removeprefix(ONE_BONE).replace("_", " ")) if text.startswith(ONE_BONE) else None
    return Header(ONE_BONE, bone.key) if bone and bone.key in BONES else None


def find_bone(text: str) -> Bone | None:
    """Return the bone that a header names with nothing else, as in "Femur.right"."""
    named = parse_bone(_WORD_IN_CAPITALS.sub(" ", text).replace(".", " ").replace("-", " "))
    return Bone(named.element, named.side) if named and not named.landmarks else None  # type: ignore[arg-type]


def _find_tooth_header(name: str) -> Header | None:
    """Read "tooth 36", "LLM1" or "tooth 36 formation". With no field, the column gives the tooth's state."""
    words = name.split()
    fields = {field.name for field in RECORD_FIELDS[Tooth].values() if not field.is_required}
    field = words.pop() if words and words[-1] in fields else ""
    if (field or not name.isdigit()) and (number := find_tooth(" ".join(words).removeprefix("tooth"))):
        return Header(ONE_TOOTH, f"{number} {field or 'state'}")
    return None


def normalise_header(text: str) -> str:
    """Return a header without its case, spaces and punctuation, so that it can be compared."""
    return normalise_name(text.replace(">", "over").replace("<", "under")) or text.strip()


@cache
def _index_roles() -> dict[str, str]:
    """Map every spelling of a role to the role. A role's own name wins over another field's label."""
    columns = (column for profile in load_known_profiles() for column in profile.columns.items())
    spellings = {header: IGNORED for header, meaning in columns if meaning == IGNORED}
    spellings |= {
        field.label: role for role, field in FIELD_OF_ROLE.items() if field.name == role or role in INDIVIDUAL_FIELDS
    }
    spellings |= {header: role for role, field in FIELD_OF_ROLE.items() for header in field.headers}
    spellings |= {name: role for role, names in _OTHER_BURIAL_NAMES.items() for name in names}
    index = {normalise_header(spelling): role for spelling, role in spellings.items()}
    return index | {normalise_name(role): role for role in (*BURIAL_NAMES, *FIELD_OF_ROLE)}


def _find_role(text: str) -> str:
    """Return the role of a header that is not a measurement's, or a blank."""
    name, index = normalise_header(text), _index_roles()
    if name in index:
        return index[name]
    for pattern, roles in _DECORATED_ROLES:
        if (match := re.fullmatch(pattern, name)) and (role := index.get(match[1] or "weight", "")) in roles:
            return role if match[1] or "weight" in name else ""
    return ""


def _read_measurement_header(text: str) -> Header | None:
    """Read a measurement's name with any side and unit: "Femur head diameter (R) [mm]"."""
    text, unit = split_unit(re.sub(r"\(1 ?[-–] ?5\)", "", text))
    for name, side in split_side(text):
        if header := _find_in_profiles(name, ":" in text) or _find_by_name(name):
            return header._replace(side=side or header.side, unit=unit or header.unit)
    return None


def split_side(text: str) -> list[tuple[str, str]]:
    """List the ways to read a header as a name and a side. The whole comes first, so that RML is the radius."""
    words = re.findall(r"[^\W_]+", text)
    readings = [(" ".join(words), "")]
    for index, word in enumerate(words):
        if side := parse_side(word):
            readings.append((" ".join(words[:index] + words[index + 1 :]), side))
    if len(words) == 1 and words[0][0] in "lr" and words[0][1:] in _index_profile_measurements():  # such as LFHD
        readings.append((words[0][1:], parse_side(words[0][0]) or ""))
    return readings


@cache
def _index_profile_measurements() -> dict[str, tuple[str, Header]]:
    """Map the known layouts' measurement headers to their exact spelling and their meaning."""
    index = {}
    for profile in load_known_profiles():
        for spelling, meaning in profile.columns.items():
            key, _, side = meaning.rpartition("_") if meaning.endswith(("_left", "_right")) else (meaning, "", "")
            if header := _find_by_name(key):
                unit = profile.units.get(spelling, "")
                header = header._replace(side=side, unit=unit, implies=profile.condition, profile=profile)
                index[normalise_name(spelling)] = spelling, header
    return index


def _find_in_profiles(name: str, has_colon: bool) -> Header | None:
    spelling, header = _index_profile_measurements().get(normalise_name(name), ("", None))
    if header and ":" in spelling and not has_colon:
        # "Talus: trochlea length" is a layout's header, but without its colon it is only the measurement's name.
        return header._replace(implies="", profile=None)
    return header


def _find_by_name(name: str) -> Header | None:
    """Read a measurement's key or name, with or without its bone. Cross-sections are only of unburnt bone."""
    if key := find_measurement(name) or find_by_wording(name):
        return Header(MEASUREMENT, key, implies="unburnt" if MEASUREMENT_TYPES[key].section else "")
    is_section = _index_boneless_names().get(normalise_name(name))
    if is_section is not None:
        return Header(MEASUREMENT, normalise_name(name), lacks_bone=True, implies="unburnt" if is_section else "")
    if key := find_by_wording(f"{name} diameter"):
        return Header(MEASUREMENT, key, may_be_landmark=True)
    return _find_tooth_header(name)


@cache
def _index_boneless_names() -> dict[str, bool]:
    """Map each name without its bone to whether it is a cross-section's.

    A lone "length" or "width" is left out, since it may be the fragment's.
    """
    return {
        normalise_name(name): kind.section
        for kind in MEASUREMENT_TYPES.values()
        for name in (kind.name, kind.key.removeprefix(kind.element))
        if kind.section or " " in kind.name
    }


@cache
def find_key_for_bone(element: str, name: str) -> str | None:
    """Return the measurement that a header with no bone means for this bone."""
    title = f"{ELEMENTS[element].name} {name}"
    return find_measurement(f"{element} {name}") or find_measurement(title) or find_by_wording(title)
