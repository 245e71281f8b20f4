"""Turn a typed line into standard words: `The L tib isn't there` becomes `left`, `tib`, `absent`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fieldsex.editing.grammar.spelling import correct_spelling, list_vocabulary
from fieldsex.editing.grammar.vocabulary import LESION_NAMES, TABLES, index_phrases, split_phrases
from fieldsex.parsing.words import SIDE_SPELLINGS

_NUMBER = r"\d+(?:[.,]\d+)*"
_TO = r"(?:-|\ (?:-|to|through|thru)\ )"
_TOKEN = re.compile(
    rf"""
      \#[a-z]*\d+                                          # a fragment's number
    | \({_NUMBER}(?:\ ?[cm]m)?\)                           # an estimate
    | {_NUMBER}(?:\ [x×]\ |[x×]){_NUMBER}                  # two dimensions
    | (?:\bn\ ?=|\bx|×)\ ?\d+\b(?![.,]\d) | \b\d+\ ?[x×](?![\w])    # a count
    | (?:c?r|res|a)?(?:1/[234]|2/3|3/4)(?![\d/])           # a fraction, or a stage of a tooth
    | [a-z]{{0,4}}{_NUMBER}{_TO}(?:[a-z]{{1,4}}\d+|{_NUMBER})\b(?<![\d.,]mm)
    | {_NUMBER}{_TO}{_NUMBER}                 # a range, as are C1-T12 and the like above
    | \d+(?:st|nd|rd|th|s)\b
    | (?:[<>]=?\ ?|(?<![\w)])[+-])?(?:{_NUMBER}|(?<![\w.,])\.\d+)(?:\*|\+(?![\d/-]))?
    | mm[24²⁴] | \ba-p\b
    | [^\W\d_]+ (?:'[a-z]{{1,2}}\b)?                      # a word, which may hold a whole number: MT1, M3s, C3IS.
      (?:\d+(?![.,]?\d) (?:s\b|(?![cm]m)[a-z]{{2}}\b)?)?   # Callipers type straight after a word: L19.80
    | %\+ | \+/?- | \?\?? | \S
    """,
    re.VERBOSE,
)
_SIGNS = {"a-p": "ap", "&": "and", "+": "and", "/": "or", "=": ":", "+/-": "±", "+-": "±", "@": "at", "%+": "%"}
_SILENT_SIGNS = frozenset("()[]{}\"'“”‘!_")
_UNITS = {unit: unit for unit in ("mm", "mm2", "mm4", "mm²", "mm⁴", "cm", "g", "kg", "%", "°")} | {"metres": "m"}
_ARTICLES = split_phrases(TABLES["articles"])
_CARDINALS = {word: str(n) for n, word in enumerate(TABLES["numbers"]["cardinal"].split("|"), 1)}
_ORDINALS = {word: str(n) for n, word in enumerate(TABLES["numbers"]["ordinal"].split("|"), 1)}
_LABEL_WORDS = {
    word: name for word, name in index_phrases(TABLES["synonyms"]).items() if name in ("individual", "spit")
}
_PRESENCE_WORDS = split_phrases(TABLES["presence_words"])
_PLURAL_LANDMARK = re.compile(rf"(?i)({TABLES['plural_landmarks']})\b")
_SPIT_WORDS = ("layer", "level")  # in an urn
_LONGEST_PHRASE = 5  # words
_LONGEST_ABBREVIATION = 5  # letters; after a longer word a full stop ends the sentence


class Token(NamedTuple):
    """A standard word, and its place in the line.

    A number keeps its unit, as in "41.8cm". A count is written "x3", and a label "spit=2" or "individual=B".
    """

    word: str
    start: int
    end: int
    respelt: str = ""  # such as "“raduis” read as radius"


def tokenize(line: str, rite: str = "", mends_slips: bool = True) -> list[Token]:
    """Return the line's standard words."""
    tokens = [_respell(token, line) if mends_slips else token for token in _split_line(line)]
    tokens = _join_labels(tokens, line, is_urn=rite == "cremation")
    # An "i" at the end is a score: Bruzek's intermediate, or phase I.
    tokens = [
        one for one in tokens if one.word not in _ARTICLES or (one.word == "i" and one is tokens[-1] and one.start)
    ]
    tokens = _replace_phrases(_replace_phrases(tokens), only_negations=True)
    tokens = list(_join_units(tokens, line))
    return _add_both_sides(tokens, line) if rite == "inhumation" else tokens


def _add_both_sides(tokens: list[Token], line: str) -> list[Token]:
    """Put "both" before a plural such as `ilia`, unless the line gives a side."""
    if any(token.word in ("left", "right", "both") for token in tokens):
        return tokens
    completed: list[Token] = []
    for token in tokens:
        if _PLURAL_LANDMARK.match(line, token.start) and (not completed or not completed[-1].word.isdecimal()):
            completed.append(Token("both", token.start, token.start))
        completed.append(token)
    return completed


def standardise(phrase: str) -> tuple[str, ...]:
    """Return the standard words of a phrase in a table."""
    return tuple(token.word for token in _replace_phrases(list(_split_line(phrase))))


def _split_line(line: str) -> Iterator[Token]:
    lowered = "".join(char.lower()[0] for char in line).replace("–", "-").replace("−", "-").replace("’", "'")
    previous = ""
    for match in _TOKEN.finditer(lowered):
        word, (start, end) = match[0], match.span()
        if word == ".":
            if previous == "c":  # c.44
                yield Token("about", start, end)
            elif previous[-1:].isdigit() or len(previous) > _LONGEST_ABBREVIATION:
                yield Token(",", start, end)
        elif word == "-":
            if lowered[start - 1 : start].isspace():  # a hyphen only joins two words
                yield Token(word, start, end)
        elif count := re.fullmatch(r"(?:n ?=|[x×]) ?(\d+)|(\d+) ?[x×]", word):
            yield Token(f"x{count[1] or count[2]}", start, end)
        elif (joined := re.fullmatch(r"([a-z]+)(\d+)", word)) and _is_word_and_number(joined[1], joined[2]):
            yield from (Token(joined[1], start, end - len(joined[2])), Token(joined[2], end - len(joined[2]), end))
        elif word not in _SILENT_SIGNS and not (word == "c" and re.match(r"\. ?\d", lowered[end:])):
            word = re.sub(r"\bth(?=\d)", "t", word)  # Th8, the eighth thoracic vertebra
            yield Token(re.sub(_TO, "-", _SIGNS.get(word, word)).replace(" ", ""), start, end)
        previous = word


def _is_word_and_number(letters: str, figures: str) -> bool:
    """Tell `L44` and `spit2` from names such as `L5`, `MT1` and `FeL1`."""
    is_side = letters in ("l", "r") and (len(figures) > 1 or letters == "r")
    return is_side or letters in (*_LABEL_WORDS, "sk", "cut") or (len(letters) > 3 and letters in list_vocabulary())


def _respell(token: Token, line: str) -> Token:
    meant = correct_spelling(token.word)
    if meant == token.word:
        return token
    return Token(meant, token.start, token.end, f"“{line[token.start : token.end]}” read as {meant}")


def _join_labels(tokens: list[Token], line: str, is_urn: bool) -> list[Token]:
    """Make one token of `ind 2`, `second person` or `spit B`."""
    joined: list[Token] = []
    for token in tokens:
        if joined and token.start < joined[-1].end:
            continue  # a part of the label
        name = _LABEL_WORDS.get(token.word) or ("spit" if is_urn and token.word in _SPIT_WORDS else "")
        after = re.match(r"[ :=#]*(?:no\.? ?(?=\d))?([^\s,:;()]+(?:,\d\d\b)?)", line[token.end :]) if name else None
        if name and joined and joined[-1].word in _ORDINALS:
            token = Token(f"{name}={_ORDINALS[joined[-1].word]}", joined.pop().start, token.end)
        elif after and _is_label(after[1], token.word):
            label = _CARDINALS.get(after[1].casefold(), after[1].rstrip("."))
            token = Token(f"{name}={label}", token.start, token.end + after.end(), token.respelt)
        joined.append(token)
    return joined


def _is_label(text: str, word_before: str) -> bool:
    """In `individual lying on the back` there is no label, and `level 12.3` is a height."""
    if word_before in _SPIT_WORDS:
        return bool(re.fullmatch(r"\d\d?", text))
    if re.fullmatch(r"[\d.,]+(mm|cm|g)", text) or not any(map(str.isalnum, text)):
        return False
    if re.search(r"\d", text) or len(text) == 1 or text.casefold() in _CARDINALS:
        return True
    return word_before in ("ind", "spit") and text.casefold() not in _ARTICLES


@cache
def _index_synonyms() -> dict[tuple[str, ...], str]:
    later_ordinals = {word: f"{number}th" for word, number in _ORDINALS.items() if int(number) > 5}
    phrases = (
        index_phrases(SIDE_SPELLINGS) | _CARDINALS | later_ordinals | index_phrases(TABLES["synonyms"]) | LESION_NAMES
    )
    return {tuple(token.word for token in _split_line(phrase)): word for phrase, word in phrases.items()}


def _replace_phrases(tokens: list[Token], only_negations: bool = False) -> list[Token]:
    """Replace each longest phrase by its standard word. A second pass reads "isn't fused" as "not fused" is."""
    synonyms, words = _index_synonyms(), tuple(token.word for token in tokens)
    replaced, index = [], 0
    while index < len(tokens):
        longest = 0 if only_negations and words[index] != "not" else min(_LONGEST_PHRASE, len(words) - index)
        length = next((n for n in range(longest, 0, -1) if words[index : index + n] in synonyms), 0)
        if not length:
            replaced.append(tokens[index])
        elif word := synonyms[words[index : index + length]]:
            own = tokens[index : index + length]
            replaced.append(
                Token(word, own[0].start, own[-1].end, "; ".join(one.respelt for one in own if one.respelt))
            )
        elif _says_present(words, index):
            replaced.append(tokens[index]._replace(word="present"))
        elif replaced and replaced[-1].word == "not":  # it is part of a phrase for the second pass
            replaced.append(tokens[index])
        index += length or 1
    return replaced


def _says_present(words: tuple[str, ...], index: int) -> bool:
    """The "there" of `both femora there, no feet` says that they are present. Elsewhere it says nothing."""
    is_before_another = words[index + 1 : index + 2] in ((",",), (";",), ("and",), ("but",))
    return (
        words[index] in _PRESENCE_WORDS and is_before_another and not {"no", "not"} & set(words[:index]) and index > 0
    )


def _join_units(tokens: list[Token], line: str) -> Iterator[Token]:
    """Keep a unit with its number. A capital M is a male, and a small one metres or months."""
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if after and (unit := _find_unit(token, after, line)):
            yield Token(token.word + unit, token.start, after.end)
        elif not (before and _find_unit(before, token, line)):
            yield token


def _find_unit(number: Token, following: Token, line: str) -> str:
    if not re.fullmatch(r"[(<>=+-]*[.\d][\d.,-]*[)*]?", number.word):
        return ""
    return "m" if line[following.start : following.end] == "m" else _UNITS.get(following.word, "")
