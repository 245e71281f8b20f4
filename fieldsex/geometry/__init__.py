"""From a scanned long bone to its 61 measurements. The mesh libraries load only when a mesh is read."""

from pathlib import Path
from typing import cast

from fieldsex.anatomy import LONG_BONES
from fieldsex.anatomy.scan_names import MESH_SUFFIXES
from fieldsex.anatomy.typed import find_element, parse_side
from fieldsex.burial import Fragment, Side, natural_order
from fieldsex.errors import FieldsexError

__all__ = ["MESH_SUFFIXES", "measure", "meshes_in", "overrides"]


def measure(path: str | Path, element: str = "", side: str = "") -> Fragment:
    """Measure the whole femur, humerus, tibia or ulna in an OBJ, PLY or STL file, in millimetres.

    The bone, its side and its proximal end are told from its shape, unless `element` or `side` is given.
    """
    from fieldsex.geometry.scan import measure_scan

    return measure_scan(Path(path), *overrides(element, side))


def overrides(element: str, side: str) -> tuple[str, Side]:
    """The long bone and the side that the user's words name, blank where there are none."""
    found_element, found_side = find_element(element), parse_side(side)
    if element and found_element not in LONG_BONES:
        raise FieldsexError(f"A scan cannot be measured as {element!r}.", f"Give one of {', '.join(LONG_BONES)}.")
    if found_side is None:
        raise FieldsexError(f"{side!r} is not a side.", "Give left or right.")
    return found_element or "", cast(Side, found_side)


def meshes_in(folder: Path) -> list[Path]:
    """The meshes in a folder and below it, in natural order, without the hidden `._` copies that macOS leaves."""
    found = [path for path in folder.rglob("[!.]*") if path.suffix.lower() in MESH_SUFFIXES and path.is_file()]
    if not found:
        raise FieldsexError(f"{folder} holds no mesh.", "Give OBJ, PLY or STL files, or a folder of them.")
    return sorted(found, key=lambda path: natural_order(str(path)))
