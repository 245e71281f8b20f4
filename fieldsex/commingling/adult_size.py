"""What a bone's size proves about its age: an infant cannot supply a bone of adult size."""

from collections.abc import Iterator
from functools import cache

from fieldsex.commingling.mni import Piece
from fieldsex.methods.normal_model.ranges import compute_curve, compute_plausible_limits
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, load_reference
from fieldsex.parsing.ages import ADULT, AGE_CLASSES, ANY_AGE, Span, overlap
from fieldsex.records.burial import SCORED_STATUSES, Burial, Fragment, Measurement

CHILD = AGE_CLASSES.index("child")
_EARLY_GROWING = ("midshaft", "_dens_", "mandible_")  # in these, a young child is already near a small adult


def find_outgrown_values(burial: Burial, piece: Piece, oldest: int) -> Iterator[tuple[Fragment, Measurement]]:
    """Yield the values that are plausible for an adult, but too large for the class `oldest` (child or younger)."""
    for fragment in piece.fragments:
        for measurement in fragment.measurements:
            sizes = _compute_largest_sizes().get((burial.condition_of(fragment) == "calcined", measurement.key))
            if sizes and measurement.status in SCORED_STATUSES:
                infant, child, adult = sizes
                if (child if oldest == CHILD else infant) < (measurement.value or 0) <= adult:
                    yield fragment, measurement


def narrow_age_by_size(burial: Burial, piece: Piece) -> Piece:
    """Take from a piece's age the classes that it is too large for. An age recorded on the bone itself stands."""
    if not piece.is_measured:
        return piece
    oldest = next((oldest for oldest in (CHILD, CHILD - 1) if any(find_outgrown_values(burial, piece, oldest))), None)
    if oldest is None:
        return piece
    by_size: Span = oldest + 1, ADULT[1]
    has_own_age = piece.age != ANY_AGE and any(fragment.age for fragment in piece.fragments)
    return piece.with_age(overlap([piece.age, by_size]) or (piece.age if has_own_age else by_size))


@cache
def _compute_largest_sizes() -> dict[tuple[bool, str], tuple[float, float, float]]:
    """Return the most that an infant, a child and an adult can measure, by (is calcined, measurement key)."""
    references = [load_reference(name) for name in REFERENCE_NAMES]
    plausible, sizes = compute_plausible_limits(references), {}
    for reference in references:
        for key in reference.keys:
            curve = compute_curve(reference, key)
            middle = (curve.female + curve.male) / 2  # a child of eleven can be as large as a small woman
            young = (middle, curve.high) if any(part in key for part in _EARLY_GROWING) else (curve.low, middle)
            sizes[reference.condition == "calcined", key] = *young, plausible[reference.condition][key][1]
    return sizes
