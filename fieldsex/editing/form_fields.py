"""One row of a form: what it shows, and what happens to text that is typed into it."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fieldsex.editing.entry_text import format_field_value
from fieldsex.editing.typed_values import parse_field
from fieldsex.records.fields import Field

_LINE_BREAK = " | "  # stands between the lines of a note while it is edited on one line


class FormField(NamedTuple):
    label: str
    text: str
    submit: Callable[[str], Any]  # from typed text to the change; it raises FieldsexError for text that will not do
    hint: str = ""  # a few words beside it
    help: str = ""  # a sentence or two, shown while it is being filled in
    complete: Callable[[str], Sequence[str]] | None = None  # lists what typed text may be completed to
    is_heading: bool = False  # it names the record of the rows below. Enter skips it, so that no value renames that


def make_form_field(
    field: Field, value: object, change: Callable[[Any], Any], parse: Callable[[str], Any] | None = None
) -> FormField:
    """Make the row for a declared field. `change` gets the parsed value, and `parse` replaces the field's parser."""
    options = field.scale.options or getattr(field.scale, "usual", ())
    shown = format_field_value(field, value)

    def submit(text: str) -> Any:
        if "\n" in shown:
            text = text.replace(_LINE_BREAK, "\n")
        return change(parse(text) if parse else parse_field(field, text))

    hint, complete = field.hint or ", ".join(options), (lambda _: options) if options else None
    return FormField(field.label, shown.replace("\n", _LINE_BREAK), submit, hint, field.help, complete)


def parse_path(text: str) -> Path:
    """A file that is dragged onto the terminal arrives in quotes, or with its spaces escaped."""
    text = text.strip().strip("\"'")
    return Path(os.path.expanduser(text if os.sep == "\\" else text.replace("\\ ", " ")))  # noqa: PTH111


def complete_path(text: str) -> list[str]:
    """List the folder that a half-typed path is in, spelt as the path began. Folders end in a separator."""
    folder = text.removesuffix(os.path.basename(text))  # noqa: PTH119
    try:
        with os.scandir(parse_path(folder)) as entries:
            visible = [entry for entry in entries if not entry.name.startswith(".")]
            return sorted(folder + entry.name + (os.sep if entry.is_dir() else "") for entry in visible)
    except (OSError, ValueError):
        return []
