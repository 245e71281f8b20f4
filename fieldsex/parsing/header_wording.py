"""The words of a column header, and the measurement that they name in plain English."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, MeasurementType

# A header with one of these words need not name its bone.
_WORDS_OF_ONE_BONE = frozenset(
    {"acetabulum", "iliac", "pubis", "ischium", "auricular", "dens", "olecranon", "subtrochanteric", "mastoid"}
    | {"nasal", "orbit", "face", "palate", "basion", "nasion", "magnum", "chord", "cheek", "malar"}
    | {"bizygomatic", "biauricular", "biorbital", "interorbital", "biasterionic", "bimaxillary", "bijugal"}
)
# Their names hide a definition that other sheets do not share, so only a key or a layout's header is read unasked.
_EASILY_MISTAKEN = ("lunate_width", "lunate_length", "navicular_proximodistal")
# Some measure it with the spines, and some from the lateral condyle, which changes the stature.
_TWO_TIBIAL_LENGTHS = frozenset({"tibia", "max", "length"})


class Wording(NamedTuple):
    """One way to name a measurement: the words that a header must have, and all that it may have."""

    key: str
    required: frozenset[str]
    allowed: frozenset[str]


@cache
def load_header_words() -> dict[str, Any]:
    """Return the tables of header_words.toml."""
    import tomllib

    return tomllib.loads(Path(__file__).with_name("header_words.toml").read_text("utf-8"))


def index_spellings(table: dict[str, str]) -> dict[str, str]:
    """Turn {"max": "maximum|greatest"} into {"maximum": "max", "greatest": "max"}."""
    return {spelling: word for word, spellings in table.items() for spelling in spellings.split("|")}


@cache
def _index_english() -> dict[str, str]:
    return index_spellings(load_header_words()["english"])


def split_header(text: str) -> list[str]:
    """Split a header into lower-case words and numbers, without accents: "GrößteLänge_1" is grosste, lange, 1."""
    text = re.sub(r"(?<=[a-zäöüßé]{2})(?=[A-Z])", " ", text).casefold().replace("ø", " dm ")
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W\d_]+|\d+", text)


def translate_words(words: list[str], spellings: dict[str, str]) -> list[str]:
    """Replace each word, or pair of words, with its usual spelling. A filler's spelling is blank."""
    translated, index = [], 0
    while index < len(words):
        pair = " ".join(words[index : index + 2])
        phrase = pair if pair in spellings else words[index]
        translated += spellings.get(phrase, phrase).split()
        index += len(phrase.split())
    return translated


def spell_out(text: str) -> str:
    """Write English abbreviations in full: "Hum dist" is "humerus distal"."""
    return " ".join(translate_words(split_header(text), _index_english()))


def find_english_role(text: str) -> str:
    """Return the field that a less usual English header names, such as "Crem no", or a blank."""
    roles, name = index_spellings(load_header_words()["english_roles"]), " ".join(split_header(text))
    return roles.get(name) or roles.get(re.sub(" (no|number|id)$", "", name), "")


def list_english_words(text: str) -> frozenset[str]:
    """Return a header's words in their usual spellings: "Greatest femoral width" is max, femur, breadth."""
    return frozenset(translate_words(split_header(text), _index_english()))


@cache
def list_bone_words(element: str) -> frozenset[str]:
    return list_english_words(ELEMENTS[element].name)


def _list_wordings_of(kind: MeasurementType) -> Iterator[Wording]:
    bone, name = list_bone_words(kind.element), list_english_words(kind.name)
    needs_no_bone = name & _WORDS_OF_ONE_BONE or (kind.is_score and kind.evidence in ("pelvis", "skull"))
    allowed = bone | name | ({"pelvis"} if kind.element == "os_coxae" else set())
    if "min" not in name and ("greatest" in kind.definition.casefold() or name <= {"length", "breadth", "height"}):
        allowed |= {"max"}
    yield Wording(kind.key, name if needs_no_bone else bone | name, allowed)
    for text in load_header_words()["wordings"].get(kind.key, ()):
        yield Wording(kind.key, list_english_words(re.sub(r"\(.*?\)", "", text)), list_english_words(text))


@cache
def list_wordings() -> tuple[Wording, ...]:
    """Return every wording of every measurement and score but the cross-sections."""
    kinds = (kind for kind in MEASUREMENT_TYPES.values() if not kind.section)
    return tuple(wording for kind in kinds for wording in _list_wordings_of(kind))


@cache
def _list_vocabulary() -> frozenset[str]:
    return frozenset().union(*(wording.allowed for wording in list_wordings()))


def find_by_wording(text: str) -> str | None:
    """Return the one measurement that this names in plain English, with its words in any order, or None."""
    words = list_english_words(text)
    if not words or not words <= _list_vocabulary():
        return None
    if words == _TWO_TIBIAL_LENGTHS:
        return None
    matches = [wording for wording in list_wordings() if wording.required <= words <= wording.allowed]
    most = max((len(wording.required) for wording in matches), default=0)
    keys = {wording.key for wording in matches if len(wording.required) == most}
    return keys.pop() if len(keys) == 1 and keys.isdisjoint(_EASILY_MISTAKEN) else None
