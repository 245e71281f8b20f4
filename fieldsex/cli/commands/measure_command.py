"""`fieldsex measure`: the measurements of scanned bones."""

from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import print_json, print_notices, print_table, show_progress
from fieldsex.cli.shared_options import ElementOption, JsonOption, SideOption, program
from fieldsex.errors import FieldsexError


@program.command()
def measure(
    meshes: Annotated[list[Path], typer.Argument(metavar="MESH...", help="OBJ, PLY or STL files, or folders of them.")],
    element: ElementOption = "",
    side: SideOption = "",
    json: JsonOption = False,
) -> None:
    """Take a scanned long bone's 61 measurements.

    Example: fieldsex measure "grave 12 femur.obj"
    """
    from fieldsex.importers import meshes as geometry
    from fieldsex.parsing.options import parse_bone_options
    from fieldsex.reports import scan_tables

    element, side = parse_bone_options(element, side)
    paths = [path for given in meshes for path in (geometry.list_meshes(given) if given.is_dir() else [given])]
    measured, failures = [], []
    with show_progress("Measuring") as progress:
        for done, path in enumerate(paths):
            progress(done, len(paths))
            try:
                measured.append((path, geometry.measure(path, element, side)))
            except FieldsexError as error:
                failures.append(str(error))
    if json:
        print_json([scan_tables.convert_scan(path, bone) for path, bone in measured])
    else:
        for path, bone in measured:
            print(scan_tables.name_scan(path, bone))
            print_table(*scan_tables.tabulate_sections(bone))
            print(scan_tables.describe_bending(bone), end="\n\n")
    print_notices(*(f"{path}: {bone.note}" for path, bone in measured if bone.note), *failures)
    if failures:
        raise typer.Exit(2)
