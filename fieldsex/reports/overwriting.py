"""Which files may be replaced: those that fieldsex wrote and that nobody has changed since.

A workbook or a PDF shows this itself, on any laptop, because other programs save these formats in their own way.
A CSV, JSON or SQLite file cannot, so each laptop keeps the checksums of those that it wrote.
"""

import hashlib
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from fieldsex.errors import FieldsexError

WORKBOOK_MARK = "Written by fieldsex"


def may_replace(path: Path) -> bool:
    """Say whether writing to `path` would lose nothing of the user's. An unreadable file may not be replaced."""
    try:
        if not path.is_file() or path.stat().st_size == 0:
            return True
        if path.suffix.lower() == ".xlsx":
            return _is_own_workbook(path)
        if path.suffix.lower() == ".pdf":
            return _is_own_pdf(path)
        return _locate_checksum_record(path).exists()
    except (OSError, KeyError, zipfile.BadZipFile, zlib.error):
        return False


def check_replaceable(path: Path, force: bool = False) -> None:
    """Refuse to go on if writing to `path` could lose the user's work."""
    if not force and not may_replace(path):
        raise FieldsexError(
            f"{path} is already there and may hold your own work: it is not a file that fieldsex knows as its own, "
            "or it has been changed since.",
            "Choose another name, or add --force to replace it.",
        )


def check_reference_folder(folder: Path, force: bool = False) -> None:
    """Refuse to train into a folder where a file that is not a reference has the name of one."""
    from fieldsex.methods.cards import read_card
    from fieldsex.methods.trait_sex import MODEL_NAMES

    if force:
        return
    for name in MODEL_NAMES:
        model, card = folder / f"{name}.json", folder / f"{name}.card.json"
        try:
            checksum = read_card(name, folder).checksums.get(model.name)
        except FieldsexError:
            check_replaceable(card)
            checksum = None
        with suppress(OSError):
            if hashlib.sha256(model.read_bytes()).hexdigest() == checksum:
                continue
        check_replaceable(model)


def remember_written(path: Path) -> None:
    """Note a CSV, JSON or SQLite file as fieldsex's own. If that fails, replacing it later takes --force."""
    with suppress(OSError):
        record = _locate_checksum_record(path)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()


def _locate_checksum_record(path: Path) -> Path:
    """Return the path of the empty file, named after this file's checksum, that marks it as written here."""
    from fieldsex.files import find_home_folder

    with path.open("rb") as file:
        return find_home_folder() / "written" / hashlib.file_digest(file, "sha256").hexdigest()


def _is_own_workbook(path: Path) -> bool:
    """Any program that saves it again gives it its own version number or a table of shared strings."""
    with zipfile.ZipFile(path) as book:
        parts = book.namelist()
        if "xl/sharedStrings.xml" in parts or b"<AppVersion>12.0000<" not in book.read("docProps/app.xml"):
            return False
        if WORKBOOK_MARK.encode() in book.read("docProps/core.xml"):
            return True
        # Version 0.1.0 left no mark, but its results have headers of their own.
        return any(b"<t>fieldsex_sex</t>" in book.read(part) for part in parts if part.startswith("xl/worksheets/"))


def _is_own_pdf(path: Path) -> bool:
    """A reader that saves comments either appends a second index or writes the whole file with its own header."""
    with path.open("rb") as file:  # by lines, since a catalogue can have 100 MB
        if b"ReportLab" not in file.read(100):
            return False
        marks = [line for line in file if b"startxref" in line or b"/Creator (" in line]
    content = b"".join(marks)
    return re.search(rb"/Creator \(fieldsex \d", content) is not None and content.count(b"startxref") == 1
