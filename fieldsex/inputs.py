"""Whatever the user names: tables, meshes and folders of meshes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fieldsex import geometry
from fieldsex.anatomy.scan_names import read_scan_name
from fieldsex.bulk import Progress, in_bulk
from fieldsex.burial import Burial
from fieldsex.errors import FieldsexError
from fieldsex.tables.reading import Reader, Table


@dataclass(frozen=True)
class Inputs:
    table: Table
    failures: tuple[str, ...]  # a message for each mesh that could not be measured

    @property
    def burials(self) -> tuple[Burial, ...]:
        return self.table.burials

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.notes


@in_bulk()
def read_files(
    paths: Iterable[str | Path],
    *,
    condition: str = "",
    element: str = "",
    side: str = "",
    progress: Progress = None,
) -> Inputs:
    """A bad table stops the reading. A bad mesh does not, unless nothing else is left."""
    reader, failures = Reader(condition, element, side), []
    named = (path for given in map(Path, paths) for path in (geometry.meshes_in(given) if given.is_dir() else [given]))
    files = list({path.resolve(): path for path in named}.values())
    for done, path in enumerate(files):
        if progress:
            progress(done, len(files))
        if path.suffix.lower() not in geometry.MESH_SUFFIXES:
            reader.add_table(path)
            continue
        try:
            bone = geometry.measure(path, reader.element, reader.side)
        except FieldsexError as error:
            failures.append(str(error))
        else:
            reader.add_scan(read_scan_name(path.name)[0] or _folder_label(path), bone, path.name)
    if failures and len(failures) == len(files):
        raise FieldsexError("\n".join(failures))
    if progress:
        progress(len(files), len(files))
    return Inputs(reader.table(), tuple(failures))


def _folder_label(path: Path) -> str:
    """For `grave 12/femur_left.obj`. The file's name stays in, since the folder need not hold one person."""
    return f"{path.resolve().parent.name}/{path.stem}"
