"""Words in free text, such as a note or a sheet's name, that speak of a child or of burning."""

import re
from functools import lru_cache

_CHILD = re.compile(
    r"\b(child(ren)?|infants?|infans|bab(y|ies)|newborns?|(neo|peri)nat(es?|al)|fo?et(us(es)?|al)|toddlers?|boys?|girls?"
    r"|juv(eniles?|enis|enil)?|adolescents?|teen(age(rs?|d)?)?|(sub|non)[- ]?adult[seio]*|immature|unfused"
    r"|(open|fusing) epiphys[ie]s|epiphys[ie]s (open|fusing|not fused)|(milk|deciduous) (teeth|tooth|dentition)"
    r"|kind(er)?|enfants?|bambin[aeio]|niñ[ao]s?)\b(?! of\b)",
    re.IGNORECASE,
)
_CONDITIONS = {
    "calcined": re.compile(r"\b(cremat(ed|ions?)|calcined|burn(t|ed)|urn(s|ed)?|pyre|bustum|leichenbrand)\b", re.I),
    "unburnt": re.compile(r"\b(inhum(ed|ations?)|unburn(t|ed)|uncremated|not (burnt|burned|cremated))\b", re.I),
}


@lru_cache(maxsize=4096)
def find_child_words(text: str) -> str:
    """Return the first words that speak of a non-adult, or a blank."""
    found = _CHILD.search(text.replace("_", " "))
    return found[0] if found else ""


@lru_cache(maxsize=4096)
def find_condition_words(text: str) -> dict[str, str]:
    """Return for "calcined" and for "unburnt" the first words that speak of such bone, where there are any."""
    matches = {condition: pattern.search(text.replace("_", " ")) for condition, pattern in _CONDITIONS.items()}
    return {condition: found[0] for condition, found in matches.items() if found}
