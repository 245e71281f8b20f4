"""What the text of one column header means."""

import re
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.importers.tables.roles import (
    BURIAL_NAMES,
    FIELD_OF_ROLE,
    IGNORED,
    LABEL_PREFIX,
    MEASUREMENT,
    WEIGHT_FIELDS,
    WEIGHT_ROLES,
)
from fieldsex.parsing.bones import parse_measurement_name
from fieldsex.parsing.profiles import Profile, list_aliases, load_known_profiles
from fieldsex.parsing.words import find_measurement, normalise_name, parse_side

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
    (r"(?:weight)?(.*?)(?:weight)?(?:g|grams)?", WEIGHT_ROLES),
    (r"(.+?)(?:in)?(?:years|yrs|y)", ("age",)),
)
_UNIT = re.compile(r"(?:(?<=[\s_,(\[/])in )?(?<![^\W_])(mm|cm)\^?[24²⁴]?[\s)\]]*$")


class Header(NamedTuple):
    """The meaning of a header. Only a measurement's has more than a role."""

    role: str
    key: str = ""  # a measurement's key or, with `lacks_bone`, its name without the bone
    side: str = ""
    unit: str = ""  # "mm" or "cm", where the header says
    lacks_bone: bool = False  # such as "Area 20%": each row says which bone
    implies: str = ""  # the condition of the bone that this header is used for
    profile: Profile | None = None  # the known layout that it comes from
    may_be_landmark: bool = False  # such as "femoral head": a diameter, unless the column only marks what is present


@lru_cache(maxsize=1 << 14)
def read_header(text: str) -> Header | None:
    """Return what a header means in any table, or None if it is not understood."""
    text = text.strip().casefold()
    if len(text) > 100 or not re.search(r"[^\W\d_]|>", text):
        return None
    if text.startswith(RESULT_PREFIX):
        return Header(IGNORED)
    if role := _find_role(text):
        return Header(role)
    return _read_measurement_header(text)


def read_profile_meaning(meaning: str) -> Header | None:
    """Return the header that the right-hand side of a line in a profile's `columns` stands for."""
    return Header(meaning) if meaning in (IGNORED, LABEL_PREFIX) else read_header(meaning)


def _normalise_header(text: str) -> str:
    return normalise_name(text.replace(">", "over").replace("<", "under"))


@cache
def _index_roles() -> dict[str, str]:
    """Map every spelling of a role to the role. A role's own name wins over another field's label."""
    columns = (column for profile in load_known_profiles() for column in profile.columns.items())
    spellings = {header: IGNORED for header, meaning in columns if meaning == IGNORED}
    spellings |= {field.label: role for role, field in FIELD_OF_ROLE.items() if field.name == role or "_" in role}
    spellings |= {header: role for role, field in FIELD_OF_ROLE.items() for header in field.headers}
    spellings |= {name: role for role, names in _OTHER_BURIAL_NAMES.items() for name in names}
    index = {_normalise_header(spelling): role for spelling, role in spellings.items()}
    return index | {normalise_name(role): role for role in (*BURIAL_NAMES, *FIELD_OF_ROLE)}


def _find_role(text: str) -> str:
    """Return the role of a header that is not a measurement's, or a blank."""
    name, index = _normalise_header(text), _index_roles()
    if name in index:
        return index[name]
    for pattern, roles in _DECORATED_ROLES:
        if (match := re.fullmatch(pattern, name)) and (role := index.get(match[1] or "weight", "")) in roles:
            return role if match[1] or "weight" in name else ""
    return ""


def _read_measurement_header(text: str) -> Header | None:
    """Read a measurement's name with any side and unit: "Femur head diameter (R) [mm]"."""
    if unit := _UNIT.search(text):
        text = text[: unit.start()]
    for name, side in _split_side(text):
        if header := _find_in_profiles(name, ":" in text) or _find_by_name(name):
            return header._replace(side=side or header.side, unit=unit[1] if unit else header.unit)
    return None


def _split_side(text: str) -> list[tuple[str, str]]:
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
    if key := find_measurement(name) or parse_measurement_name(name):
        return Header(MEASUREMENT, key, implies="unburnt" if MEASUREMENT_TYPES[key].section else "")
    is_section = _index_boneless_names().get(normalise_name(name))
    if is_section is not None:
        return Header(MEASUREMENT, normalise_name(name), lacks_bone=True, implies="unburnt" if is_section else "")
    if key := parse_measurement_name(f"{name} diameter"):
        return Header(MEASUREMENT, key, may_be_landmark=True)
    return None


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
    return find_measurement(f"{element} {name}") or find_measurement(f"{ELEMENTS[element].name} {name}")


def suggest_header(text: str) -> str:
    """Return the known header that is most like this one, or a blank if none is near."""
    known = {normalise_name(role): role for role in (*BURIAL_NAMES, *FIELD_OF_ROLE)}
    for key, kind in MEASUREMENT_TYPES.items():
        names = (key, kind.title, *kind.aliases, *list_aliases(key))
        known |= {normalise_name(name): key for name in names if len(name) > 6}
    return next((known[name] for name in get_close_matches(normalise_name(text[:100]), known, 1, 0.8)), "")
