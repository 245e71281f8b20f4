"""Profiles: what the headers and codes of a known spreadsheet layout mean. Each is one TOML file in `layouts/`.

    condition = "unburnt"             # what the measurement headers imply, where a table does not say
    recognised_by = ["Inst", "ID"]    # headers that only this layout has together

    [columns]                         # a header, and any header that fieldsex knows, or "ignore" or "label_prefix"
    "F1 li" = "femur_length_left"

    [units]
    "F1 li" = "cm"

    [codes.sex]                       # what the cells of a field's column stand for
    0 = "M"

The headers of measurements and of ignored columns count in every table. All else counts only in a sheet of this layout.
"""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from fieldsex.errors import FieldsexError

PROFILE_FOLDER = Path(__file__).with_name("layouts")


@dataclass(frozen=True, eq=False)
class Profile:
    """One layout. The fields are the keys of its file."""

    condition: str = ""
    headers_called: str = "these headers"  # in the sentence "calcined bone, as these headers imply"
    recognised_by: list[str] = field(default_factory=list)  # without any, one of its measurement headers is enough
    columns: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    codes: dict[str, dict[str, str]] = field(default_factory=dict)


def read_profile(path: Path) -> Profile:
    """Read a profile from its TOML file."""
    import tomllib

    try:
        return Profile(**tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError, TypeError) as error:
        raise FieldsexError(f"{path.name} cannot be read as a profile: {error}.", "Correct the file.") from error


@cache
def load_known_profiles() -> tuple[Profile, ...]:
    """Return the profiles that come with fieldsex."""
    return tuple(map(read_profile, sorted(PROFILE_FOLDER.glob("*.toml"))))


@cache
def list_aliases(key: str) -> tuple[str, ...]:
    """Return the headers under which the known layouts have this measurement, such as FHD."""
    profiles = load_known_profiles()
    return tuple(header for profile in profiles for header, meaning in profile.columns.items() if meaning == key)
