"""Files that ship with the package, and writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fieldsex.errors import FieldsexError


def find_bundled_folder(folder: str) -> Path:
    """Find `models_onnx` or `migrations`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which takes the place of `path` only once it is complete and on disk."""
    scratch = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        scratch.touch()
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        remedy = (
            "If it is open in Excel or a PDF reader, close it; otherwise choose a folder that you may write to."
            if isinstance(error, PermissionError)
            else "Check that the folder exists and that the disk has room."
        )
        raise FieldsexError(f"Cannot write {path}: {error.strerror or error}.", remedy) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
