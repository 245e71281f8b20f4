"""Write the log of an unexpected error."""

import time
import traceback

from fieldsex import __version__
from fieldsex.files import find_home_folder


def log_crash(error: BaseException | str) -> str:
    """Log an error, or a traceback that is already text. Return what to tell the user."""
    details = error if isinstance(error, str) else "".join(traceback.format_exception(error))
    path = find_home_folder() / "logs" / time.strftime("error-%Y%m%d-%H%M%S.log")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"fieldsex {__version__}\n{details}", "utf-8", "replace")
    except OSError as failure:
        last_line = details.strip().rpartition("\n")[2]
        return f"The details could not be written to {path}: {failure.strerror}. The error was {last_line}."
    return f"To report the error, send this file: {path}"
