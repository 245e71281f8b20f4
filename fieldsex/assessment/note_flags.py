"""Flags for a note that contradicts a default: "child" where adult is assumed, "cremation" where unburnt is implied."""

from collections.abc import Iterator, Sequence

from fieldsex.commingling.mni import Piece, list_fragments, list_measured_fragments
from fieldsex.parsing.ages import ANY_AGE
from fieldsex.parsing.hints import find_child_words, find_condition_words
from fieldsex.records.burial import CONDITION_OF_RITE, Burial, Fragment, Individual
from fieldsex.results import Flag

IMPLIED_CONDITION = "implied condition"  # the subject of the flag for a condition that a note contradicts
_LONGEST_QUOTE = 100  # characters


def note_flags(burial: Burial, record: Individual | None, group: Sequence[Piece]) -> list[Flag]:
    """The flags that stop these pieces from being scored. A recorded age, rite or condition outranks any words."""
    notes = [fragment.note for fragment in list_fragments(group) if fragment.note]
    notes += filter(None, (record.note if record else "", burial.notes, burial.deposit))
    if not notes or not (measured := list_measured_fragments(group)):
        return []
    flags = []
    if all(piece.age == ANY_AGE for piece in group) and (note := next(filter(find_child_words, notes), "")):
        quote = _quote(note, find_child_words(note))
        message = f"No age is recorded, and the record says {quote}. Only adults are sexed: record the age."
        flags.append(Flag("possible_child", message, measured, "note"))
    if burial.rite not in CONDITION_OF_RITE and (found := next(_contradictions(measured, notes), None)):
        implied, quote = found
        message = (
            f"No rite or condition is recorded. The bone was taken as {implied}, but the record says {quote}. "
            "Nothing is scored until the rite or the condition is recorded."
        )
        flags.append(Flag("condition_conflict", message, measured, IMPLIED_CONDITION))
    return flags


def _contradictions(fragments: Sequence[Fragment], notes: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each implied condition, with a quote from a note that says otherwise."""
    implied = {fragment.implied_condition for fragment in fragments if not fragment.condition}
    for condition, opposite in (("unburnt", "calcined"), ("calcined", "unburnt")):
        for note in notes if condition in implied else ():
            if words := find_condition_words(note).get(opposite):
                yield condition, _quote(note, words)


def _quote(note: str, words: str) -> str:
    """A short note whole, and of a long one only the words that matter."""
    return f"“{note if len(note) <= _LONGEST_QUOTE else words}”"
