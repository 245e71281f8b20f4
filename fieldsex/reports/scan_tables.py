"""The measurements of a scanned bone, as a table and as JSON."""

from pathlib import Path

from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.records.burial import Fragment

_DECIMAL_PLACES = {"": 3, "mm⁴": 0}  # by unit; otherwise 1


def convert_scan(path: Path, bone: Fragment) -> dict[str, object]:
    """Return the bone as a JSON object."""
    return {"file": str(path), "element": bone.element, "side": bone.side, "values": _map_values(bone)}


def name_scan(path: Path, bone: Fragment) -> str:
    length = _map_values(bone)["max_distance"]
    return f"{path}: {bone.side or 'unsided'} {bone.element}, greatest distance {length:.1f} mm"


def tabulate_sections(bone: Fragment) -> tuple[list[str], list[list[str]]]:
    """Return the headers, and a row for each property of a cross-section with its value at every level."""
    values, rows = _map_values(bone), []
    for name in (key.removesuffix("_50") for key in values if key.endswith("_50") and not key.startswith("angle")):
        kind = MEASUREMENT_TYPES[f"{bone.element}_{name}_50"]
        places = _DECIMAL_PLACES.get(kind.unit, 1)
        cells = (f"{values[f'{name}_{level}']:8.{places}f}" for level in SECTION_LEVELS)
        rows.append([kind.name.removesuffix(" at 50%"), kind.unit, *cells])
    return ["section", "unit", *(f"{level:7}%" for level in SECTION_LEVELS)], rows


def describe_bending(bone: Fragment) -> str:
    values = _map_values(bone)
    angles = " + ".join(f"{value:.1f}" for key, value in values.items() if key.startswith("angle"))
    return f"bending, from section to section: {angles} = {values['bending']:.1f}°"


def _map_values(bone: Fragment) -> dict[str, float | None]:
    """Return the values by their keys without the bone's name."""
    return {take.key.removeprefix(f"{bone.element}_"): take.value for take in bone.measurements}
