"""What a scan's name says: `CCS_2004_Femur_R` is the right femur of burial `CCS_2004`."""

import re
from typing import cast

from fieldsex.anatomy import Side
from fieldsex.parsing.words import SIDE_SPELLINGS, parse_side

MESH_SUFFIXES = (".obj", ".ply", ".stl")

_BONE_SPELLINGS = {
    "femur": "femur|femora|fem",
    "humerus": "humerus|humeri|hum",
    "tibia": "tibia|tibiae|tib",
    "ulna": "ulna|ulnae|uln",
}
_BONE, _SIDE = "|".join(_BONE_SPELLINGS.values()), "|".join(SIDE_SPELLINGS.values())
_SEPARATOR = r"[\s_.,()-]"
_START, _END = r"(?<![^\W\d_])", r"(?![^\W\d_])"  # not next to a letter
# A short side word counts only beside the bone: in `L_12_femur` and `12L_femur` the L belongs to the burial.
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_START}(?P<bone>{_BONE}){_SEPARATOR}*(?P<side>{_SIDE})(?![^\W_])",
        rf"(?<![^\W_])(?P<side>{_SIDE}){_SEPARATOR}*(?P<bone>{_BONE}){_END}",
        rf"{_START}(?P<bone>{_BONE}){_END}(?P<side>)",
    )
]
_LOOSE_SIDE = re.compile(rf"{_START}(?:left|right){_END}|(?<={_SEPARATOR})(?:{_SIDE})(?={_SEPARATOR}*$)", re.IGNORECASE)


def parse_scan_name(name: str) -> tuple[str, str, Side]:
    """Return the burial's label, the element and the side, each blank where the name does not say."""
    if name.lower().endswith(MESH_SUFFIXES):
        name = name.rpartition(".")[0]
    bone = side = ""
    if match := next(filter(None, (pattern.search(name) for pattern in _PATTERNS)), None):
        bone, side, name = match["bone"], match["side"], _remove_match(name, match)
    if not side and (match := _LOOSE_SIDE.search(name)) and (bone or match[0].lower() in SIDE_SPELLINGS):
        side, name = match[0], _remove_match(name, match)
    element = next((key for key, words in _BONE_SPELLINGS.items() if bone.lower() in words.split("|")), "")
    return name.strip(), element, cast(Side, parse_side(side) or "")


def _remove_match(name: str, match: re.Match[str]) -> str:
    """Remove the match from the name, with the separators on one side of it."""
    before = re.sub(r"[\s_.,(-]+$", "", name[: match.start()])
    after = name[match.end() :].removeprefix(")")
    return before + after if before and after.strip(" _.,-") else before or after.lstrip(" _.,-")
