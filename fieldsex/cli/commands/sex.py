import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldsex.cli.console import (
    SEASON,
    AgeOption,
    ConditionOption,
    Db,
    ElementOption,
    Force,
    Json,
    RegionOption,
    SideOption,
    app,
    print_table,
    progress_bar,
    tell,
    wrapped,
)
from fieldsex.cli.opening import read_asking, season_burials
from fieldsex.errors import FieldsexError
from fieldsex.progress import pause_garbage_collection

if TYPE_CHECKING:
    from fieldsex.assessment import Findings
    from fieldsex.records.burial import Burial

_SITES_TOLD = 5


@app.command()
@pause_garbage_collection()
def sex(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Tables, meshes or folders of meshes. With none, the season."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write a new .xlsx, .csv, .json or .pdf file.")
    ] = None,
    json: Json = False,
    force: Force = False,
    condition: ConditionOption = "",
    age: AgeOption = "",
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="The lowest probability that names a sex; usually 0.65.")
    ] = None,
    prior_male: Annotated[
        float | None, typer.Option(metavar="P", help="The expected share of men; usually 0.5.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="The method that gives the headline: see `fieldsex methods`.")
    ] = "fieldsex",
    region: RegionOption = None,
    calibrate: Annotated[
        bool | None,
        typer.Option("--calibrate/--no-calibrate", help="Fit each site's size to its own people; usually on."),
    ] = None,
    reference: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder from `fieldsex train`.")] = None,
    element: ElementOption = "",
    side: SideOption = "",
    db: Db = SEASON,
) -> None:
    """Estimate the sex of everyone in tables, scans or the season.

    Example: fieldsex sex graves.xlsx -o sexed.xlsx
    """
    from fieldsex.assessment import assess
    from fieldsex.reports import json_entries as listing
    from fieldsex.reports import terminal as screen
    from fieldsex.reports.excel import annotated
    from fieldsex.reports.phrases import describe_open_conflicts

    if out:
        annotated.check_output(out, [*(files or ()), db], force)
    inputs = read_asking(files, condition, element, side, age) if files else None
    burials = inputs.burials if inputs else _season(db, bool(condition or age or element or side))
    settings = {"threshold": threshold, "prior_male": prior_male, "region": region, "calibrate": calibrate}
    findings = assess(burials, method=method, reference=reference, **settings)  # type: ignore[arg-type]
    warnings = describe_open_conflicts(findings)
    if out:
        with progress_bar(f"Writing {out.name}") as progress:
            warnings += annotated.write_results(findings, inputs.table if inputs else None, out, progress, force)
        warnings.append(f"Wrote {out}: {screen.summary(findings)}")
    if json:
        sys.stdout.writelines(map(bytes.decode, listing.json_pieces(findings)))
    elif not out:
        headers, rows, below = screen.table(listing.entries(findings), shutil.get_terminal_size().columns - 1)
        print_table(headers, rows)
        print("\n".join(["", *below, wrapped(screen.summary(findings))]))
    tell(*dict.fromkeys(warnings))
    _advise(findings)
    if inputs and inputs.failures:
        raise typer.Exit(2)


def _season(db: Path, has_file_options: bool) -> "list[Burial]":

    if has_file_options:
        raise FieldsexError("--condition, --age, --element and --side describe a file.", "Name one, or leave them out.")
    if not db.exists():
        raise FieldsexError(f"There is no season at {db}.", "Name a table or a scan, as in: fieldsex sex graves.xlsx")
    return season_burials(db)


def _advise(findings: "Findings") -> None:
    from fieldsex.reports.calibration_text import advise_on_one_sex, describe_calibration

    fits = findings.sites.values()
    used = [describe_calibration(fit) for fit in fits if fit.site.region or (fit.site.calibrated and fit.sizes)]
    if len(used) > _SITES_TOLD:
        more = len(used) - _SITES_TOLD + 1
        used[-more:] = [f"What was assumed for {more:,} more sites is in the output of -o and --json."]
    tell(*used, *(fit.advice for fit in fits if fit.advice), *advise_on_one_sex(findings.sites))
