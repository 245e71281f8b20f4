"""Folders on this laptop: where seasons are kept, which a cloud service copies, and which drives are plugged in."""

import getpass
import os
import re
import string
import sys
from pathlib import Path

_CLOUD_FOLDER = re.compile(
    r"(OneDrive|Dropbox)( - .+| \(.+\))?|Google Drive|My Drive|iCloudDrive|Mobile Documents|CloudStorage|Nextcloud"
)
_REMOVABLE_DRIVE, _FIXED_DRIVE = 2, 3  # as Windows numbers them


def find_cloud_folder(path: Path) -> Path | None:
    """Return the folder of OneDrive, Dropbox or the like that holds this path, going by its usual name."""
    path = path.resolve()
    return next((folder for folder in (path, *path.parents) if _CLOUD_FOLDER.fullmatch(folder.name)), None)


def warn_of_cloud_folder(season: Path) -> str:
    """Return a warning if a cloud service copies this season, or else a blank."""
    if not (folder := find_cloud_folder(season)):
        return ""
    return (
        f"This season is in {folder.name}, which may copy it while it is being written and so damage it. Close "
        "fieldsex and move the season's folder out of it. To share work through the cloud, sync with a folder there."
    )


def find_seasons_folder() -> Path:
    """Return the folder for new seasons: in the user's documents or, if a cloud service copies those, their home."""
    from platformdirs import user_documents_path

    documents = user_documents_path()
    return Path.home() / "fieldsex-seasons" if find_cloud_folder(documents) else documents / "fieldsex"


def list_drives() -> dict[Path, bool]:
    """Return each drive other than the system's own, and whether it is known to be removable, as a stick is."""
    if sys.platform == "win32":
        import ctypes

        roots = (f"{letter}:\\" for letter in string.ascii_uppercase if f"{letter}:" != os.environ.get("SYSTEMDRIVE"))
        kinds = {Path(root): ctypes.windll.kernel32.GetDriveTypeW(root) for root in roots}
        local = (root for root, kind in kinds.items() if kind in (_REMOVABLE_DRIVE, _FIXED_DRIVE))
        return {root: kinds[root] == _REMOVABLE_DRIVE for root in local if os.access(root, os.W_OK)}
    places = (Path("/Volumes"), Path("/media", getpass.getuser()), Path("/run/media", getpass.getuser()))
    mounts = (mount for place in places for mount in sorted(place.glob("*")))
    return {mount: True for mount in mounts if os.access(mount, os.W_OK) and os.path.ismount(mount)}
