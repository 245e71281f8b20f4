"""Applying profiles to a sheet: the known layouts', and then the user's own, which are remembered."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.files import find_home_folder, write_atomically
from fieldsex.importers.tables.headers import Header, normalise_header, read_profile_meaning, split_side, split_unit
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.remarks import quote
from fieldsex.importers.tables.roles import FIELD_OF_ROLE, MEASUREMENT, ONE_BONE
from fieldsex.importers.tables.row_records import parse_bone_state
from fieldsex.parsing.ages import age_span
from fieldsex.parsing.bones import parse_bone
from fieldsex.parsing.profiles import Profile, format_profile, load_known_profiles, merge_profiles, read_profile
from fieldsex.records.observations import find_scale

_CODE_READERS: dict[str, Callable[[str], object]] = {"age": age_span, "element": parse_bone, ONE_BONE: parse_bone_state}
MEANING_ADVICE = (
    "Give a measurement such as femur_length_left, with cm after it if need be; a field such as burial, side, sex or "
    "age; or note, or ignore. `fieldsex template blank.xlsx` lists the measurements."
)


@dataclass(frozen=True)
class ColumnMapping:
    """What the user says that columns mean, and where such answers are remembered."""

    profile: Profile = field(default_factory=Profile)
    saved_in: Path | None = None  # the folder of remembered profiles; with none, nothing is remembered
    asks_everything: bool = False  # someone can answer, so stop also for questions that could be passed over
    reviews: bool = False  # stop to show the columns even if there is no question
    must_match: tuple[str, ...] = ()  # headers that were typed, so that one which no sheet has is a mistake

    def with_answers(self, answers: Profile) -> "ColumnMapping":
        return replace(self, profile=merge_profiles(self.profile, answers), reviews=False)


def parse_map_options(lines: Iterable[str]) -> Profile:
    """Read lines such as "F1 li=femur_length_left", and codes such as "sex:1=M", as a profile."""
    profile = Profile()
    for line in lines:
        name, equals, meaning = (part.strip() for part in line.rpartition("="))
        if not (name and equals):
            raise FieldsexError(f"{quote(line)} is not a mapping.", 'Write it as in --map "F1 li=femur_length_left".')
        role, colon, code = name.partition(":")
        if colon and not code.startswith(" ") and _can_have_codes(role):
            profile.codes.setdefault(role, {})[code] = meaning
        else:
            profile.columns[name] = meaning
    return profile


def _can_have_codes(role: str) -> bool:
    families = (ONE_BONE, "fusion", "union")
    return role in FIELD_OF_ROLE or f"tooth_{role}" in FIELD_OF_ROLE or role in MEASUREMENT_TYPES or role in families


def check_meaning(header: str, meaning: str) -> Header:
    """Return what the user says that a header means, or refuse a meaning that is not known."""
    if known := read_profile_meaning(meaning):
        return known
    raise FieldsexError(
        f"{quote(meaning)}, given for {quote(header)}, is nothing that fieldsex records.", MEANING_ADVICE
    )


def check_code(role: str, code: str, meaning: str) -> None:
    """Refuse a meaning that the field cannot hold. A code that means itself stays unread, and a blank is dropped."""
    if not _can_have_codes(role):
        raise FieldsexError(f"There is no field {quote(role)} to give codes for.", "Name one such as sex, age or side.")
    if meaning in ("", code):
        return
    if role in _CODE_READERS:
        if _CODE_READERS[role](meaning) is None:
            raise FieldsexError(f"{quote(meaning)} cannot be read as {role}.", "Write it as you would in the table.")
    elif declared := FIELD_OF_ROLE.get(role) or FIELD_OF_ROLE.get(f"tooth_{role}"):
        declared.scale.parse(meaning, role)
    else:
        find_scale(role if role in MEASUREMENT_TYPES else "fusion_femur_head").parse(meaning, role)


def check_profile(profile: Profile) -> None:
    """Refuse a profile with any meaning that is not known."""
    for header, meaning in profile.columns.items():
        check_meaning(header, meaning)
    for role, codes in profile.codes.items():
        for code, meaning in codes.items():
            check_code(role, code, meaning)


def apply_known_profiles(layout: Layout) -> None:
    """Give the sheet the codes and the further headers of each known layout that it has."""
    for profile in load_known_profiles():
        if not _has_layout_of(layout, profile):
            continue
        _add_codes(layout, profile)
        meanings = {normalise_header(header): meaning for header, meaning in profile.columns.items()}
        shared = {normalise_header(header): meaning for header, meaning in profile.columns_if_recognised.items()}
        for column, name in enumerate(layout.names):
            header = read_profile_meaning(meanings.get(normalise_header(name), ""))
            if header and not header.key and header not in layout.headers:  # a column of the role's own name wins
                layout.headers[column] = header
            text, unit = split_unit(name.casefold())
            for plain, side in split_side(text) if shared else ():
                if header := read_profile_meaning(shared.get(normalise_header(plain), "")):
                    layout.headers[column] = header._replace(
                        side=side, unit=unit, implies=profile.condition, profile=profile
                    )


def _has_layout_of(layout: Layout, profile: Profile) -> bool:
    """Say whether the sheet has the headers that the profile is recognised by, and measurements of its kind."""
    if not profile.recognised_by:
        return any(header and header.profile is profile for header in layout.headers)
    names = set(map(normalise_header, layout.names))
    conditions = {header.implies for header in layout.headers if header} - {""}
    has_headers = names.issuperset(map(normalise_header, profile.recognised_by))
    return has_headers and (not profile.condition or conditions == {profile.condition})


def _add_codes(layout: Layout, profile: Profile) -> None:
    for role, codes in profile.codes.items():
        layout.codes.setdefault(role, {}).update({code.strip().casefold(): meaning for code, meaning in codes.items()})


def find_profile_folder() -> Path:
    """Return the folder in which confirmed mappings are remembered."""
    return find_home_folder() / "profiles"


def find_saved_path(layout: Layout, folder: Path) -> Path:
    """Return the file in which the mapping for these headers is remembered, in whatever order they stand."""
    names = sorted(
        {normalise_header(name) for name in layout.names if not name.casefold().startswith("fieldsex_")} - {""}
    )
    return folder / f"{hashlib.sha256('|'.join(names).encode()).hexdigest()[:12]}.toml"


def choose_mapping(layout: Layout, mapping: ColumnMapping) -> Path | None:
    """Give the layout the user's profile, over any that is remembered for its headers. Return the latter's file."""
    path = find_saved_path(layout, mapping.saved_in) if mapping.saved_in else None
    saved = [read_profile(path)] if path and path.exists() else []
    layout.mapping = merge_profiles(*saved, mapping.profile)
    return path if saved else None


def apply_users_mapping(layout: Layout) -> None:
    """Give the columns the meanings and units that the user has stated."""
    meanings = {normalise_header(header): meaning for header, meaning in layout.mapping.columns.items()}
    units = {normalise_header(header): unit for header, unit in layout.mapping.units.items()}
    _add_codes(layout, layout.mapping)
    for column, header in enumerate(layout.headers):
        by_letter, name = map(normalise_header, layout.list_spellings(column))
        if meaning := meanings.get(by_letter) or meanings.get(name):
            stated = check_meaning(layout.name(column), meaning)
            own_unit = (header and header.unit) or split_unit(layout.name(column))[1]
            header = stated._replace(unit=stated.unit or own_unit) if stated.role == MEASUREMENT else stated
            layout.confirmed.add(column)
        if header and name in units:
            header = header._replace(unit=units[name])
            layout.confirmed.add(column)
        layout.headers[column] = header


def save_mapping(layout: Layout, folder: Path) -> Path | None:
    """Remember the part of the user's mapping that concerns this sheet. Return the file, unless it was up to date."""
    columns = range(len(layout.headers))
    names = {normalise_header(name) for column in columns for name in layout.list_spellings(column)}
    coded = {word for header in layout.headers if header for word in (header.role, header.key, *header.key.split())}
    coded |= {word.partition("_")[0] for word in coded} | layout.roles.keys()
    mapping = layout.mapping
    own = Profile(
        mapping.condition,
        columns={name: meaning for name, meaning in mapping.columns.items() if normalise_header(name) in names},
        units={name: unit for name, unit in mapping.units.items() if normalise_header(name) in names},
        codes={role: codes for role, codes in mapping.codes.items() if role in coded},
    )
    path, text = find_saved_path(layout, folder), format_profile(own)
    if not (own.columns or own.units or own.codes) or (path.exists() and path.read_text("utf-8") == text):
        return None
    folder.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as scratch:
        scratch.write_text(text, "utf-8")
    return path
