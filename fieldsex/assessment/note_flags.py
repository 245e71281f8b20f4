"""Flags for a note that contradicts a default: "child" where adult is assumed, "cremation" where unburnt is implied."""

from collections.abc import Iterator, Sequence

from fieldsex.commingling.mni import Piece, list_measured_fragments
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import CONDITION_CONFLICT, POSSIBLE_CHILD
from fieldsex.parsing.ages import ANY_AGE
from fieldsex.parsing.hints import find_child_words, find_condition_words
from fieldsex.records.burial import CONDITION_OF_RITE, Burial, Fragment, Individual
from fieldsex.results import Flag

_LONGEST_QUOTE = 100  # characters


def flag_notes(burial: Burial, record: Individual | None, pieces: Sequence[Piece]) -> list[Flag]:
    """Return the flags that stop these pieces from being scored. A recorded age, rite or condition outranks words."""
    notes = [fragment.note for piece in pieces for fragment in piece.fragments if fragment.note]
    if record or burial.notes or burial.deposit:
        notes += filter(None, (record.note if record else "", burial.notes, burial.deposit))
    if not notes:
        return []
    child_note = next(filter(find_child_words, notes), "")
    if (not child_note and burial.rite in CONDITION_OF_RITE) or not (measured := list_measured_fragments(pieces)):
        return []
    flags = []
    if child_note and all(piece.age == ANY_AGE for piece in pieces):
        message = flag_sentences.child_in_note(_choose_quote(child_note, find_child_words(child_note)))
        flags.append(Flag(POSSIBLE_CHILD, message, measured, "note"))
    if burial.rite not in CONDITION_OF_RITE and (found := next(_find_contradictions(measured, notes), None)):
        message = flag_sentences.contradicted_condition(*found)
        flags.append(Flag(CONDITION_CONFLICT, message, measured, "implied condition"))
    return flags


def _find_contradictions(fragments: Sequence[Fragment], notes: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each implied condition, with a quote from a note that says otherwise."""
    implied = {fragment.implied_condition for fragment in fragments if not fragment.condition}
    for condition, opposite in (("unburnt", "calcined"), ("calcined", "unburnt")):
        for note in notes if condition in implied else ():
            if words := find_condition_words(note).get(opposite):
                yield condition, _choose_quote(note, words)


def _choose_quote(note: str, words: str) -> str:
    """A short note whole, and of a long one only the words that matter."""
    return note if len(note) <= _LONGEST_QUOTE else words
