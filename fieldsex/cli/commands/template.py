from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import Force, app, tell


@app.command()
def template(
    out: Annotated[Path, typer.Argument(metavar="OUT.xlsx", help="A new workbook.")], force: Force = False
) -> None:
    """Write a blank recording sheet, with definitions and validation.

    Example: fieldsex template blank.xlsx
    """
    from fieldsex.reports.excel.template import write_template

    write_template(out, force)
    tell(f"Wrote {out}. Fill in its first sheet, then run `fieldsex sex` on it.")
