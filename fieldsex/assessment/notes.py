"""Words in a note that contradict a default: "child" where adult is assumed, "cremation" where unburnt is implied."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from fieldsex.anatomy.ages import ADULT, ANY_AGE, age_span
from fieldsex.burial import CONDITION_OF_RITE, Burial, Fragment, Individual
from fieldsex.commingling.mni import Piece, fragments_in, measured_in
from fieldsex.results import Flag

IMPLIED_CONDITION = "implied condition"  # the subject of the flag for a condition that a note contradicts


def _words(pattern: str) -> re.Pattern[str]:
    """Whole words, also between the underscores and digits of a sheet's name."""
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


_CHILD = _words(
    r"child(ren)?s?|juv(eniles?|enil|enis)?|(sub|non)[-_ ]?adults?|not (an |yet )?adult|immature|infan(ts?|s|tile?)"
    r"|bab(y|ies)|toddlers?|boys?|girls?|adolescents?|teen(age|ager)?s?|neonat(es?|al|us)|newborns?|perinat(es?|al)"
    r"|fo?et(us|uses|al)|un-?fused|(not|not yet|partly|partially|incompletely) fused|fusing|open epiphys[ie]s"
    r"|epiphys[ie]s (are |is )?open|kinder|kindergrab|kindergräber|enfants?"
)
_YEARS = r"\d{1,2}(?:[.,]\d)?(?: ?(?:-|–|to) ?\d{1,2})?"
_AGE = _words(rf"aged?:? (?:about |ca?\.? ?)?({_YEARS})(?!\d)|(?<![\d.])({_YEARS})[ -]?(?:years?|yrs?)[ -]old")
_CONTRADICTING = {
    "unburnt": _words(r"cremat(ed|ions?)|calcined|(?<!un-)burn(t|ed) bones?|urned|leichenbrand|brandgr(ab|äber)"),
    "calcined": _words(r"inhum(ed|ations?)|un-?burn(t|ed)|un-?cremated|körpergr(ab|äber)"),
}
_DENIED = re.compile(r"\b(no|not|non)[ -](an? )?$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def says_child(text: str) -> bool:
    return _says(_CHILD, text) or any(
        age_span(match[1] or match[2]) not in (ADULT, ANY_AGE, None) for match in _AGE.finditer(text)
    )


def note_flags(burial: Burial, record: Individual | None, group: Sequence[Piece]) -> list[Flag]:
    """The flags that stop these pieces from being scored. A recorded age, rite or condition outranks any words."""
    fragments = fragments_in(group)
    shared = [text for text in (record.note if record else "", burial.notes, burial.deposit) if text]
    notes = [fragment.note for fragment in fragments if fragment.note] + shared
    if not notes or not (measured := measured_in(group)):
        return []
    flags = []
    if all(piece.age == ANY_AGE for piece in group) and (note := next(filter(says_child, notes), "")):
        message = f"No age is recorded, and the record says {_quoted(note)}. Only adults are sexed: record the age."
        flags.append(Flag("possible_child", message, measured, "note"))
    if burial.rite not in CONDITION_OF_RITE and (found := next(_contradictions(measured, notes), None)):
        message = (
            f"Only the table's layout suggests {found[0]} bone, and the record says {_quoted(found[1])}. "
            "Nothing is scored until the rite or the condition is recorded."
        )
        flags.append(Flag("condition_conflict", message, measured, IMPLIED_CONDITION))
    return flags


def _contradictions(fragments: Sequence[Fragment], notes: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each implied condition with a note that says otherwise."""
    implied = {fragment.implied_condition for fragment in fragments if not fragment.condition}
    for condition, words in _CONTRADICTING.items():
        if condition in implied:
            yield from ((condition, note) for note in notes if _says(words, note))


def _says(words: re.Pattern[str], text: str) -> bool:
    return any(not _DENIED.search(text[: match.start()]) for match in words.finditer(text))


def _quoted(note: str) -> str:
    """A short note whole, and of a long one the part around the words that matter."""
    if len(note) <= 100:
        return f"“{note}”"
    matches = (words.search(note) for words in (_CHILD, _AGE, *_CONTRADICTING.values()))
    return " and ".join(f"“…{note[max(match.start() - 30, 0) : match.end() + 30]}…”" for match in matches if match)
