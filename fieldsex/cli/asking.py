"""Reading the files that a command names, with a question where they do not say whether the bone is burnt."""

import sys
from pathlib import Path

from fieldsex.anatomy.typed import parse_condition
from fieldsex.cli.console import progress_bar, tell
from fieldsex.inputs import Inputs, read_files
from fieldsex.tables import ConditionNeeded


def read_asking(files: list[Path], condition: str, element: str = "", side: str = "") -> Inputs:
    """Also tells the user how they were read, and which meshes failed."""
    try:
        with progress_bar("Reading") as progress:
            inputs = read_files(files, condition=condition, element=element, side=side, progress=progress)
    except ConditionNeeded as need:
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        tell(need.problem)
        while not condition:
            print("Where the file does not say, is it unburnt, charred or calcined? ", end="", file=sys.stderr)
            sys.stderr.flush()
            if not (answer := sys.stdin.readline().strip()):
                raise
            condition = parse_condition(answer) or ""
        return read_asking(files, condition, element, side)
    for message in (*inputs.notes, *inputs.failures):
        tell(message)
    return inputs
