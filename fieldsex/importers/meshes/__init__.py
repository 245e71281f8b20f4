"""From a scanned long bone to its 61 measurements. The geometry loads only when a mesh is read."""

import os
from pathlib import Path

from fieldsex.errors import FieldsexError
from fieldsex.parsing.options import parse_bone_options
from fieldsex.parsing.scan_names import MESH_SUFFIXES
from fieldsex.records.burial import Fragment, natural_order

__all__ = ["MESH_SUFFIXES", "measure", "list_meshes"]

_SYSTEM_FOLDERS = {"$recycle.bin", "recycler", "recycled", "system volume information", "__macosx", "lost+found"}


def measure(path: str | Path, element: str = "", side: str = "") -> Fragment:
    """Measure the whole femur, humerus, tibia or ulna in an OBJ, PLY or STL file, in millimetres.

    The bone, its side and its proximal end are told from its shape, unless `element` or `side` is given.
    """
    from fieldsex.importers.meshes.scan import measure_scan

    return measure_scan(Path(path), *parse_bone_options(element, side))


def list_meshes(folder: Path) -> list[Path]:
    """List the meshes in a folder and below it, in natural order, but for hidden files and what is in the bin."""
    meshes = []
    for parent, folders, files in os.walk(folder):
        folders[:] = filter(_belongs_to_user, folders)
        meshes += [
            Path(parent, name) for name in files if _belongs_to_user(name) and name.lower().endswith(MESH_SUFFIXES)
        ]
    if not meshes:
        raise FieldsexError(f"{folder} holds no mesh.", "Give OBJ, PLY or STL files, or a folder of them.")
    return sorted(meshes, key=lambda path: natural_order(str(path)))


def _belongs_to_user(name: str) -> bool:
    """Say whether a file or folder is the user's, and not one that the system keeps, such as `.Trashes`."""
    return not name.startswith(".") and name.casefold() not in _SYSTEM_FOLDERS
