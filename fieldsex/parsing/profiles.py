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
Users write the same format for their own sheets, and there every line counts.
"""

from dataclasses import asdict, dataclass, field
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
    columns_if_recognised: dict[str, str] = field(default_factory=dict)  # headers that other layouts use otherwise
    units: dict[str, str] = field(default_factory=dict)
    codes: dict[str, dict[str, str]] = field(default_factory=dict)


def read_profile(path: Path) -> Profile:
    """Read a profile from its TOML file."""
    import tomllib

    advice = 'Correct the file. It has a line [columns], and under that lines such as "F1 li" = "femur_length_left".'
    try:
        profile = Profile(**tomllib.loads(path.read_text("utf-8-sig")))
        tables = (profile.columns, profile.columns_if_recognised, profile.units, *profile.codes.values())
        if not all(isinstance(meaning, str) for table in tables for meaning in table.values()):
            raise ValueError("every meaning must be in quotation marks, and so must a header with a dot in it")
        if not {"mm", "cm"}.issuperset(profile.units.values()):
            raise ValueError('a unit is "mm" or "cm"')
        if profile.condition not in ("", "unburnt", "charred", "calcined"):
            raise ValueError('the condition is "unburnt", "charred" or "calcined"')
    except OSError as error:
        raise FieldsexError(f"Cannot read {path}: {error.strerror}.", "Check its name.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise FieldsexError(f"{path} cannot be read as a profile: {error}.", advice) from error
    return profile


def format_profile(profile: Profile) -> str:
    """Write a profile as TOML, without the keys that are blank."""
    import tomli_w

    blank = asdict(Profile())
    return tomli_w.dumps({key: value for key, value in asdict(profile).items() if value != blank[key]})


def merge_profiles(*profiles: Profile) -> Profile:
    """Join users' profiles into one. Where they differ, the later one wins."""
    merged = Profile(next((profile.condition for profile in reversed(profiles) if profile.condition), ""))
    for profile in profiles:
        merged.columns.update(profile.columns | profile.columns_if_recognised)
        merged.units.update(profile.units)
        for role, codes in profile.codes.items():
            merged.codes.setdefault(role, {}).update(codes)
    return merged


@cache
def load_known_profiles() -> tuple[Profile, ...]:
    """Return the profiles that come with fieldsex."""
    return tuple(map(read_profile, sorted(PROFILE_FOLDER.glob("*.toml"))))


@cache
def _index_aliases() -> dict[str, tuple[str, ...]]:
    aliases: dict[str, tuple[str, ...]] = {}
    for profile in load_known_profiles():
        for header, meaning in profile.columns.items():
            aliases[meaning] = (*aliases.get(meaning, ()), header)
    return aliases


def list_aliases(key: str) -> tuple[str, ...]:
    """Return the headers under which the known layouts have this measurement, such as FHD."""
    return _index_aliases().get(key, ())
