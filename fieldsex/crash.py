"""Write the log of an unexpected error."""

import time
import traceback

from fieldsex import __version__
from fieldsex.files import find_home_folder


def log_crash(error: BaseException) -> str:
    """Log the plain traceback, with no local variables, since users send the log on. Return what to tell the user."""
    details = "".join(traceback.format_exception(error))
    path = find_home_folder() / "logs" / time.strftime("error-%Y%m%d-%H%M%S.log")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"fieldsex {__version__}\n{details}", "utf-8", "replace")
    except OSError as failure:
        return f"The details could not be written to {path}: {failure.strerror}. The error was {error!r}."
    return f"To report the error, send this file: {path}"
