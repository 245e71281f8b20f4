"""The works that a report's methods rest on."""

import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

from fieldsex.anatomy.stature_sets import EQUATION_SETS
from fieldsex.methods.cards import Card
from fieldsex.methods.published import stature_equations
from fieldsex.results import Assessment

_STANDARDS = (
    "Buikstra, J. E. & Ubelaker, D. H. (eds) 1994. Standards for Data Collection from Human Skeletal Remains. "
    "Arkansas Archeological Survey Research Series 44."
)
_GUIDELINES = (
    "Brickley, M. & McKinley, J. I. (eds) 2004. Guidelines to the Standards for Recording Human Remains. IFA Paper 7."
)
_WAHL = "Wahl, J. 1982. Leichenbranduntersuchungen. Prähistorische Zeitschrift 57:1."
_MARTIN = "Martin, R. 1928. Lehrbuch der Anthropologie, 2nd edition. Jena: Fischer."


def list_works(assessments: Sequence[Assessment], cards: Iterable[Card]) -> list[str]:
    """Return the works behind these models and the recording schemes in use, each once, in alphabetical order."""
    cards_by_work = tomllib.loads(Path(__file__).with_name("works.toml").read_text("utf-8"))
    works = set()
    for card in cards:
        if card.name != stature_equations.MODEL:  # of its many equations, only those in use are cited
            works.update([work for work, names in cards_by_work.items() if card.name in names] or [card.source])
    for assessment in assessments:
        burial, site = assessment.burial, assessment.burial.site
        works.add(_MARTIN if site.age_classes == "Martin" else _STANDARDS)
        if burial.inventories or burial.teeth or burial.lesions or burial.weights:
            works |= {_STANDARDS, _GUIDELINES}
        if burial.wahl_stage:
            works.add(_WAHL)
    works.update(
        f"{title}. Stature equations, cited from the R package statuAAR."
        for title in list_stature_equations(assessments)
    )
    return sorted(filter(None, works), key=str.casefold)


def list_stature_equations(assessments: Sequence[Assessment]) -> list[str]:
    """Return the titles of the sets of equations that gave any stature."""
    sites = {
        assessment.burial.site
        for assessment in assessments
        for estimate in assessment.estimates
        if estimate.stature_cm and estimate.stature_cm.model == stature_equations.MODEL
    }
    chosen = {site.stature_equations or stature_equations.choose_default_set(site.region) for site in sites}
    return sorted(EQUATION_SETS[name].title for name in chosen)
