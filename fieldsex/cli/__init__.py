"""The command line. Commands import what they need when they run, so that `--help` stays instant."""

import os
import pkgutil
import sys
from importlib import import_module

from fieldsex.cli import commands
from fieldsex.cli.console import print_notices
from fieldsex.cli.shared_options import program
from fieldsex.errors import FieldsexError
from fieldsex.user_warnings import redirect_warnings


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and idle threads spin on few cores
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    arguments = sys.argv[1:] if arguments is None else arguments
    if sys.platform == "win32":
        from fieldsex.cli.windows_arguments import mend_arguments

        arguments = mend_arguments(arguments)
    try:
        with redirect_warnings(print_notices):
            program(arguments, prog_name="fieldsex")
    except FieldsexError as error:
        print_notices(str(error))
        sys.exit(2)
    except Exception as error:
        from fieldsex.crash import log_crash

        print_notices(f"fieldsex has stopped on an unexpected error. {log_crash(error)}")
        sys.exit(3)
