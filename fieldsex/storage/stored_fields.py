"""Turn records into the dictionaries that are stored. All of it follows from the field declarations.

A stored record has its kind under "is", and leaves out its blank fields, so that two laptops which fill in different
fields never disagree. A measurement's value, status and text are stored together, as its "reading".
`record_reader` goes the other way.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import attrgetter
from typing import Any, cast

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Fragment, Individual, Measurement
from fieldsex.records.fields import Field, Merge, list_child_types, list_fields
from fieldsex.records.observations import find_scale
from fieldsex.records.scales import TEXT, YES_NO, Entries, Number, Scale
from fieldsex.records.site import Site
from fieldsex.storage.revisions import StoredFields

BURIAL, SITE = "burial", "site"  # each is a kind of record, and also the key of an owner's own record

# The records in a burial that need no code of their own, such as its weights, by the attribute that holds them.
PLAIN_CHILDREN: dict[str, Any] = {
    attribute: child for attribute, child in list_child_types(Burial).items() if child not in (Fragment, Individual)
}
_TYPES: list[Any] = [Site, Burial, Individual, Fragment, Measurement, *PLAIN_CHILDREN.values()]
RECORD_TYPES = {record_type.KIND.name: record_type for record_type in _TYPES}

ENTRY_MARK = "/"  # a field that is merged by entry is stored as many, such as "bones/left femur"
_READING = ("value", "status", "text")
_ANY_NUMBER = Number(least=-float("inf"))
# Fields that only storage knows. "identity" is a fragment's place in a table. For the rest, see `possible_repeats`.
_BOOKKEEPING: dict[str, dict[str, Scale[Any]]] = {
    "fragment": {"identity": TEXT, "separate": YES_NO},
    "individual": {"unnamed": YES_NO},
}


def _accepts_reading(reading: Any) -> bool:
    value, status, text = reading
    has_sound_value = status in ("unreadable", "conflict") if value is None else _ANY_NUMBER.accepts(value)
    return has_sound_value and list_fields(Measurement)["status"].accepts(status) and TEXT.accepts(text)


def _accepts_scan(scan: Any) -> bool:
    if scan is None:
        return True
    file, checksum, outlines = scan
    coordinates = (number for outline in outlines for x, y in outline for number in (x, y))
    return TEXT.accepts(file) and TEXT.accepts(checksum) and all(map(_ANY_NUMBER.accepts, coordinates))


def _accepts_label(label: Any) -> bool:
    return TEXT.accepts(label) and bool(label.strip())


def _to_json(field: Field, value: Any) -> Any:
    """Convert a sound value. An unsound one is passed on, for `find_fault` to name."""
    if hasattr(value, "__float__") and not isinstance(value, int):  # such as one of numpy's
        value = float(value)
    return field.scale.to_json(value) if field.scale.accepts(value) else value


class StoredKind:
    """How the records of one kind are stored and merged."""

    def __init__(self, record_type: Any) -> None:
        self.record_type, self.name = record_type, record_type.KIND.name
        declared = list_fields(record_type)
        is_measurement = record_type is Measurement
        self.fields = {name: field for name, field in declared.items() if not (is_measurement and name in _READING)}
        self.read_values = attrgetter(*self.fields, "__class__")  # the last makes it return a tuple even for one field
        self.by_entry = self._names(lambda field: field.merge is Merge.BY_ENTRY)
        self.blanks = {name: _to_json(f, f.default) for name, f in self.fields.items() if not f.is_required}
        for name in self.by_entry:
            del self.blanks[name]
        self.checks: dict[str, Callable[[Any], bool]] = {name: field.accepts for name, field in self.fields.items()}
        self.checks |= {name: scale.accepts for name, scale in _BOOKKEEPING.get(self.name, {}).items()}
        self.checks |= {"is": RECORD_TYPES.__contains__, "deleted": YES_NO.accepts}
        self.entry_keys: dict[str, dict[str, str]] = {}  # for each field that is merged by entry, by stored name
        for name in self.by_entry:
            scale = cast(Entries[Any], self.fields[name].scale)
            accepts = lru_cache(maxsize=1024)(lambda value, item=scale.item: value is None or item.accepts(value))
            self.entry_keys[name] = {f"{name}{ENTRY_MARK}{key}": key for key in scale.keys.words}
            self.checks |= dict.fromkeys(self.entry_keys[name], accepts)
        self.storage_only = ["is", "deleted", *_BOOKKEEPING.get(self.name, ())]
        if is_measurement:
            self.storage_only += ["fragment", "reading"]
        # Fields over which there is never a conflict, and those that keep a value during one.
        self.quiet = {"is", *_BOOKKEEPING.get(self.name, ())} | self._names(lambda f: f.merge is Merge.KEEP_FIRST)
        self.required = {"code", "site", "reading", *record_type.KIND.key} | self._names(lambda f: f.is_required)
        self.joinable = self._names(lambda field: field.merge is Merge.CHOOSE_OR_JOIN)
        self.affecting_estimates = self._names(lambda field: field.affects_estimates)

    def _names(self, test: Callable[[Field], bool]) -> set[str]:
        return {name for name, field in self.fields.items() if test(field)}


KINDS = {name: StoredKind(record_type) for name, record_type in RECORD_TYPES.items()}
KINDS[BURIAL].blanks["site"] = ""
KINDS[BURIAL].checks |= {"site": TEXT.accepts, "label": _accepts_label}
KINDS["individual"].checks["label"] = _accepts_label
KINDS["measurement"].checks |= {"fragment": TEXT.accepts, "reading": _accepts_reading}
KINDS["fragment"].checks["scan"] = _accepts_scan
KINDS["fragment"].blanks["scan"] = None


def list_plain_children(burial: Burial) -> Iterator[Any]:
    """Yield a burial's records but for its individuals and fragments."""
    for attribute in PLAIN_CHILDREN:
        yield from getattr(burial, attribute)


