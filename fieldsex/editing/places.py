"""The places that the app offers: seasons to open, a folder for a new one, and a stick to sync with."""

import re
from contextlib import suppress
from pathlib import Path

from fieldsex.editing import preferences
from fieldsex.errors import FieldsexError
from fieldsex.folders import list_drives
from fieldsex.storage.snapshots import SUFFIX

SEASON_FILE = "season.db"
_MOST_RECENT_SEASONS = 12
_BAD_FOLDER_NAME = re.compile(
    r'.*[<>:"/\\|?*\x00-\x1f].*|.*\.|.{61,}|(con|prn|aux|nul|com\d|lpt\d)(\..*)?', re.IGNORECASE
)


def remember_season(path: Path) -> None:
    recent = dict.fromkeys([str(path.resolve()), *preferences.recall("recent seasons").splitlines()])
    preferences.remember("recent seasons", "\n".join(list(recent)[:_MOST_RECENT_SEASONS]))


def list_seasons(seasons_folder: Path) -> list[Path]:
    """Return the seasons that were opened last, and then any others in the folder for seasons."""
    recent = map(Path, preferences.recall("recent seasons").splitlines())
    others = sorted(path.resolve() for pattern in ("*.db", "*/*.db") for path in seasons_folder.glob(pattern))
    paths = dict.fromkeys([*recent, *(path for path in others if path.parent.suffix != ".backups")])
    return [path for path in paths if _exists(path)]


def name_season(path: Path) -> str:
    return path.absolute().parent.name if path.name == SEASON_FILE else path.stem


def make_season_folder(seasons_folder: Path, name: str) -> Path:
    """Make a folder for a new season, and return the path that its file is to have."""
    if not name or _BAD_FOLDER_NAME.fullmatch(name):
        raise FieldsexError("That cannot be a folder's name.", "Use up to 60 letters, digits and spaces.")
    path = seasons_folder / name / SEASON_FILE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FieldsexError(f"Cannot make the folder {path.parent}: {error.strerror}.") from error
    if path.exists():
        raise FieldsexError(f"There is already a season called {name}.", "Choose another name, or Esc and open it.")
    return path


def suggest_sync_folder() -> str:
    """Return the folder last synced with if it is there, or else a drive with a crew's work, or else a stick."""
    last, drives = preferences.recall("sync folder"), list_drives()
    if last and _exists(Path(last)):
        return last
    crews = (file.parent for drive in drives for pattern in ("*", "*/*") for file in drive.glob(pattern + SUFFIX))
    with suppress(OSError, StopIteration):
        return str(next(crews))
    return next((str(drive) for drive, is_removable in drives.items() if is_removable), last)


def _exists(path: Path) -> bool:
    """Say whether a path is there. A drive that is not ready counts as missing."""
    try:
        return path.exists()
    except OSError:
        return False
