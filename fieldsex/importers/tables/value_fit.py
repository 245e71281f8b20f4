"""Whether a column's values could be those of a measurement or a score."""

from collections.abc import Sequence

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.importers.tables.cells import read_size
from fieldsex.records.observations import parse_observation

_SAMPLE = 200  # values are enough to judge a column by


def list_sizes(texts: Sequence[str]) -> list[float]:
    """Return the column's numbers, or none if it is mostly words."""
    sample = [text for text in texts[:_SAMPLE] if text != "0"]
    sizes = [size for text in sample if (size := read_size(text)) > 0]
    negatives = sum(read_size(text) < 0 for text in sample if text not in ("-1", "-9", "-99", "-999"))  # not "missing"
    return sizes if 2 * len(sizes) >= len(sample) and not negatives else []


def measure_fit(texts: Sequence[str], key: str, unit: str = "") -> float | None:
    """Return the share of the values that are plausible, burnt or not, or None if fieldsex has no range for them."""
    if MEASUREMENT_TYPES[key].is_score:
        observations = [parse_observation(text, key) for text in texts[:_SAMPLE]]
        return sum(not one or one[0] is not None for one in observations) / max(len(observations), 1)
    if not (sizes := list_sizes(texts)):
        return 0
    from fieldsex.assessment.settings import load_plausible_limits

    ranges = [limits[key] for limits in load_plausible_limits("").values() if key in limits]
    factor = 10 if unit == "cm" else 1
    plausible = sum(any(low <= size * factor <= high for low, high in ranges) for size in sizes)
    return plausible / len(sizes) if ranges else None
