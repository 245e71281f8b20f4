"""What adults measure: each sex's curve, and the limits beyond which a value must be a mistake."""

import math
from collections.abc import Sequence

from fieldsex.anatomy import LONG_BONES, MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.results import Curve

Limits = dict[str, tuple[float, float]]

ANY_SIZE = (1e-9, 1e12)  # the limits of a measurement that no reference covers
IMPLAUSIBLE = 4.0  # SDs beyond both sexes
SHRINKAGE = 0.85  # calcined over unburnt size, about the mean of the measurements that both references have
_MARGIN = 1.15  # widens limits that are carried over from the other condition
# Recorded but never scored: 4 SD beyond both sexes in Cavazzuti et al. 2019.
_CALCINED_UNSCORED = {"axis_dens_transverse": (6.2, 12.9), "talus_head_neck_length": (7.5, 37.0)}
# Lengths that only stature equations take, and the scored length within a few per cent of each.
_NEAREST_LENGTH = {
    "humerus_total_length": "humerus_length",
    "radius_parallel_length": "radius_length",
    "tibia_medial_length": "tibia_condylomalleolar_length",
}


def compute_curve(reference: Reference, key: str) -> Curve:
    """Return the two sexes' medians and the spread of one measurement, with a range for drawing them."""
    index = reference.keys.index(key)
    spread = math.sqrt(reference.within[index, index] + reference.side[index, index] + reference.between[index, index])
    female, male = (math.exp(reference.mean[index] + sex * reference.difference[index]) for sex in (-0.5, 0.5))
    low, high = min(female, male) * math.exp(-1.7 * spread), max(female, male) * math.exp(1.7 * spread)
    return Curve(key, female, male, spread, low, high)


def compute_plausible_limits(references: Sequence[Reference]) -> dict[str, Limits]:
    """Return the lowest and highest plausible value, by condition and key.

    Where a condition has no reference for a measurement, the other condition's limits are scaled.
    """
    limits: dict[str, Limits] = {"calcined": dict(_CALCINED_UNSCORED), "unburnt": {}}
    for reference in references:
        for key in reference.keys:
            curve = compute_curve(reference, key)
            reach = math.exp(IMPLAUSIBLE * curve.spread)
            low, high = min(curve.female, curve.male) / reach, max(curve.female, curve.male) * reach
            other = limits[reference.condition].get(key, (low, high))
            limits[reference.condition][key] = min(low, other[0]), max(high, other[1])
    calcined, unburnt = limits["calcined"], limits["unburnt"]
    unburnt |= {key: unburnt[nearest] for key, nearest in _NEAREST_LENGTH.items() if key not in unburnt}
    # The sources disagree on which of these two is which, so either's range is allowed for both.
    lows, highs = zip(calcined["patella_height"], calcined["patella_width"], strict=True)
    calcined["patella_height"] = calcined["patella_width"] = min(lows), max(highs)
    for level in SECTION_LEVELS:
        between_axes = unburnt[f"ulna_imin_{level}"][0], unburnt[f"ulna_imax_{level}"][1]
        unburnt |= {f"ulna_ix_{level}": between_axes, f"ulna_iy_{level}": between_axes}
        unburnt |= {f"{bone}_arper_{level}": (0.4, 1.005) for bone in LONG_BONES}
    calcined, unburnt = _scale_limits(unburnt, SHRINKAGE) | calcined, _scale_limits(calcined, 1 / SHRINKAGE) | unburnt
    charred = {key: (calcined[key][0], high) for key, (_, high) in unburnt.items()}
    return {"calcined": calcined, "unburnt": unburnt, "charred": charred, "": charred}


def _scale_limits(known: Limits, factor: float) -> Limits:
    """Scale limits by a linear factor, and widen them by _MARGIN."""
    return {
        key: (
            low * (factor / _MARGIN) ** MEASUREMENT_TYPES[key].power,
            high * (factor * _MARGIN) ** MEASUREMENT_TYPES[key].power,
        )
        for key, (low, high) in known.items()
    }
