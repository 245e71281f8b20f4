"""From a scanned long bone to its 61 measurements. The mesh libraries load only when a mesh is read."""

from pathlib import Path

from fieldsex.anatomy.scan_names import MESH_SUFFIXES
from fieldsex.burial import Fragment

__all__ = ["MESH_SUFFIXES", "measure"]


def measure(path: str | Path, element: str = "", side: str = "") -> Fragment:
    """Measure the whole femur, humerus, tibia or ulna in an OBJ, PLY or STL file, in millimetres.

    The bone, its side and its proximal end are told from its shape, unless `element` or `side` is given.
    """
    from fieldsex.geometry.scan import measure_scan

    return measure_scan(Path(path), element, side)
