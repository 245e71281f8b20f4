"""`fieldsex import`: adding files to the season."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.column_questions import MapOption, ProfileOption, build_mapping
from fieldsex.cli.console import print_notices, show_progress
from fieldsex.cli.opening import ask_region, open_season_to_add_to, parse_region, read_inputs
from fieldsex.cli.shared_options import (
    DEFAULT_SEASON,
    AgeOption,
    ConditionOption,
    DryRunOption,
    ElementOption,
    RegionOption,
    SeasonOption,
    SideOption,
    program,
)
from fieldsex.formatting import join_first_few
from fieldsex.progress import pause_garbage_collection


@program.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables, meshes or folders of meshes.")],
    dry_run: DryRunOption = False,
    update: Annotated[
        bool, typer.Option("--update", help="Replace stored values with the file's where they differ.")
    ] = False,
    condition: ConditionOption = "",
    age: AgeOption = "",
    map_options: MapOption = None,
    profile: ProfileOption = None,
    region: RegionOption = None,
    element: ElementOption = "",
    side: SideOption = "",
    db: SeasonOption = DEFAULT_SEASON,
) -> None:
    """Add tables or scans to the season. Importing the same file again adds nothing.

    A table that cannot be read stops the whole import. A scan that cannot be measured is left out and named.

    Example: fieldsex import graves.xlsx --condition calcined
    """
    from fieldsex.anatomy import REGIONS

    region = parse_region(region) if region else ""
    is_new_season = not db.exists()
    with pause_garbage_collection():
        inputs = read_inputs(files, condition, element, side, age, mapping=build_mapping(map_options, profile))
        burials, has_unread_scans = inputs.burials, bool(inputs.failures)
        del inputs  # the files' cells would otherwise stay in memory
    needs_region = is_new_season and not dry_run and any(not burial.site.region for burial in burials)
    if needs_region and not region:
        region = ask_region()
    if region:
        burials = tuple(
            replace(burial, site=replace(burial.site, region=burial.site.region or region)) for burial in burials
        )
    summary = f"Import {join_first_few((file.name for file in files), 3)}"
    season = open_season_to_add_to(db, is_new_season, dry_run)
    with season:
        with show_progress("Importing") as progress:
            outcome = season.import_burials(burials, update=update, dry_run=dry_run, progress=progress, summary=summary)
        print(outcome)  # before the backup on closing, so that a Ctrl+C there does not hide that it is imported
    if needs_region and not region:
        print_notices(
            "No region is set. Estimates from unburnt bone are better with one: import again with --region NAME "
            f"({', '.join(REGIONS)}), or choose it in the site's settings in the app."
        )
    if has_unread_scans:
        raise typer.Exit(2)
