"""A blank of a form: what it shows, and what filling it in gives."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fieldsex.parsing.bones import parse_choice


class FormField(NamedTuple):
    label: str
    text: str
    fill: Callable[[str], Any]  # from typed text to the change; it raises FieldsexError for text that will not do
    hint: str = ""  # a few words beside it
    help: str = ""  # a sentence or two, shown while it is being filled in
    options: Callable[[str], Sequence[str]] | None = None  # what a text may be completed to
    heading: bool = False  # it names the record of the blanks below. Enter passes it, so that no value renames it


def make_form_field(
    label: str,
    value: object,
    change: Callable[[Any], Any],
    read: Callable[[str], Any] | Sequence[str] = str.strip,
    hint: str = "",
    help: str = "",
) -> FormField:
    """`read` turns text into the value that `change` takes, or lists the values, of which a letter picks one."""
    if isinstance(value, bool):
        return make_form_field(
            label, "yes" if value else "no", lambda word: change(word == "yes"), ("yes", "no"), hint, help
        )
    text = "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
    if callable(read):
        return FormField(label, text, lambda typed: change(read(typed)), hint, help)
    return FormField(
        label, text, lambda typed: change(parse_choice(typed, read)), hint or ", ".join(read), help, lambda _: read
    )


def parse_path(text: str) -> Path:
    """A file dragged onto the terminal arrives in quotes, or with its spaces escaped."""
    text = text.strip().strip("\"'")
    return Path(os.path.expanduser(text if os.sep == "\\" else text.replace("\\ ", " ")))  # noqa: PTH111


def complete_path(text: str) -> list[str]:
    """The entries of the folder that a half-typed path is in, spelt as the path began. Folders end in a separator."""
    folder = text.removesuffix(os.path.basename(text))  # noqa: PTH119
    try:
        with os.scandir(parse_path(folder)) as entries:
            return sorted(folder + e.name + os.sep * e.is_dir() for e in entries if not e.name.startswith("."))
    except (OSError, ValueError):
        return []