def make_record_key(fields: StoredFields) -> str:
    """Return the key of a record whose kind declares one, such as "weights:2" for spit 2, and otherwise a blank."""
    key_fields = RECORD_TYPES[fields["is"]].KIND.key
    return f"{fields['is']}:{'|'.join(str(fields.get(name, '')) for name in key_fields)}" if key_fields else ""


def to_stored_fields(record: Any, **links: str) -> StoredFields:
    """Return a record's fields that are not blank. `links` take the place of fields, such as an id for a label."""
    kind = KINDS[record.KIND.name]
    fields: StoredFields = {
        name: value if type(value) is str else _to_json(field, value)
        for (name, field), value in zip(kind.fields.items(), kind.read_values(record), strict=False)
        if value != field.default
    }
    for name in kind.by_entry:
        if isinstance(fields.get(name), dict):
            fields |= {f"{name}{ENTRY_MARK}{key}": value for key, value in fields.pop(name).items()}
    fields["is"] = kind.name
    if isinstance(record, Measurement):
        value = record.value
        if type(value) is not float:
            value = _to_json(list_fields(Measurement)["value"], value)
        fields["reading"] = [value, record.status, record.text]
    elif isinstance(record, Fragment) and (scan := record.scan):
        outlines = [[[float(x), float(y)] for x, y in outline] for outline in scan.outlines]
        fields["scan"] = [scan.file, scan.checksum, outlines]
    for name, link in links.items():
        if link:
            fields[name] = link
        else:
            fields.pop(name, None)
    return fields


def find_fault(fields: StoredFields, kind: str) -> str:
    """Say why a record of this kind cannot hold these fields, or return a blank if it can."""
    checks = KINDS[kind].checks
    for name, value in fields.items():
        try:
            is_sound = checks[name](value)
        except (KeyError, TypeError, ValueError):
            is_sound = False
        if not is_sound:
            return f"the {kind}'s {name.replace('_', ' ')} cannot be {value[0] if name == 'reading' else value!r}"
    if "reading" in fields and "key" in fields:
        value = fields["reading"][0]
        if value is not None and not find_scale(fields["key"]).accepts(value):
            return f"the {MEASUREMENT_TYPES[fields['key']].title} cannot be {value:g}"
    return ""


def to_validated_fields(record: Any, place: str, **links: str) -> StoredFields:
    """Like `to_stored_fields`, but refuse what no record may hold. `place` names the burial in the message."""
    fields = to_stored_fields(record, **links)
    fault = find_fault(fields, fields["is"])
    if isinstance(record, Fragment) and not fault:
        for measurement in record.measurements:
            if measurement.key in MEASUREMENT_TYPES and MEASUREMENT_TYPES[measurement.key].element != record.element:
                fault = f"a {ELEMENTS[record.element].name} has no {MEASUREMENT_TYPES[measurement.key].title}"
    if fault:
        source = f", {record.source}" if getattr(record, "source", "") else ""
        raise FieldsexError(f"{place}{source}: {fault}.", "Nothing was saved. Correct it and try again.")
    return fields
