"""Files that ship with the package, and writing a file whole or not at all."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fieldsex.errors import FieldsexError

# On Windows a virus scanner or an indexer holds each new file for a moment, and nobody else may move it meanwhile.
_SECONDS_TO_WAIT = 2.0 if os.name == "nt" else 0.0


def find_bundled_folder(folder: str) -> Path:
    """Find `models_onnx` or `migrations`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def find_home_folder() -> Path:
    """Return the folder for this laptop's own files: its identity, logs, preferences and profiles."""
    if chosen := os.environ.get("FIELDSEX_HOME"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("fieldsex", appauthor=False)


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which takes the place of `path` only once it is complete and on disk."""
    scratch = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        scratch.touch()
        yield scratch
        retry_while_held(lambda: _flush_to_disk(scratch))
        retry_while_held(lambda: scratch.replace(path))
    except OSError as error:
        remedy = (
            "If it is open in Excel or a PDF reader, close it; otherwise choose a folder that you may write to."
            if isinstance(error, PermissionError)
            else "Check that the folder exists and that the disk has room."
        )
        raise FieldsexError(f"Cannot write {path}: {error.strerror or error}.", remedy) from error
    finally:
        with suppress(OSError):
            retry_while_held(scratch.unlink)


def retry_while_held(operation: Callable[[], object]) -> None:
    """Run an operation on a file, and try again for a moment if another program is holding the file."""
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while time.monotonic() < deadline:
        try:
            operation()
        except PermissionError:
            time.sleep(0.05)
        else:
            return
    operation()


def _flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
