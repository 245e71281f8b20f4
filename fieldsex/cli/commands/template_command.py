"""`fieldsex template`: a blank recording sheet."""

from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import print_notices
from fieldsex.cli.shared_options import ForceOption, program


@program.command()
def template(
    out: Annotated[Path, typer.Argument(metavar="OUT.xlsx", help="A new workbook.")], force: ForceOption = False
) -> None:
    """Write a blank recording sheet, with definitions and validation.

    Example: fieldsex template blank.xlsx
    """
    from fieldsex.reports.excel.template import write_template

    write_template(out, force)
    print_notices(f"Wrote {out}. Fill in its first sheet, then run `fieldsex sex` on it.")
