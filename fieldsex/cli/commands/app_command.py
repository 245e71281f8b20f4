"""`fieldsex` with no command, `fieldsex start` and `fieldsex demo`: the ways to start the app."""

from pathlib import Path
from typing import Annotated

import typer

from fieldsex import __version__
from fieldsex.cli.console import print_notices, show_progress
from fieldsex.cli.shared_options import DEFAULT_SEASON, SeasonOption, program
from fieldsex.errors import FieldsexError


@program.callback(invoke_without_command=True)
def fieldsex(
    context: typer.Context,
    db: SeasonOption = DEFAULT_SEASON,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Record burials, estimate sex from bone measurements and find commingling, offline.

    With no command, it opens the season in this folder, or offers to start one.

    Example: fieldsex --db narde.db
    """
    if version:
        print(f"fieldsex {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        _require_terminal()
        _run_app(db)
    else:
        context.default_map = {context.invoked_subcommand: {"db": db}}


@program.command()
def start() -> None:
    """Choose among your recent seasons, start a new one, or try the demo. This is what a double-click opens.

    Example: fieldsex start
    """
    _require_terminal()
    _run_app(None)


@program.command()
def demo() -> None:
    """Try the app on a simulated season, which is thrown away afterwards.

    Example: fieldsex demo
    """
    from tempfile import TemporaryDirectory

    from fieldsex.demo import write_demo

    _require_terminal()
    with TemporaryDirectory(prefix="fieldsex-demo-", ignore_cleanup_errors=True) as folder:
        with show_progress("Simulating a cemetery"):
            path = write_demo(Path(folder, "demo.db"))
        _run_app(path, demo=True)


def _require_terminal() -> None:
    import sys

    if not (sys.stdin and sys.stdin.isatty()):
        raise FieldsexError(
            "The app needs a terminal to read keys from.", "`fieldsex --help` lists the other commands."
        )


def _run_app(path: Path | None, demo: bool = False) -> None:
    from fieldsex.progress import pause_garbage_collection

    with pause_garbage_collection():
        from fieldsex.tui.app import run_app

    field_app = run_app(path, demo)
    if field_app.farewell:
        print_notices(field_app.farewell)
    raise typer.Exit(field_app.return_code or int(bool(field_app.farewell)))
