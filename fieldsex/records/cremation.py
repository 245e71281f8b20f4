"""What is recorded of burnt bone: its weights and its colour."""

from functools import lru_cache
from typing import Annotated, ClassVar

from fieldsex.frozen import frozen_dataclass
from fieldsex.records.fields import Field, RecordKind
from fieldsex.records.scales import GRAMS, LABEL, MILLIMETRES, Categories, Entries, Number

DEPOSIT_TYPES = ("urned burial", "unurned burial", "pyre site", "bustum", "redeposited pyre debris", "cenotaph")
COLOUR_SHARES = Entries(Categories(("brown", "black", "blue", "grey", "white")), Number("%", most=100))
_CHARRED_COLOURS, _CHARRED_STAGES = ("brown", "black"), ("1", "2")


@lru_cache(maxsize=1024)
def is_only_charred(colours: tuple[tuple[str, float], ...], wahl_stage: str) -> bool:
    """Say whether half or more of the bone is brown or black. It has then not shrunk as calcined bone has."""
    charred = sum(share for colour, share in colours if colour in _CHARRED_COLOURS)
    return wahl_stage in _CHARRED_STAGES or 0 < sum(share for _, share in colours) <= 2 * charred


@frozen_dataclass
class Weights:
    """Grams of bone in one spit, or in the whole burial when `spit` is blank. None is not weighed, never zero."""

    KIND: ClassVar = RecordKind("weights", noun="weighing", key=("spit",))

    spit: Annotated[str, Field(LABEL)] = ""
    over_10: Annotated[
        float | None, Field(GRAMS, label=">10 mm", column="over_10_g", headers=("over 10 mm", "10 mm"))
    ] = None
    from_5_to_10: Annotated[
        float | None,
        Field(
            GRAMS,
            label="5–10 mm",
            column="from_5_to_10_g",
            headers=("5-10", "5-10 mm", "10-5 mm", "5 to 10", "5 to 10 mm", "from 5 to 10 mm"),
        ),
    ] = None
    from_2_to_5: Annotated[
        float | None,
        Field(
            GRAMS,
            label="2–5 mm",
            column="from_2_to_5_g",
            headers=("2-5 mm", "5-2 mm", "2 to 5", "2 to 5 mm", "from 2 to 5 mm"),
        ),
    ] = None
    skull: Annotated[float | None, Field(GRAMS, column="skull_g")] = None
    axial: Annotated[float | None, Field(GRAMS, column="axial_g")] = None
    upper_limb: Annotated[float | None, Field(GRAMS, column="upper_limb_g")] = None
    lower_limb: Annotated[float | None, Field(GRAMS, column="lower_limb_g")] = None
    longest_fragment: Annotated[
        float | None, Field(MILLIMETRES, column="longest_fragment_mm", headers=("longest fragment mm",))
    ] = None
    id: str = ""
    under_2: Annotated[
        float | None,
        Field(
            GRAMS,
            label="<2 mm",
            column="under_2_g",
            help="The residue. It is mostly not bone, and is not added to the total.",
            headers=("under 2 mm", "residue"),
        ),
    ] = None
    unidentified: Annotated[float | None, Field(GRAMS, column="unidentified_g")] = None
    total: Annotated[
        float | None,
        Field(GRAMS, column="total_g", help="Only if it was not sieved.", headers=("total weight", "bone weight")),
    ] = None
