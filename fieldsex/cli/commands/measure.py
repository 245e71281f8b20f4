from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldsex.cli.console import ElementOption, Json, SideOption, app, print_json, print_table, progress_bar, tell
from fieldsex.errors import FieldsexError

if TYPE_CHECKING:
    from fieldsex.records.burial import Fragment


@app.command()
def measure(
    meshes: Annotated[list[Path], typer.Argument(metavar="MESH...", help="OBJ, PLY or STL files, or folders of them.")],
    element: ElementOption = "",
    side: SideOption = "",
    json: Json = False,
) -> None:
    """Take a scanned long bone's 61 measurements.

    Example: fieldsex measure "grave 12 femur.obj"
    """
    from fieldsex.importers import meshes as geometry
    from fieldsex.parsing.options import parse_bone_options

    element, side = parse_bone_options(element, side)
    paths = [path for given in meshes for path in (geometry.meshes_in(given) if given.is_dir() else [given])]
    measured, failures = [], []
    with progress_bar("Measuring") as progress:
        for done, path in enumerate(paths):
            progress(done, len(paths))
            try:
                measured.append((path, geometry.measure(path, element, side)))
            except FieldsexError as error:
                failures.append(str(error))
    if json:
        print_json(
            [
                {"file": str(path), "element": bone.element, "side": bone.side, "values": _values(bone)}
                for path, bone in measured
            ]
        )
    else:
        for path, bone in measured:
            _show(path, bone)
    tell(*(f"{path}: {bone.note}" for path, bone in measured if bone.note), *failures)
    if failures:
        raise typer.Exit(2)


def _values(bone: "Fragment") -> dict[str, float | None]:
    return {taken.key.removeprefix(f"{bone.element}_"): taken.value for taken in bone.measurements}


def _show(path: Path, bone: "Fragment") -> None:
    from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS

    values = _values(bone)
    print(f"{path}: {bone.side or 'unsided'} {bone.element}, greatest distance {values['max_distance']:.1f} mm")
    rows = []
    for kind in (key.removesuffix("_50") for key in values if key.endswith("_50") and not key.startswith("angle")):
        measure = MEASUREMENT_TYPES[f"{bone.element}_{kind}_50"]
        digits = {"": 3, "mm⁴": 0}.get(measure.unit, 1)
        cells = (f"{values[f'{kind}_{level}']:8.{digits}f}" for level in SECTION_LEVELS)
        rows.append([measure.name.removesuffix(" at 50%"), measure.unit, *cells])
    print_table(["section", "unit", *(f"{level:7}%" for level in SECTION_LEVELS)], rows)
    angles = " + ".join(f"{value:.1f}" for key, value in values.items() if key.startswith("angle"))
    print(f"bending, from section to section: {angles} = {values['bending']:.1f}°\n")
