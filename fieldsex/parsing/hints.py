"""Words in free text, such as a note or a sheet's name, that speak of a child or of burning."""

import re
from functools import lru_cache

from fieldsex.parsing.ages import ADULT, ANY_AGE, age_span


def _compile_whole_words(pattern: str) -> re.Pattern[str]:
    """Match only whole words. A digit may follow, as in the name of a sheet."""
    return re.compile(rf"\b(?:{pattern})(?![^\W\d])", re.IGNORECASE)


_NOT = r"(not|not yet|partly|partially|incompletely)"
_CHILD = _compile_whole_words(
    r"child(ren)?s?|infan(ts?|s|tile?)|bab(y|ies)|newborns?|(neo|peri)nat(es?|al|us)|fo?et(us(es)?|al)|toddlers?"
    r"|boys?|girls?|juv(eniles?|enis|enil)?|adolescents?|teen(age(rs?|d)?|s)?|(sub|non)[- ]?adult[seio]*|immature"
    rf"|not (an |yet )?adult|un-?fused|{_NOT} fused|fusing|open epiphys[ie]s|epiphys[ie]s (are |is |still )?open"
    r"|(milk|deciduous) (teeth|tooth|dentition)|(?-i:Kind)(?! of\b)|kinder(gr(ab|äber))?"
    r"|enfants?|bambin[aeio]|niñ[ao]s?"
)
_YEARS = r"\d{1,2}(?:[.,]\d)?(?: ?(?:-|–|to) ?\d{1,2})?"
_AGE = _compile_whole_words(
    rf"(?<!iron )(?<!bronze )aged?:? (?:about |ca?\.? ?)?({_YEARS})\b|({_YEARS})[ -]?y(?:ea)?rs?[ -]old"
)
_CONDITIONS = {
    "calcined": _compile_whole_words(
        r"cremat(ed|ions?)|calcined|(?<!un-)burn(t|ed)|urn(s|ed)?|pyre|bustum|leichenbrand|brandgr(ab|äber)"
    ),
    "unburnt": _compile_whole_words(
        r"inhum(ed|ations?)|un-?burn(t|ed)|un-?cremated|not (burnt|burned|cremated)|körpergr(ab|äber)"
    ),
}
_DENIAL = re.compile(r"\b(no|not) (an? )?$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def find_child_words(text: str) -> str:
    """Return the first words that speak of a non-adult, or a blank."""
    ages = (match for match in _AGE.finditer(text) if age_span(match[1] or match[2]) not in (ADULT, ANY_AGE, None))
    return _find_undenied(_CHILD, text) or next((match[0] for match in ages), "")


@lru_cache(maxsize=4096)
def find_condition_words(text: str) -> dict[str, str]:
    """Return for "calcined" and for "unburnt" the first words that speak of such bone, where there are any."""
    return {condition: words for condition, pattern in _CONDITIONS.items() if (words := _find_undenied(pattern, text))}


def _find_undenied(pattern: re.Pattern[str], text: str) -> str:
    """The first match that does not follow "no" or "not", or a blank."""
    text = text.replace("_", " ")
    return next((match[0] for match in pattern.finditer(text) if not _DENIAL.search(text[: match.start()])), "")
