"""Load the entry line's tables of everyday words, by which `wisdom teeth` are `third molars`."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

TABLES: dict[str, Any] = {}
for _file in ("vocabulary.toml", "synonyms.toml"):
    TABLES |= tomllib.loads(Path(__file__).with_name(_file).read_text("utf-8"))


def split_phrases(listed: str) -> frozenset[str]:
    """Turn "a|b" into {"a", "b"}."""
    return frozenset(listed.split("|"))


def index_phrases(table: Mapping[str, str]) -> dict[str, str]:
    """Turn {"left": "l|lt"} into {"l": "left", "lt": "left"}."""
    return {phrase: meaning for meaning, listed in table.items() for phrase in listed.split("|")}


def load_word_sets(table: str) -> dict[str, frozenset[str]]:
    """Return each list of a table as a set."""
    return {name: split_phrases(listed) for name, listed in TABLES[table].items()}


OBSERVATIONS = split_phrases(TABLES["notes"]["words"])
LINKS = split_phrases(TABLES["links"])
CLOSING_WORDS = split_phrases(TABLES["closing_words"])
SEPARATORS = frozenset({",", ";", "and", "but"})
DOUBTS = frozenset({"?", "??", "possible", "probable"})

# The standard name of each lesion by its everyday ones, and its kind by that name.
LESION_NAMES = {kind: kind for kind in TABLES["lesions"] if kind != "other"}
LESION_KINDS_BY_NAME = dict(LESION_NAMES)
for _kind, _names in TABLES["lesions"].items():
    for _phrase, _name in index_phrases(_names).items():
        LESION_NAMES[_phrase] = _name or _phrase
        LESION_KINDS_BY_NAME[_name or _phrase] = _kind


def list_table_words(table: Any = TABLES) -> set[str]:
    """Return the phrases in a table's keys and values, at any depth."""
    if isinstance(table, str):
        return set(table.split("|"))
    parts = [*table, *table.values()] if isinstance(table, dict) else table
    return set().union(*map(list_table_words, parts))
