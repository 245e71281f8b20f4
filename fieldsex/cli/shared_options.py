"""The program that the commands join, and the options that several of them take."""

from pathlib import Path
from typing import Annotated

import typer

program = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

DEFAULT_SEASON = Path("season.db")
SeasonOption = Annotated[Path, typer.Option("--db", metavar="PATH", help="The season file.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Say what would come in, and change nothing.")]
PaperOption = Annotated[str, typer.Option("--paper", metavar="SIZE", help="A4 or Letter.")]
KnownTableArgument = Annotated[Path, typer.Argument(help="A table with a `sex` column.")]
SiteOption = Annotated[str | None, typer.Option("--site", metavar="CODE", help="Only this site, or the burial's site.")]
ConditionOption = Annotated[
    str, typer.Option("--condition", metavar="NAME", help="unburnt, charred or calcined, where the file does not say.")
]
AgeOption = Annotated[
    str, typer.Option("--age", metavar="AGE", help="Such as adult, child or 30-40, where the file gives no age.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the output even if it is not fieldsex's own file.")]
RegionOption = Annotated[
    str | None, typer.Option("--region", metavar="NAME", help="africa, americas, asia_pacific, europe or modern.")
]
ElementOption = Annotated[str, typer.Option("--element", metavar="BONE", help="The bone of a scan or of its table.")]
SideOption = Annotated[str, typer.Option("--side", metavar="SIDE", help="The side of a scan: left or right.")]
