"""Headers whose one meaning shows only from the rest of the sheet: its other columns, its name or their values."""

import re

from fieldsex.anatomy import ELEMENTS, LONG_BONES, MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import BONES
from fieldsex.importers.tables.cells import cell_text, read_size, remove_zero_decimal
from fieldsex.importers.tables.headers import (
    Header,
    find_bone,
    find_key_for_bone,
    normalise_header,
    read_header,
    split_unit,
)
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.roles import (
    BURIAL_NAMES,
    FIELD_OF_ROLE,
    INVENTORY_FIELDS,
    MEASUREMENT,
    ONE_BONE,
    ONE_TOOTH,
    PRESENCE,
    RECORD_FIELDS,
    WEIGHT_ROLES,
)
from fieldsex.importers.tables.row_records import parse_bone_state
from fieldsex.importers.tables.value_fit import measure_fit
from fieldsex.parsing.bones import parse_bone
from fieldsex.parsing.header_guesses import guess_roles
from fieldsex.parsing.header_wording import find_english_role, list_english_words, spell_out
from fieldsex.parsing.words import find_element, parse_rite

_BONES_WITH_A_LENGTH = (*LONG_BONES, "radius", "fibula", "clavicle")
OF_SHAFTS = r"diaph|diaf|child|kind|enfant|infan|juv|(sub|non).?adult"  # in a title: lengths may lack the epiphyses
_RUNNING_NUMBER = ("nr", "no", "n", "nº", "num", "number", "lfdnr", "#")


def read_headers_in_context(layout: Layout) -> None:
    """Give a meaning to more of the headers, and take it from those whose values contradict it."""
    columns = [column for column in range(len(layout.cells)) if column not in layout.confirmed]
    for column in columns:
        if (header := layout.headers[column]) and _is_contradicted(layout, column, header):
            layout.headers[column] = None
    roles = {header.role for header in layout.headers if header}
    for column in columns:
        header = layout.headers[column]
        if header is None:
            layout.headers[column] = _read_unknown_header(layout, column, roles)
        elif header.lacks_bone and not header.implies and "element" not in roles:
            layout.headers[column] = _read_with_sheet_name(layout, column)
        elif any(header.role in fields and roles.isdisjoint(list(fields)[:1]) for fields in RECORD_FIELDS.values()):
            layout.headers[column] = None  # such as "enamel hypoplasia" in a table of people
        elif header.role == PRESENCE and "element" not in roles:
            layout.headers[column] = None
    for column, unit in layout.units.items():
        if (header := layout.headers[column]) and header.role == MEASUREMENT and not header.unit:
            layout.headers[column] = header._replace(unit=unit)
    if roles.isdisjoint((*BURIAL_NAMES, "individual", "element")):
        _use_running_number(layout, [column for column in columns if layout.headers[column] is None])


def _is_contradicted(layout: Layout, column: int, header: Header) -> bool:
    """Say whether the column is on another scale than its header's, as a glabella from -2 to 2 is."""
    if header.role in ("lesion", "tooth", "count", "colours", *INVENTORY_FIELDS):
        texts, scale = layout.list_texts(column), FIELD_OF_ROLE[header.role].scale
        return 2 * sum(scale.read(remove_zero_decimal(text)) is None for text in texts) > len(texts)
    if header.role != MEASUREMENT or header.lacks_bone or not MEASUREMENT_TYPES[header.key].is_score:
        return False
    texts = layout.list_texts(column)
    if not texts or header.profile or layout.find_codes(header.key) or header.key.startswith(("fusion", "union")):
        return False
    if layout.is_scored_after_ferembach and not header.key.startswith("ferembach") and texts[0][-1].isdigit():
        return MEASUREMENT_TYPES[header.key].evidence in ("pelvis", "skull")
    has_other_numbers = any(read_size(text) < 0 and not measure_fit([text], header.key) for text in set(texts))
    return has_other_numbers or (len(texts) > 2 and (measure_fit(texts, header.key) or 0) < 0.5)


