"""Doing for a Windows command line what other systems' shells do."""

import glob
import re
from pathlib import Path

# In "E:\my dig\" the backslash escapes the closing quotation mark, which then arrives with the rest of the line.
_SWALLOWED_QUOTE = re.compile(r'([^"]*[\\:][^"]*)"( [^"]*)?')


def mend_arguments(arguments: list[str]) -> list[str]:
    """Expand * and ?, and mend a quoted folder that ends in a backslash."""
    mended = []
    for argument in arguments:
        if swallowed := _SWALLOWED_QUOTE.fullmatch(argument):
            mended += [f"{swallowed[1]}\\", *(swallowed[2] or "").split()]
        else:
            mended += _expand_wildcards(argument) or [argument]
    return mended


def _expand_wildcards(argument: str) -> list[str]:
    """Return the files that match, without Excel's lock files. Square brackets are part of a name on Windows."""
    if "*" not in argument and "?" not in argument:
        return []
    paths = glob.glob(argument.replace("[", "[[]"))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return sorted(path for path in paths if not Path(path).name.startswith("~$"))
