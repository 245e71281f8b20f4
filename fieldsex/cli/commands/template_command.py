"""`fieldsex template`: a blank recording sheet."""

from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import print_notices
from fieldsex.cli.shared_options import ForceOption, PaperOption, program


@program.command()
def template(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="An .xlsx file to type into, or a .pdf file to print.")],
    paper: PaperOption = "A4",
    force: ForceOption = False,
) -> None:
    """Write a blank recording sheet for Excel, or blank forms to print.

    Example: fieldsex template blank.xlsx
    """
    from fieldsex.reports.file_kinds import check_suffix
    from fieldsex.reports.overwriting import check_replaceable

    if check_suffix(out, (".xlsx", ".pdf")) == ".pdf":
        from fieldsex.reports.pdf.blank_forms import write_blank_forms

        check_replaceable(out, force)
        write_blank_forms(out, paper)
        print_notices(f"Wrote {out}: forms for an inhumation and for a cremation.")
    else:
        from fieldsex.reports.excel.template import write_template

        write_template(out, force)
        print_notices(f"Wrote {out}. Fill in its first sheet, then run `fieldsex sex` on it.")
