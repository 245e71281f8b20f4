"""Read how the body lay: `head to the west`, `W-E`, `arms by the sides`."""

import re
from functools import partial

from fieldsex.editing.grammar.burial_edits import (
    BURIAL_FIELDS,
    state_field,
)
from fieldsex.editing.grammar.note_edits import ask, make_note
from fieldsex.editing.grammar.statements import Context, Statement, Words
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import (
    LESION_KINDS_BY_NAME,
    SEPARATORS,
    TABLES,
    index_phrases,
    load_word_sets,
)

LIMBS = index_phrases(TABLES["limbs"])
_WORDS = load_word_sets("position_words")
_BEARING = BURIAL_FIELDS["head_toward"].scale
_OPPOSITES = re.compile(r"(?i)north south|south north|east west|west east")


def read_direction(words: Words, context: Context) -> Statement | None:
    """An axis such as `W-E` does not say where the head is, unless the head is given too."""
    if words.all[0] == "facing" and not words.has(SEPARATORS):  # there is no field for that
        return make_note(words.sentence)
    pieces: dict[str, list[Token]] = {"": [], "head": [], "feet": []}
    current, rest = "", set(words.rest) - _WORDS["direction"]
    for token in words.tokens:
        if token.word in pieces:
            current = token.word
        elif token.word in rest:
            pieces[current].append(token)
    axis, head, feet = map(words.quote, pieces.values())
    ends = _split_axis(axis)
    if head or feet:
        is_measurement = head[-1:].isdigit() and not words.has({"to", "toward", "towards"})  # `head 44`
        is_clear = _BEARING.read(head) and (ends or not axis) and (not feet or _BEARING.read(feet))
        return state_field("head_toward", head) if is_clear and not is_measurement else None
    if ends:
        choices = [(f"at {_BEARING.read(end)}", state_field("head_toward", end).apply) for end in ends]
        return Statement(partial(ask, "Where is the head?", choices), is_open=True)
    return state_field("head_toward", axis) if words.has({"orientation"}) and _BEARING.read(axis) else None


def _split_axis(text: str) -> list[str]:
    """Return the two ends of an axis, or nothing if the text is none. `north-east` is one direction."""
    ends = re.split(r"(?i) to |(?<!north)(?<!south) ?[-/–] ?|(?<=th)[-/](?=[ns])", text)
    ends = text.split() if _OPPOSITES.fullmatch(text) else ends
    return ends if len(ends) == 2 and all(end[:1].isalpha() and _BEARING.read(end) for end in ends) else []


def read_limbs(words: Words, context: Context) -> Statement | None:
    """`legs crossed` is a position, and `legs absent below the knee` is not."""
    every = "|".join(words.all).replace("upper|limb", "arm").replace("lower|limb", "leg").split("|")
    if words.has(SEPARATORS - {"and"}) or words.has(LESION_KINDS_BY_NAME):
        return None
    start = 1 if every[0] in ("left", "right", "both") else 0
    name = LIMBS.get(every[start]) if every[start:] else None
    described = [word for word in every[start + 1 :] if word not in (":", "left", "right", "both")]
    if not (name and described) or described[0] not in _WORDS["limb_positions"] | _WORDS["before_limb_positions"]:
        return None
    other_limbs = [
        before not in _WORDS["limb_positions"] and before not in ("left", "right", "of")
        for before, word in zip(every[start + 1 :], every[start + 2 :], strict=False)
        if LIMBS.get(word, name) != name or word in ("head", "supine", "prone")
    ]
    if words.has(_WORDS["not_positions"]) or any(other_limbs) or re.search(r"\d(?!\d*°)", words.typed):
        return None
    if words.all[0] in ("arms", "legs"):  # the field's name says that already
        return state_field(name, words.quote(words.tokens[2:] if every[1] == ":" else words.tokens[1:]))
    return state_field(name, words.typed)
