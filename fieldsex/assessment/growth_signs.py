"""Signs of growth that give no age in years, but are enough to stop a person with no age from being sexed."""

from collections.abc import Iterator, Sequence

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.teeth import TEETH
from fieldsex.commingling.mni import Piece, list_fragments, list_measured_fragments
from fieldsex.formatting import format_count
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import POSSIBLE_CHILD
from fieldsex.methods.age_model.age_values import (
    FUSING,
    OPEN,
    has_limb_shaft,
    list_fusion_keys,
    list_shaft_keys,
)
from fieldsex.parsing.ages import ANY_AGE
from fieldsex.records.burial import Burial
from fieldsex.records.owners import list_teeth
from fieldsex.results import Flag

_MOST_RETAINED_TEETH = 3  # an adult may keep a few milk teeth


def flag_growth_signs(burial: Burial, label: str, pieces: Sequence[Piece]) -> list[Flag]:
    """Return a flag if these pieces have no age and show growth. `label` names whose teeth count, if anyone's."""
    if any(piece.age != ANY_AGE for piece in pieces) or not (sign := next(_list_signs(burial, label, pieces), "")):
        return []
    measured = list_measured_fragments(pieces)
    return [Flag(POSSIBLE_CHILD, flag_sentences.sign_of_growth(sign), measured, "growth")] if measured else []


def _list_signs(burial: Burial, label: str, pieces: Sequence[Piece]) -> Iterator[str]:
    """Yield each sign of growth in words. Values that are in doubt, or were left out of the age, count too."""
    unions, shafts = list_fusion_keys(), list_shaft_keys()
    for fragment in list_fragments(pieces):
        for measurement in fragment.measurements:
            key, value = measurement.key, measurement.value
            if key in shafts and has_limb_shaft([key]):
                yield f"a {MEASUREMENT_TYPES[key].title}"
            elif key in unions and (value == OPEN or (value == FUSING and key.startswith("fusion_"))):
                yield f"an unfused part of the {fragment.name}"
    teeth = [tooth for tooth in list_teeth(burial, label) if tooth.copy == 1] if label and burial.teeth else []
    if (milk := sum(TEETH[tooth.number].is_milk and tooth.is_present for tooth in teeth)) > _MOST_RETAINED_TEETH:
        yield format_count(milk, "milk tooth", "milk teeth")
    for tooth in teeth:
        if tooth.state == "erupting" and not TEETH[tooth.number].code.endswith("M3"):
            yield f"an erupting {TEETH[tooth.number].name}"