def _read_unknown_header(layout: Layout, column: int, roles: set[str]) -> Header | None:
    name, texts = layout.name(column), layout.list_texts(column)
    if not texts:
        return None
    plain = normalise_header(name)
    for fields in (*RECORD_FIELDS.values(), INVENTORY_FIELDS):
        for role, field in fields.items():
            is_named = plain in (normalise_header(field.name), normalise_header(field.label))
            fits = (
                all(map(field.scale.read, map(remove_zero_decimal, texts)))
                if fields is INVENTORY_FIELDS
                else next(iter(fields)) in roles
            )
            if is_named and fits and role not in roles:
                return Header(role)
    role = find_english_role(name)
    is_of_one_bone = role == "longest_fragment" and "element" in roles
    if role and not is_of_one_bone and roles.isdisjoint(BURIAL_NAMES if role == "burial" else (role,)):
        roles.add(role)
        return Header(role)
    if plain == "layer" and "spit" not in roles and not roles.isdisjoint(WEIGHT_ROLES):
        return Header("spit")
    if plain.isdigit() and (header := read_header(f"tooth {plain}")) and header.role == ONE_TOOTH:
        return header if all(map(FIELD_OF_ROLE["tooth_state"].scale.read, texts)) else None
    if "element" in roles:
        return _read_for_each_bone(layout, column)
    if layout.mentions(OF_SHAFTS):
        return None
    return _read_bone_header(f"{name} {layout.units.get(column, '')}", texts, roles) or _read_with_sheet_name(
        layout, column
    )


def _read_bone_header(name: str, texts: list[str], roles: set[str]) -> Header | None:
    """Read a bone's name alone: over adult lengths it is the length, and over "present" and "absent" an inventory."""
    name, unit = split_unit(name)
    if not (bone := find_bone(name.strip(" ()[]_"))):
        return None
    if bone.key in BONES and all(len(text) > 3 and parse_bone_state(text) for text in texts):
        return Header(ONE_BONE, bone.key)
    key, may_be_grams = f"{bone.element}_length", not unit and not roles.isdisjoint(WEIGHT_ROLES)
    if bone.element in _BONES_WITH_A_LENGTH and not may_be_grams and (measure_fit(texts, key, unit) or 0) >= 0.9:
        return Header(MEASUREMENT, key, bone.side, unit)
    return None


def _read_with_sheet_name(layout: Layout, column: int) -> Header | None:
    """Read "Max length" in a sheet that is called "Femur"."""
    header = read_header(f"{layout.sheet.name} {layout.name(column)}") if find_bone(layout.sheet.name) else None
    return header if header and header.role == MEASUREMENT and not header.lacks_bone else None


def _read_for_each_bone(layout: Layout, column: int) -> Header | None:
    """Read "Max. head diameter" beside a column of bones.

    A length may be the fragment's, so "Max length" is the bone's only if the values are those of whole bones.
    """
    name, unit = split_unit(layout.name(column))
    words = list_english_words(name)
    bones = next(index for index, header in enumerate(layout.headers) if header and header.role == "element")
    values: dict[str | None, list[str]] = {}
    for bone, cell in zip(layout.cells[bones], layout.cells[column], strict=True):
        if cell != "":
            element = find_element(cell_text(bone))
            values.setdefault(find_key_for_bone(element, name) if element else None, []).append(cell_text(cell))
    if words <= {"max", "length", "breadth", "height", "thickness"}:
        fits = (key and (measure_fit(texts, key, unit) or 0) >= 0.9 for key, texts in values.items())
        is_clear = words == {"max", "length"} and all(fits)
    else:
        is_clear = any(values)
    return Header(MEASUREMENT, name.strip(), unit=unit, lacks_bone=True) if is_clear else None


def add_english_codes(layout: Layout) -> None:
    """Read plain variants of a bone's or a rite's name, such as "Rad head", "Ribs" and "Urned cremation"."""
    for role, read in (("element", _read_bone_variant), ("rite", _read_rite_variant)):
        texts = set(layout.list_texts(layout.roles[role])) if role in layout.roles else ()
        for text in (text for text in texts if "?" not in text and not FIELD_OF_ROLE[role].scale.read(text)):
            if meaning := read(text):
                layout.codes.setdefault(role, {}).setdefault(text.casefold(), meaning)


def _read_bone_variant(text: str) -> str:
    if parse_bone(text) or re.search(r"[0-9]\W+[0-9]", text):
        return ""
    words = spell_out(text)
    owners = [f"{bone.name} {words}" for bone in ELEMENTS.values() if words in bone.landmarks]
    variants = (words, words.removesuffix("s"), words.removesuffix(" shaft"), *(owners if len(owners) == 1 else ()))
    return next((variant for variant in variants if parse_bone(variant)), "")


def _read_rite_variant(text: str) -> str:
    words = re.sub(r"^(un-?)?urned\b ?", "", text.casefold())
    return "cremation" if words != text.casefold() and (not words or parse_rite(words) == "cremation") else ""


def _use_running_number(layout: Layout, unknown: list[int]) -> None:
    """Let a column headed "Nr" name the burials, if no other column may."""
    numbers = [column for column in unknown if normalise_header(layout.name(column)) in _RUNNING_NUMBER]
    if numbers and not any({"burial", "individual"} & set(guess_roles(layout.name(column))) for column in unknown):
        layout.headers[numbers[0]] = Header("sample")
