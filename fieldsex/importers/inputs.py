"""Reading whatever files the user names: tables, meshes and folders of meshes."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label, join_first_few
from fieldsex.importers import meshes
from fieldsex.importers.tables.mapping import ColumnMapping
from fieldsex.importers.tables.reading import Table, TableReader
from fieldsex.parsing.scan_names import parse_scan_name
from fieldsex.progress import Progress, pause_garbage_collection, track_stage
from fieldsex.records.burial import Burial


@dataclass(frozen=True)
class Inputs:
    """The burials in some files, with notes on how they were read and the meshes that failed."""

    table: Table
    failures: tuple[str, ...]  # a message for each mesh that could not be measured

    @property
    def burials(self) -> tuple[Burial, ...]:
        return self.table.burials

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.notes


@pause_garbage_collection()
def read_files(
    paths: Iterable[str | Path],
    *,
    condition: str = "",
    element: str = "",
    side: str = "",
    age: str = "",
    mapping: ColumnMapping | None = None,
    progress: Progress = None,
) -> Inputs:
    """Read tables and meshes into one set of burials.

    A bad table stops the reading. A bad mesh does not, unless nothing else is left.
    """
    reader, failures = TableReader(condition, element, side, age, mapping), []
    named = (path for given in map(Path, paths) for path in (meshes.list_meshes(given) if given.is_dir() else [given]))
    files = list({path.resolve(): path for path in named}.values())
    labels = _label_scans([path for path in files if path.suffix.lower() in meshes.MESH_SUFFIXES], reader)
    stages = len(files) + 1  # the last gathers their rows into burials
    for done, path in enumerate(files):
        track_stage(progress, done, stages)(0, 1)
        if path not in labels:
            reader.add_table(path)
            continue
        try:
            bone = meshes.measure(path, reader.element, reader.side)
        except FieldsexError as error:
            failures.append(str(error))
        else:
            reader.add_scan(labels[path], bone, path.name)
    if failures and len(failures) == len(files):
        raise FieldsexError("\n".join(failures))
    advance = track_stage(progress, len(files), stages)
    table = reader.build_table(advance)
    advance(1, 1)
    return Inputs(table, tuple(failures))


def _label_scans(paths: list[Path], reader: TableReader) -> dict[Path, str]:
    """Name each scan's burial. One label in two folders is two burials, unless the folders are named after bones."""
    labels = {path: clean_label(parse_scan_name(path.name)[0]) or _label_after_folder(path) for path in paths}
    folders: dict[str, dict[Path, Path]] = defaultdict(dict)
    for path, label in labels.items():
        folder = path.resolve().parent
        while folder.name and not parse_scan_name(folder.name)[0]:  # such as "left femora"
            folder = folder.parent
        folders[label][path] = folder
    repeated_labels = [label for label, folder_of_path in folders.items() if len(set(folder_of_path.values())) > 1]
    for label in repeated_labels:
        folder_of_path = folders[label]
        shared_depth = len(os.path.commonprefix([folder.parts for folder in folder_of_path.values()]))
        for path, folder in folder_of_path.items():
            labels[path] = "/".join((*folder.parts[shared_depth:], label))
    if repeated_labels:
        reader.add_note(
            "Scans in different folders have the same label, and were read as different burials: "
            f"{join_first_few(repeated_labels)}. If they are one person's, put them in one folder."
        )
    return labels


def _label_after_folder(path: Path) -> str:
    """Label a scan such as `grave 12/femur_left.obj`. The file's name stays, as a folder may hold several people."""
    return f"{path.resolve().parent.name}/{path.stem}"
