"""What a bone's size proves about its age: an infant cannot supply a bone of adult size."""

from collections.abc import Iterator
from functools import cache

from fieldsex.anatomy.ages import ADULT, ANY_AGE, CLASSES, Span, overlap
from fieldsex.bayes.ranges import curve_of, limits
from fieldsex.bayes.reference import NAMES, load_reference
from fieldsex.burial import SCORED, Burial, Fragment, Measurement
from fieldsex.commingling.mni import Piece

CHILD = CLASSES.index("child")
_EARLY_GROWING = ("midshaft", "_dens_", "mandible_")  # in these, a young child is already near a small adult


def outgrown(burial: Burial, piece: Piece, oldest: int) -> Iterator[tuple[Fragment, Measurement]]:
    """The values that are too large for the age class `oldest`, a child's or younger, and plausible for an adult."""
    for fragment in piece.fragments:
        is_calcined = burial.condition_of(fragment) == "calcined"
        for take in fragment.measurements:
            if take.status in SCORED and (sizes := _largest_sizes().get((is_calcined, take.key))):
                infant, child, adult = sizes
                if (child if oldest == CHILD else infant) < (take.value or 0) <= adult:
                    yield fragment, take


def aged_by_size(burial: Burial, piece: Piece) -> Piece:
    """The piece without the age classes that it is too large for. An age recorded on the bone itself stands."""
    oldest = next((oldest for oldest in (CHILD, CHILD - 1) if any(outgrown(burial, piece, oldest))), None)
    if oldest is None:
        return piece
    by_size: Span = oldest + 1, ADULT[1]
    has_own_age = piece.age != ANY_AGE and any(fragment.age for fragment in piece.fragments)
    return piece._replace(age=overlap([piece.age, by_size]) or (piece.age if has_own_age else by_size))


@cache
def _largest_sizes() -> dict[tuple[bool, str], tuple[float, float, float]]:
    """By whether it is calcined and by key: the most that an infant, a child and an adult can measure."""
    references = [load_reference(name) for name in NAMES]
    plausible, sizes = limits(references), {}
    for reference in references:
        for key in reference.keys:
            curve = curve_of(reference, key)
            middle = (curve.female + curve.male) / 2  # a child of eleven can be as large as a small woman
            young = (middle, curve.high) if any(part in key for part in _EARLY_GROWING) else (curve.low, middle)
            sizes[reference.condition == "calcined", key] = *young, plausible[reference.condition][key][1]
    return sizes
