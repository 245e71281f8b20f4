"""The command line. Commands import what they need when they run, so that `--help` stays instant."""

import os
import pkgutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from fieldsex.cli import commands
from fieldsex.cli.console import print_notices
from fieldsex.errors import FieldsexError
from fieldsex.user_warnings import redirect_warnings

STOPPED = 130  # the exit status after Ctrl+C


def main(arguments: list[str] | None = None) -> None:
    try:
        with _recognise_ctrl_c(), redirect_warnings(print_notices):
            _run_program(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        print_notices("Stopped. Nothing is left half written.")
        sys.exit(STOPPED)
    except FieldsexError as error:
        print_notices(str(error))
        sys.exit(2)
    except Exception as error:
        from fieldsex.crash import log_crash

        print_notices(f"fieldsex has stopped on an unexpected error. {log_crash(error)}")
        sys.exit(3)


def _run_program(arguments: list[str]) -> None:
    from fieldsex.cli.shared_options import program

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and idle threads spin on few cores
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    if sys.platform == "win32":
        from fieldsex.cli.windows_arguments import mend_arguments

        arguments = mend_arguments(arguments)
    program(arguments, prog_name="fieldsex")


@contextmanager
def _recognise_ctrl_c() -> Iterator[None]:
    """Raise KeyboardInterrupt after a Ctrl+C, though Typer turns it into an exit and some imports into an error."""
    was_pressed = False

    def interrupt(*_: object) -> None:
        nonlocal was_pressed
        was_pressed = True
        raise KeyboardInterrupt

    usual_handler = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except (Exception, SystemExit) as error:
        has_finished = isinstance(error, SystemExit) and error.code != STOPPED
        if was_pressed and not has_finished:
            raise KeyboardInterrupt from error
        raise
    finally:
        signal.signal(signal.SIGINT, usual_handler)
