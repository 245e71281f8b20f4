"""Read what the fire did to the bone: `white 80 grey 20`, `wahl 4`, `curved cracks`, `no warping`."""

import re
from functools import partial
from itertools import pairwise, permutations

from fieldsex.editing.grammar.burial_edits import (
    COLOURS,
    set_colours,
    state_field,
)
from fieldsex.editing.grammar.note_edits import ask_or_note, make_note, with_note
from fieldsex.editing.grammar.statements import Context, Statement, Words, apply_in_turn
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import (
    load_word_sets,
)

_WORDS = load_word_sets("burning_words")
_MAIN_SHARES = (90, 75, 60)  # per cent, offered for "mostly"
# Pairs of colours that show about the same burning.
_ALIKE_COLOURS = {*permutations(("blue", "grey", "white"), 2), *permutations(("brown", "black"))}
_ROMAN_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}


def read_colours(words: Words, context: Context) -> Statement | None:
    """Colours are charted only with their shares. In a grave, a colour by itself may be the soil's."""
    words = Words(words.line, words.tokens, words.sentence)  # a copy, since other readers may follow
    shades = _take_shades(words)
    rest = [word for word in words.rest if word not in _WORDS["beside_colours"]]
    colours = [word for word in rest if word in COLOURS]
    shares = [word for word in rest if re.fullmatch(r"\d+([.,]\d+)?%?", word)]
    others = set(rest) - {*colours, *shares}
    if not colours or not (shares or context.rite == "cremation" or words.has({"colours"})) or context.spit:
        return None
    if len(colours) == 1 and not (shares or others or context.follows_separator):
        shares = ["100"]
    if len(shares) == len(colours) and others <= {"calcined", "charred", "mostly"}:
        pairs = "; ".join(f"{colour}: {share}" for colour, share in zip(colours, shares, strict=True))
        record = partial(set_colours, pairs)
        return Statement(with_note(record, words.sentence) if shades else record, is_open=True)
    if shares or not others <= _WORDS["vague_shares"]:
        return None
    if rest[0] in ("some", "little"):
        return make_note(words.sentence, "to chart the colours, give their shares: white 80 grey 20")._replace(
            is_open=True
        )
    choices = [(f"{share}%", partial(set_colours, f"{colours[0]}: {share}")) for share in _MAIN_SHARES]
    noted = [(label, with_note(action, words.sentence) if colours[1:] else action) for label, action in choices]
    return Statement(
        partial(ask_or_note, f"About how much of it is {colours[0]}?", noted, words.sentence), is_open=True
    )


def _take_shades(words: Words) -> list[Token]:
    """Remove the first word of `chalky white` and of `blue-grey`."""
    shades = [
        word
        for word, colour in pairwise(words.tokens)
        if colour.word in COLOURS
        and (
            word.word in _WORDS["shades"] or (word.word, colour.word) in _ALIKE_COLOURS and words.line[word.end] in "-/"
        )
    ]
    words.tokens = [token for token in words.tokens if token not in shades]
    return shades


def read_heat_changes(words: Words, context: Context) -> Statement | None:
    rest = set(words.rest) - _WORDS["of_the_bone"]
    typed = [word for word in words.rest if word in _ROMAN_NUMERALS or re.fullmatch(r"\d+(-\d)?", word)]
    if "wahl" in rest and typed and rest - set(typed) <= _WORDS["wahl"]:
        stages = [_ROMAN_NUMERALS.get(stage, stage) for word in typed for stage in word.split("-")]
        if len(stages) == 1:
            return state_field("wahl_stage", stages[0])
        choices = [(stage, with_note(state_field("wahl_stage", stage).apply, words.sentence)) for stage in stages]
        return Statement(partial(ask_or_note, "Which stage is most of the bone?", choices, words.sentence))
    if words.all[0] == "no" and rest == {"no", "warping", "or", "cracks"}:
        denials = [state_field("warping", "absent").apply, state_field("cracks", "none").apply]
        return Statement(partial(apply_in_turn, denials))
    if context.rite != "cremation":
        return None
    patterns = rest - _WORDS["cracks"]
    if patterns and patterns < rest and patterns <= _WORDS["crack_patterns"]:
        return state_field("cracks", words.quote([token for token in words.tokens if token.word in patterns]))
    if "warping" in rest and rest - {"warping"} <= _WORDS["degrees"]:
        return Statement(with_note(state_field("warping", "present").apply, words.typed))
    return None
