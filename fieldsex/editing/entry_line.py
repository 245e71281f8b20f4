"""Turn a typed line, such as `rad head L 19,8` or `no feet, adult female`, into one edit of a burial."""

import os
import re
from contextlib import suppress
from functools import partial

from fieldsex.anatomy import ELEMENTS
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.burial_details import read_named_field
from fieldsex.editing.grammar.corrections import read_correction
from fieldsex.editing.grammar.fragment_details import DETAIL_WORDS, take_details
from fieldsex.editing.grammar.note_edits import add_note
from fieldsex.editing.grammar.notes import keep_note
from fieldsex.editing.grammar.spelling import list_standard_words
from fieldsex.editing.grammar.splitting import LineSplitter, read_statement, take_labels
from fieldsex.editing.grammar.statements import Context, Statement, Words, apply_in_turn
from fieldsex.editing.grammar.tokens import Token, tokenize
from fieldsex.editing.grammar.vocabulary import LESION_KINDS_BY_NAME, OBSERVATIONS
from fieldsex.editing.measuring import BoneToMeasure
from fieldsex.editing.typed_values import find_numbered_fragment
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.parsing.ages import is_non_adult
from fieldsex.parsing.bones import (
    find_leading_bones,
    find_singular,
    list_next_words,
    match_elements,
    rephrase,
    split_words,
)
from fieldsex.records.burial import Burial, Fragment

_MOST_WORDS = 60  # before any note
_LONGEST_NAMING = 200  # characters at the start of a note in which its bone is looked for
_NOTE_WORD = re.compile(r"(?:^|\s)(?:notes?|nb|comments?)(?::|\s|$)", re.IGNORECASE)


def parse_line(text: str, burial: Burial) -> Edit:
    """Return what Enter would do. A line that could mean several things raises `ChoiceNeeded`."""
    if named := read_named_field(text):
        return named.apply(burial)
    entry, *after_note = _NOTE_WORD.split(text, maxsplit=1)
    line, note = clean_label(entry), "".join(after_note).strip()
    if len(line.split()) > _MOST_WORDS or len(tokens := tokenize(line, burial.rite)) > _MOST_WORDS:
        raise FieldsexError("That is too long for one entry.", "Put the word note before free text.")
    if note and not tokens:
        return add_note(note, burial)
    is_child = len(burial.individuals) == 1 and is_non_adult(burial.individuals[0].age)
    context = Context(burial.rite, tuple(_map_numbered_bones(tokens, burial).items()), is_child=is_child)
    context = context._replace(is_described=any(_describes_a_bone(token.word) for token in tokens))
    if note and (statement := read_statement(Words(line, tokens), context._replace(note=note))):
        return statement.apply(burial)
    if not note and (corrected := read_correction(line, tokens, context)):
        return corrected.apply(burial)
    actions = [statement.apply for statement in _split_line(line, tokens, context)]
    if not actions:
        raise FieldsexError("There is nothing to record.", "Type a bone, or the note's text.")
    return apply_in_turn([*actions, partial(add_note, f"{line}: {note}")] if note else actions, burial)


def _describes_a_bone(word: str) -> bool:
    """Say whether the word is a lesion, something else that was seen, or a number that may be a measurement."""
    return word in LESION_KINDS_BY_NAME or word in OBSERVATIONS or bool(re.match(r"\d\d", word))


def _split_line(line: str, tokens: list[Token], context: Context) -> list[Statement]:
    """A word that looks like a slip is taken as typed if more of the line is understood that way."""
    statements = LineSplitter(line, tokens).split(context)
    if (unread := sum(one.is_unread for one in statements)) and any(token.respelt for token in tokens):
        with suppress(FieldsexError):
            as_typed = LineSplitter(line, tokenize(line, context.rite, mends_slips=False)).split(context)
            return as_typed if sum(one.is_unread for one in as_typed) < unread else statements
    return statements


def _map_numbered_bones(tokens: list[Token], burial: Burial) -> dict[str, str]:
    """Return the bone of each fragment that the line names, as in `#12`."""
    bones = {}
    for token in tokens:
        if re.fullmatch(r"#\w+", token.word):
            with suppress(FieldsexError):
                bones[token.word] = find_numbered_fragment(burial, token.word).element
    return bones


def keep_as_note(text: str, burial: Burial) -> Edit:
    """Return the edit that keeps a whole line as a note: on the fragment that it names, or else on the burial."""
    if not (line := clean_label(text)):
        raise FieldsexError("There is nothing to record.", "Type the note's text.")
    return keep_note(Words(line, tokenize(line[:_LONGEST_NAMING]), line), Context(burial.rite), burial)


def parse_bone_to_measure(text: str) -> BoneToMeasure | None:
    """Read a line such as `femur L ind 2` as the bone for a measuring form. Return None if it says more than that."""
    line = clean_label(text)
    context, tokens = take_labels(tokenize(line), Context(""))
    words = Words(line, tokens)
    details = take_details(words, context)
    if details is None or _NOTE_WORD.search(line):
        return None
    name = split_words(" ".join(rephrase(words.rest)))
    elements, is_new = find_leading_bones(name), details.pop("is_new", False)
    has_value = any(map(str.isdigit, name)) and not match_elements(name)
    if len(elements) != 1 or has_value or details.keys() - {"side", "condition", "age", "stray", "individual", "spit"}:
        return None
    if not ELEMENTS[elements[0]].paired or details.get("side") == "both":
        details.pop("side", None)
    return BoneToMeasure(Fragment(elements[0], **details), is_new)


def complete_line(text: str) -> str:
    """Return the line with its last word spelt out as far as that is certain."""
    match = re.fullmatch(r"(.*?)([A-Za-z]{2,})", text)
    if not match or re.search(r"\b(note\b.*|(ind|individual|spit|refit) +)$", match[1], re.IGNORECASE):
        return text
    earlier = [token.word for token in tokenize(re.split("[,;] ", match[1])[-1]) if token.word not in DETAIL_WORDS]
    bones, last_word = find_leading_bones(split_words(" ".join(earlier))), match[2].casefold()
    is_word = len(last_word) > 3 and (last_word in OBSERVATIONS or find_singular(last_word))
    if (is_word and last_word not in list_standard_words()) or match[1].endswith("-"):
        return text  # "good" is no start of "goods", nor is the end of "NW-SE" that of "sesamoid"
    for vocabulary in (list_next_words(bones), DETAIL_WORDS if earlier else (), list_standard_words()):
        if candidates := [word for word in vocabulary if word.startswith(last_word)]:
            ending = os.path.commonprefix(candidates)[len(last_word) :]
            return f"{text}{ending} " if len(candidates) == 1 else text + ending
    return text
