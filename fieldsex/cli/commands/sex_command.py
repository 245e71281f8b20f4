"""`fieldsex sex`: estimates for tables, scans or the season."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldsex.cli.column_questions import MapOption, ProfileOption, build_mapping
from fieldsex.cli.console import print_notices, print_table, show_progress, wrap_for_terminal
from fieldsex.cli.opening import load_burials, read_inputs
from fieldsex.cli.shared_options import (
    DEFAULT_SEASON,
    AgeOption,
    ConditionOption,
    ElementOption,
    ForceOption,
    JsonOption,
    RegionOption,
    SeasonOption,
    SideOption,
    program,
)
from fieldsex.errors import FieldsexError
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.progress import pause_garbage_collection

if TYPE_CHECKING:
    from fieldsex.assessment import Findings
    from fieldsex.records.burial import Burial


@program.command()
@pause_garbage_collection()
def sex(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Tables, meshes or folders of meshes. With none, the season."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write a new .xlsx, .csv, .json or .pdf file.")
    ] = None,
    json: JsonOption = False,
    force: ForceOption = False,
    condition: ConditionOption = "",
    age: AgeOption = "",
    map_options: MapOption = None,
    profile: ProfileOption = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="The lowest probability that names a sex; usually 0.65.")
    ] = None,
    prior_male: Annotated[
        float | None, typer.Option(metavar="P", help="The expected share of men; usually 0.5.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="The method that gives the headline: see `fieldsex methods`.")
    ] = HEADLINE_METHOD,
    region: RegionOption = None,
    calibrate: Annotated[
        bool | None,
        typer.Option("--calibrate/--no-calibrate", help="Fit each site's size to its own people; usually on."),
    ] = None,
    reference: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder from `fieldsex train`.")] = None,
    element: ElementOption = "",
    side: SideOption = "",
    db: SeasonOption = DEFAULT_SEASON,
) -> None:
    """Estimate the sex of everyone in tables, scans or the season.

    Example: fieldsex sex graves.xlsx -o sexed.xlsx
    """
    from fieldsex.assessment import assess
    from fieldsex.reports.calibration_text import describe_sites_briefly
    from fieldsex.reports.json_entries import encode_entries
    from fieldsex.reports.phrases import describe_open_conflicts
    from fieldsex.reports.results_file import check_results_path, write_results
    from fieldsex.reports.tally import count_people

    if out:
        check_results_path(out, [*(files or ()), db], force)
    inputs = (
        read_inputs(files, condition, element, side, age, mapping=build_mapping(map_options, profile))
        if files
        else None
    )
    burials = inputs.burials if inputs else _load_season(db, bool(condition or age or element or side))
    table, has_failures = (inputs.table if inputs and out else None), bool(inputs and inputs.failures)
    del inputs  # a large table's cells are kept only to be written out again
    settings = {"threshold": threshold, "prior_male": prior_male, "region": region, "calibrate": calibrate}
    with show_progress("Estimating") as progress:
        findings = assess(burials, method=method, reference=reference, progress=progress, **settings)  # type: ignore[arg-type]
    warnings = describe_open_conflicts(findings)
    if out:
        with show_progress(f"Writing {out.name}") as progress:
            warnings += write_results(findings, table, out, progress, force)
        warnings.append(f"Wrote {out}: {count_people(findings).describe()}")
    if json:
        sys.stdout.writelines(map(bytes.decode, encode_entries(findings)))
    elif not out:
        _print_estimates(findings)
    print_notices(*dict.fromkeys(warnings), *describe_sites_briefly(findings.sites))
    if has_failures:
        raise typer.Exit(2)


def _load_season(db: Path, has_file_options: bool) -> "list[Burial]":
    if has_file_options:
        raise FieldsexError("--condition, --age, --element and --side describe a file.", "Name one, or leave them out.")
    if not db.exists():
        raise FieldsexError(f"There is no season at {db}.", "Name a table or a scan, as in: fieldsex sex graves.xlsx")
    return load_burials(db)


def _print_estimates(findings: "Findings") -> None:
    from fieldsex.reports.tally import count_people
    from fieldsex.reports.terminal import tabulate_estimates

    table = tabulate_estimates(findings, shutil.get_terminal_size().columns - 1)
    print_table(table.headers, table.rows)
    print("", *table.footnotes, wrap_for_terminal(count_people(findings).describe()), sep="\n")
