"""What one header means."""

import re
from dataclasses import fields
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.parsing.words import find_measurement, normalise_name, parse_side
from fieldsex.records.burial import Condition, Weights

RESULT_PREFIX = "fieldsex_"  # begins the name of a column that is never read
MEASUREMENT, IGNORED = "measurement", "ignored"
WEIGHTS = tuple(field.name for field in fields(Weights) if field.name not in ("spit", "id"))
CONTEXT = ("area", "deposit", "disturbance", "date", "recorder", "grave_goods", "fold")  # a burial's plain fields
BURIAL_NAMES = ("burial", "grave", "context", "id", "skeleton", "sample")  # the first that a sheet has is the label

_PLAIN = (*BURIAL_NAMES, *CONTEXT, *WEIGHTS, "site", "region", "individual", "fragment", "element", "side", "landmarks")
_PLAIN += ("rite", "condition", "age", "sex", "spit", "weight", "stray", "refit", "notes", "inst", "species")
_OTHER_NAMES = {
    "site": "cemetery|fundort|sito",
    "grave": "tomb|tomba|tombe|tumba|grab",
    "skeleton": "sk|skel",
    "sample": "specimen|urn",
    "individual": "ind|indiv|person",
    "fragment": "frag",
    "element": "bone",
    "side": "lr|laterality|seite|lato",
    "landmarks": "landmark|landmarkspresent",
    "rite": "burialrite|funeraryrite|ritus|rito",
    "age": "ageclass|agegroup|agecategory|ageatdeath|agerange|ageestimate|estimatedage|alter|età",
    "sex": "knownsex",
    "species": "taxon|taxa|tierart|specie|espèce|especie",
    "notes": "note|comment|comments|remarks",
    "area": "trench",
    "deposit": "deposittype",
    "over_10": "over10mm|10mm",
    "from_5_to_10": "510|510mm|105mm|5to10|5to10mm|from5to10mm",
    "from_2_to_5": "25mm|52mm|2to5|2to5mm|from2to5mm",
    "longest_fragment": "longestfragmentmm",
    # CRISP's results, and Goldman's flags for which bones are present
    IGNORED: "probabilityfemale|probabilitymale|warnings|lhum|rhum|lrad|rrad|lfem|rfem|ltib|rtib|oscx",
}
_ROLES = {normalise_name(role): role for role in _PLAIN}
_ROLES |= {name: role for role, names in _OTHER_NAMES.items() for name in names.split("|")}
_LABELS = (*BURIAL_NAMES, "site", "individual", "fragment", "spit")
_UNIT = re.compile(r"(?:(?<=[\s_,(\[/])in )?(?<![^\W_])(mm|cm)\^?[24²⁴]?[\s)\]]*$")


class Header(NamedTuple):
    role: str
    key: str = ""  # a measurement's key or, with `bare`, its name without the bone
    side: str = ""
    unit: str = ""  # "mm" or "cm", where the header says
    bare: bool = False  # such as "Area 20%": each row says which bone
    implies: Condition = ""  # by the tool whose header this is


@lru_cache(maxsize=1 << 14)
def read_header(text: str) -> Header | None:
    text = text.strip().casefold()
    if len(text) > 100 or not re.search(r"[^\W\d_]|>", text):
        return None
    if text.startswith(RESULT_PREFIX):
        return Header(IGNORED)
    if role := _role(text):
        return Header(role)
    if unit := _UNIT.search(text):
        text = text[: unit.start()]
    for name, side in _sided(text):
        if found := _measurement(name, ":" in text):
            return found._replace(side=side, unit=unit[1] if unit else "")
    return None


def _role(text: str) -> str:
    name = normalise_name(text.replace(">", "over").replace("<", "under"))
    if name in _ROLES:
        return _ROLES[name]
    for pattern, roles in (
        (r"(.+?)(?:no|nr|n|num|number|id|label|code|name)", _LABELS),
        (r"(?:weight)?(.*?)(?:weight)?(?:g|grams)?", (*WEIGHTS, "weight")),
        (r"(.+?)(?:in)?(?:years|yrs|y)", ("age",)),
    ):
        if (found := re.fullmatch(pattern, name)) and (role := _ROLES.get(found[1] or "weight")) in roles:
            return role if found[1] or "weight" in name else ""
    return ""


def _sided(text: str) -> list[tuple[str, str]]:
    """Ways to read a header as a name and a side. The whole comes first, so that RML is the radius."""
    words = re.findall(r"[^\W_]+", text)
    ways = [(" ".join(words), "")]
    for at, word in enumerate(words):
        if side := parse_side(word):
            ways.append((" ".join(words[:at] + words[at + 1 :]), side))
    if len(words) == 1 and words[0][0] in "lr" and words[0][1:] in _implied():  # Goldman's LFHD
        ways.append((words[0][1:], parse_side(words[0][0]) or ""))
    return ways


def _measurement(name: str, has_colon: bool) -> Header | None:
    if key := find_measurement(name):
        implies = "unburnt" if MEASUREMENT_TYPES[key].section else _implied().get(normalise_name(name), "")
        # Without its colon, one of CRISP's headers may be just the measurement's name.
        return Header(MEASUREMENT, key, implies="" if implies == "calcined" and not has_colon else implies)
    name = normalise_name(name).replace("diaphyseal", "")
    if name in _bare_names():
        return Header(MEASUREMENT, name, bare=True, implies="unburnt" if _bare_names()[name] else "")
    return None


@cache
def _implied() -> dict[str, Condition]:
    """CRISP's headers all have a colon. The other aliases are codes of tools for unburnt bone."""
    aliases = (alias for measure in MEASUREMENT_TYPES.values() for alias in measure.aliases)
    return {normalise_name(alias): "calcined" if ":" in alias else "unburnt" for alias in aliases}


@cache
def _bare_names() -> dict[str, bool]:
    """Each with whether it is a section's. A lone "length" or "width" is left out: it may be the fragment's."""
    return {
        normalise_name(name): measure.section
        for measure in MEASUREMENT_TYPES.values()
        for name in (measure.name, measure.key.removeprefix(measure.element))
        if measure.section or " " in measure.name
    }


@cache
def bare_key(element: str, name: str) -> str | None:
    """The measurement that a bare header means for this bone."""
    return find_measurement(f"{element} {name}") or find_measurement(f"{ELEMENTS[element].name} {name}")


def nearest_header(text: str) -> str:
    """The known header that is most like this one, if any is."""
    known = {normalise_name(role): role for role in _PLAIN}
    for key, measure in MEASUREMENT_TYPES.items():
        known |= {normalise_name(name): key for name in (key, measure.title, *measure.aliases) if len(name) > 6}
    return next((known[name] for name in get_close_matches(normalise_name(text[:100]), known, 1, 0.8)), "")
