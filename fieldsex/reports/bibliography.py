"""The works that a report's methods rest on."""

from collections.abc import Iterable, Sequence

from fieldsex.methods.cards import Card
from fieldsex.results import Assessment

_STANDARDS = (
    "Buikstra, J. E. & Ubelaker, D. H. (eds) 1994. Standards for Data Collection from Human Skeletal Remains. "
    "Arkansas Archeological Survey Research Series 44."
)
_GUIDELINES = (
    "Brickley, M. & McKinley, J. I. (eds) 2004. Guidelines to the Standards for Recording Human Remains. IFA Paper 7."
)
_MARTIN = "Martin, R. 1928. Lehrbuch der Anthropologie, 2nd edition. Jena: Fischer."
_MOORREES = (
    "Moorrees, C. F. A., Fanning, E. A. & Hunt, E. E. 1963. Age variation of formation stages for ten permanent teeth. "
    "J Dent Res 42:1490."
)


def list_works(assessments: Sequence[Assessment], cards: Iterable[Card]) -> list[str]:
    """Return the works behind these models and the recording schemes in use, each once, in alphabetical order."""
    burials = [assessment.burial for assessment in assessments]
    works = {work for card in cards for work in _list_card_works(card)}
    works |= {_MARTIN if burial.site.age_classes == "Martin" else _STANDARDS for burial in burials}
    if any(burial.inventories or burial.teeth or burial.lesions or burial.weights for burial in burials):
        works |= {_STANDARDS, _GUIDELINES}
    if any(tooth.formation for burial in burials for tooth in burial.teeth):
        works.add(_MOORREES)
    return sorted(works, key=str.casefold)


def _list_card_works(card: Card) -> list[str]:
    return [card.source] if card.source else []
