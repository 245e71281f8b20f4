"""Spell out what a line says only once for several statements, as in `left hand: 5 metacarpals, 3 carpals`."""

import re

from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import SEPARATORS

_SIDES = ("left", "right")
_SPINE_REGIONS = ("cervical", "thoracic", "lumbar")
_BONES_OF = {"hand": ("carpals", "metacarpals", "phalanges"), "foot": ("tarsals", "metatarsals", "phalanges")}


def spell_out(tokens: list[Token]) -> list[Token]:
    """Return the tokens with the words that each clause leaves out. These take up no room on the line."""
    return _name_counted_vertebrae(_repeat_hand_or_foot(_repeat_shared_name(tokens)))


def _make_token(word: str, place: int) -> Token:
    return Token(word, place, place)


def _repeat_shared_name(tokens: list[Token]) -> list[Token]:
    """Write `7 left and 5 right humeri` as `7 left humeri and 5 right humeri`."""
    if not (match := re.match(r"ns(?=,ns(w+))", "".join(_classify(token.word) for token in tokens))):
        return tokens
    name = [_make_token(one.word, tokens[match.end() - 1].end) for one in tokens[match.start(1) : match.end(1)]]
    return [*tokens[: match.end()], *name, *tokens[match.end() :]]


def _classify(word: str) -> str:
    """Return "n" for a number, "s" for a side, "," for a separator and "w" for any other word."""
    return "n" if word.isdecimal() else "s" if word in _SIDES else "," if word in SEPARATORS else "w"


def _repeat_hand_or_foot(tokens: list[Token]) -> list[Token]:
    """Write `left hand: 3 carpals, 7 phalanges` as `3 left carpals, 7 left hand phalanges`."""
    heading, rest = {token.word for token in tokens[:2]}, tokens[2:]
    sides, limbs = heading.intersection(_SIDES), heading.intersection(_BONES_OF)
    if not (sides and limbs and any(token.word.isdecimal() for token in rest)):
        return tokens
    side, limb = min(sides), min(limbs)
    names = {token.word for token in rest if _classify(token.word) in "ws"} - {":", "-", "present"}
    if not names or not names <= set(_BONES_OF[limb]):
        return tokens
    spelt: list[Token] = []
    for token in rest:
        if token.word in names:
            lacking = (side, limb) if token.word == "phalanges" else (side,)
            spelt += [_make_token(word, token.start) for word in lacking]
        spelt.append(token)
    return spelt


def _name_counted_vertebrae(tokens: list[Token]) -> list[Token]:
    """Write `vertebrae: 7 cervical, 12 thoracic` as `7 cervical vertebrae, 12 thoracic vertebrae`."""
    words = [token.word for token in tokens]
    rest = [word for word in words if word not in ("vertebrae", "spine", ":", "-", "present", *SEPARATORS)]
    has_total = len(rest) % 2 and words[0] == str(sum(int(word) for word in rest[1:] if word.isdecimal()))
    rest = rest[1:] if has_total else rest  # `24 vertebrae: 7 cervical, …`
    regions = [word for word in rest if word in _SPINE_REGIONS]
    if not regions or not len(regions) == sum(bool(re.fullmatch(r"x?\d\d?", word)) for word in rest) == len(rest) / 2:
        return tokens
    kept = [token for token in tokens if token.word in rest][-len(rest) :]
    spelt: list[Token] = []
    for pair in zip(kept[::2], kept[1::2], strict=True):
        count, region = sorted(pair, key=lambda token: token.word in _SPINE_REGIONS)
        start, end = pair[0].start, pair[1].end
        spelt += [Token(count.word, start, end), *(_make_token(word, end) for word in (region.word, "vertebrae", ","))]
    return spelt
