"""Read a score that is given in words: `distal femur unfused`, `no ventral arc`, `sciatic notch wide`."""

import re
from functools import partial

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.editing.grammar.fragment_details import take_details
from fieldsex.editing.grammar.fragment_edits import BoneEntry
from fieldsex.editing.grammar.interpretation import (
    index_levels,
    is_own_name,
    list_measurements,
)
from fieldsex.editing.grammar.meanings import (
    VAGUE_PARTS,
    standardise_name,
    state_meanings,
)
from fieldsex.editing.grammar.note_edits import ask
from fieldsex.editing.grammar.statements import Context, Statement, Subject, Words, apply_in_turn
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import LINKS, SEPARATORS, TABLES, index_phrases
from fieldsex.parsing.bones import find_singular
from fieldsex.parsing.words import find_element, find_measurement

_SCORE_WORDS = {name: index_phrases(ends) for name, ends in TABLES["score_words"].items()}
_LEVELS_AT = {"low": ("1", "2"), "middle": ("3",), "high": ("5", "4")}
_DEGREE_WORDS = {"very", "fairly", "slightly", "extremely", "score", "grade"}


def read_score_in_words(entry: BoneEntry, rest: list[str], known: str) -> Statement | None:
    """Read `distal femur unfused`, `no ventral arc`, `sciatic notch wide` or `auricular surface phase 3-4`."""
    rest = ["absent" if word == "no" else word for word in rest if word not in _DEGREE_WORDS]
    for word in rest:
        name = standardise_name([other for other in rest if other != word])
        if word in index_levels() and word.isalpha() and (len(word) > 3 or word == rest[-1]) and (name or known):
            keys = [key for key in list_measurements(name, word, known) if key in index_levels()[word]]
            if word in ("present", "absent") or len(word) <= 3 or word in ("male", "female", "intermediate"):
                exact = find_measurement(" ".join(name))
                keys = [key for key in keys if is_own_name(key, name[-1:]) and exact in (None, key)]
            if keys:
                is_plural = any(map(find_singular, rest)) and "side" not in entry.details
                entry = entry.add(side="both") if is_plural else entry
                return state_meanings(
                    [entry._replace(element=MEASUREMENT_TYPES[key].element, key=key, value=word) for key in keys], name
                )
    described = [word for word in rest if any(word in table for table in _SCORE_WORDS.values())]
    figures = [word.strip("()") for word in rest if re.fullmatch(r"\(?\d(-\d)?\)?", word)]
    if not (described or "-" in "".join(figures)) or len(figures) > 1:
        return None
    name = tuple(word for word in rest if word not in described and word.strip("()") not in figures)
    keys = [
        key for key in list_measurements(name, "1", known) if MEASUREMENT_TYPES[key].is_score and is_own_name(key, name)
    ]
    if len(keys) != 1 or not MEASUREMENT_TYPES[keys[0]].usual:
        return None
    kind = MEASUREMENT_TYPES[keys[0]]
    ends = {
        (_SCORE_WORDS["any"] | _SCORE_WORDS.get(kind.key, _SCORE_WORDS.get(kind.evidence, {}))).get(word)
        for word in described
    }
    if described and (len(ends) > 1 or None in ends or kind.evidence not in ("pelvis", "skull")):
        return None
    levels = figures[0].split("-") if figures else _LEVELS_AT[str(ends.pop())]
    entries = [entry._replace(element=kind.element, key=kind.key, value=level) for level in levels]
    if len(entries) == 1:
        return state_meanings(entries, name)
    descriptions = {level.spellings[0]: level.description for level in kind.levels}
    choices = [(f"{one.value} {descriptions.get(one.value, '')[:24].lower()}".strip(), one.action) for one in entries]
    return Statement(
        partial(ask, f"Which score has the {kind.name}?", choices),
        Subject(kind.element, entry.details.get("side", ""), name),
        is_open=True,
    )


def read_list_of_scores(words: Words, context: Context) -> Statement | None:
    """Read `distal radius and ulna unfused`, in which one level holds for a list."""
    if words.all[-1] not in index_levels() or not words.all[-1].isalpha() or not words.has(SEPARATORS):
        return None
    parts: list[list[Token]] = [[]]
    for token in words.tokens[:-1]:
        if token.word in SEPARATORS:
            parts.append([])
        elif token.word not in LINKS and not (token.word == "both" and token is words.tokens[-2]):
            parts[-1].append(token)
    if not all(parts):
        return None
    shared = [token for token in parts[0][:-1] if token.word in ("left", "right", "both", "proximal", "distal")]
    statements = []
    for part in parts:
        own = {token.word for token in part}
        lead = [
            one
            for one in shared
            if not own & ({"proximal", "distal"} if one.word[0] in "pd" else {"left", "right", "both"})
        ]
        bone = (
            [one for one in parts[-1] + parts[0] if find_element(one.word)][:1]
            if own <= VAGUE_PARTS | {"left", "right"}
            else []
        )
        named = Words(words.line, [*lead, *part, *bone])
        details = take_details(named, context)
        entry = BoneEntry("", details or {}, words.typed)
        if details is None or not (statement := read_score_in_words(entry, [*named.rest, words.all[-1]], "")):
            return None
        statements.append(statement.apply)
    return Statement(partial(apply_in_turn, statements))
