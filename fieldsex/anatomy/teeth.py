"""The 32 permanent and the 20 milk teeth, by their FDI numbers."""

from typing import Literal, NamedTuple

from fieldsex.anatomy import Side

_PERMANENT = {
    "I1": "central incisor",
    "I2": "lateral incisor",
    "C": "canine",
    "P1": "first premolar",
    "P2": "second premolar",
    "M1": "first molar",
    "M2": "second molar",
    "M3": "third molar",
}
_MILK = {code: _PERMANENT[code] for code in ("I1", "I2", "C", "M1", "M2")}
Jaw = Literal["upper", "lower"]
_QUADRANTS: tuple[tuple[Jaw, Side], ...] = (
    ("upper", "right"),
    ("upper", "left"),
    ("lower", "left"),
    ("lower", "right"),
)


class ToothType(NamedTuple):
    """One place in the mouth."""

    number: str  # FDI: the quadrant, and then the place from the midline
    code: str  # such as "LLM1"; a milk tooth's has a d, as in "LLdM1"
    name: str  # such as "lower left first molar"
    jaw: Jaw
    side: Side
    is_milk: bool


def _list_quadrant(quadrant: int) -> list[ToothType]:
    is_milk, (jaw, side) = quadrant > 4, _QUADRANTS[(quadrant - 1) % 4]
    letters = (jaw[0] + side[0]).upper() + ("d" if is_milk else "")
    words = f"{jaw} {side} milk" if is_milk else f"{jaw} {side}"
    return [
        ToothType(f"{quadrant}{place}", letters + code, f"{words} {name}", jaw, side, is_milk)
        for place, (code, name) in enumerate((_MILK if is_milk else _PERMANENT).items(), 1)
    ]


TEETH = {tooth.number: tooth for quadrant in range(1, 9) for tooth in _list_quadrant(quadrant)}
_NUMBERS = {spelling.casefold(): tooth.number for tooth in TEETH.values() for spelling in tooth[:3]}


def find_tooth(text: str) -> str | None:
    """Return the FDI number of a tooth that is given by its number, code or name."""
    return _NUMBERS.get(" ".join(text.casefold().split()))


def list_chart_row(jaw: Jaw, milk: bool) -> list[ToothType]:
    """Return a jaw's teeth as a dental chart shows them, from the person's right to their left."""
    own = [tooth for tooth in TEETH.values() if tooth.jaw == jaw and tooth.is_milk == milk]
    return [tooth for tooth in reversed(own) if tooth.side == "right"] + [one for one in own if one.side == "left"]
