"""Write and read a laptop's snapshot, which is its season file, gzipped.

Gzip's checksum shows any byte that a stick loses or changes.
"""

import gzip
import os
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from fieldsex.errors import FieldsexError
from fieldsex.files import write_atomically
from fieldsex.storage import database as season_file
from fieldsex.storage.database import (
    UPDATE_ADVICE,
    copy_database,
    is_current,
    migrate,
)
from fieldsex.storage.ids import make_id
from fieldsex.storage.revisions import Revision, RevisionLog
from fieldsex.storage.season import Season
from fieldsex.storage.stored_fields import KINDS, find_fault

SUFFIX = ".fieldsex"
LIMIT = 1000 * 2**20  # unpacked: ten times a season of 100,000 fragments typed one by one
_BLOCK = 2**20


def make_file_name(season: Season, attempt: int = 0) -> str:
    """Name a snapshot. There is one for each season file on each laptop."""
    stem = f"{season.laptop}-{make_id(season.author, os.fspath(season.path.resolve()), season_file.FORMAT)[:8]}"
    return f"{stem}-{attempt + 1}{SUFFIX}" if attempt else stem + SUFFIX


def write(season: Season, path: Path) -> None:
    """Write a snapshot of the season, whole or not at all."""
    with write_atomically(path) as scratch, TemporaryDirectory() as folder:
        copy_database(season.log.database, plain := Path(folder, "season.db"))
        with plain.open("rb") as source, gzip.open(scratch, "wb", compresslevel=1) as packed:
            shutil.copyfileobj(source, packed, _BLOCK)


def read(path: Path, season: Season) -> tuple[list[Revision], int]:
    """Return the revisions that the season lacks, and how many the snapshot has in all."""
    name = Path(path.name)
    try:
        with TemporaryDirectory() as folder, closing(_unpack(path, Path(folder, "season.db"))) as database:
            if not is_current(database, name):
                migrate(database, name)
            log = RevisionLog(database, name)
            news, size = log.read_missing_from(season.log), log.find_last_arrival()
        cause = next(filter(None, map(_find_unknown_content, news)), "")
    except (EOFError, zlib.error, gzip.BadGzipFile, sqlite3.Error, AttributeError, TypeError, ValueError) as error:
        raise FieldsexError(
            f"{name} is cut short, damaged or not a snapshot.",
            "If it is a laptop's, sync again on that laptop; once every laptop has its work, delete the file.",
        ) from error
    except OSError as error:
        raise FieldsexError(f"{name} cannot be read: {error.strerror}.") from error
    if cause:
        raise FieldsexError(f"{name} holds what this fieldsex does not know: {cause}.", UPDATE_ADVICE)
    return news, size


def _unpack(path: Path, plain: Path) -> sqlite3.Connection:
    with gzip.open(path) as packed, plain.open("wb") as unpacked:
        while block := packed.read(_BLOCK):
            unpacked.write(block)
            if unpacked.tell() > LIMIT:
                raise FieldsexError(f"{path.name} unpacks to more than {LIMIT >> 20} MB, the limit for a snapshot.")
        if not unpacked.tell():
            raise EOFError
    return sqlite3.connect(plain, isolation_level=None)


def _find_unknown_content(revision: Revision) -> str:
    """Name what this version cannot store, if anything. An edit does not say its kind, so it must suit some kind."""
    orjson.loads(revision.replaces)
    for fields in orjson.loads(revision.records).values():
        kind = fields.get("is")
        if kind is not None and kind not in KINDS:
            return f"a record of the kind {kind!r}"
        if kind and (cause := find_fault(fields, kind)):
            return cause
        if not kind and all(find_fault(fields, kind) for kind in KINDS):
            return f"a change to {', '.join(fields)}"
    return ""
