"""Build records from their stored fields. A large season has a quarter of a million, so each step here counts.

Arguments are passed by place, which is twice as fast as by name. Words and entries that recur from record to record
are held once in memory. A kind or a field that is unknown or lacking raises KeyError.
"""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from itertools import repeat, starmap
from operator import call
from sys import intern
from typing import Any, get_args

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.records.burial import Measurement, Scan, Status
from fieldsex.records.scales import LABEL, Categories, ListOf, Scale, Text
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import KINDS, StoredKind

_Converter = Callable[[Any], Any]
_SPARE = -1  # the place, after the last argument, of the fields that only storage knows
_PLAIN_MEASUREMENT = {"is", "fragment", "key", "reading", "source"}


class RecordReader:
    """Builds the records of one kind."""

    def __init__(self, kind: StoredKind) -> None:
        attributes = dataclasses.fields(kind.record_type)
        self._record_type = kind.record_type
        self._defaults = [*(attribute.default for attribute in attributes), None]
        self._required = [name for name, field in kind.fields.items() if field.is_required]
        self._places = {"id": _SPARE} | {attribute.name: place for place, attribute in enumerate(attributes)}
        self._places |= dict.fromkeys(kind.storage_only, _SPARE)
        converters = {name: _choose_converter(field.scale) for name, field in kind.fields.items()}
        converters |= _SPECIAL_CONVERTERS.get(kind.name, {})
        self._slots = {name: (place, converters.get(name)) for name, place in self._places.items()}
        # For each field that is merged by entry, in the order of its keys: what makes the entry of each stored name.
        self._entry_makers = {
            name: {stored: cache(partial(_make_entry, key)) for stored, key in keys.items()}
            for name, keys in kind.entry_keys.items()
        }

    def read(self, fields: StoredFields, record_id: str = "", **overrides: Any) -> Any:
        """Build one record. `overrides` are values of its attributes that take the place of stored ones."""
        (arguments,) = self._list_arguments({record_id: fields}, "", {})
        for name, value in overrides.items():
            arguments[self._places[name]] = value
        return self._record_type(*arguments)

    def read_all(
        self, stored: Mapping[str, StoredFields], id_prefix: str, labels: Mapping[str, str], **overrides: Mapping
    ) -> tuple[Any, ...]:
        """Build records that are given by id, as are the `labels` of their individuals and each of the `overrides`."""
        rows = self._list_arguments(stored, id_prefix, labels)
        for name, values in overrides.items():
            place = self._places[name]
            for record_id, arguments in zip(stored, rows, strict=True):
                arguments[place] = values[record_id]
        return tuple(starmap(self._record_type, rows))

    def _list_arguments(
        self, stored: Mapping[str, StoredFields], id_prefix: str, labels: Mapping[str, str]
    ) -> list[list[Any]]:
        """Return the constructor's arguments for each record."""
        rows, slots, places = [], self._slots, self._places
        for record_id, fields in stored.items():
            arguments = self._defaults.copy()
            if self._entry_makers:
                fields = fields.copy()
                for name, makers in self._entry_makers.items():
                    values = map(fields.pop, makers, repeat(None))
                    arguments[places[name]] = tuple(filter(None, map(call, makers.values(), values)))
            for name, value in fields.items():
                place, convert = slots[name]
                arguments[place] = convert(value) if convert and value is not None else value
            for name in self._required:
                if name not in fields:
                    raise KeyError(name)
            if "individual" in fields:
                arguments[places["individual"]] = labels.get(fields["individual"], "")
            arguments[places["id"]] = id_prefix + record_id
            del arguments[_SPARE]
            rows.append(arguments)
        return rows


def _make_entry(key: str, value: Any) -> tuple[str, Any] | None:
    return (key, value) if value else None


@lru_cache(maxsize=1024)
def _share_words(*words: str) -> tuple[str, ...]:
    return words


def _make_scan(stored: list[Any]) -> Scan:
    file, checksum, outlines = stored
    return Scan(file, checksum, tuple(tuple(map(tuple, outline)) for outline in outlines))


def _choose_converter(scale: Scale[Any]) -> _Converter | None:
    """Return what turns a stored value into the record's, or None if they are the same."""
    if isinstance(scale, Categories | Text) and scale is not LABEL:  # a label, such as a bag's, seldom recurs
        return intern
    if isinstance(scale, ListOf) and isinstance(scale.item, Categories):
        return lambda words: _share_words(*words)
    return None if type(scale).from_json is Scale.from_json else scale.from_json


_ELEMENT_KEYS, _MEASUREMENT_KEYS = {key: key for key in ELEMENTS}, {key: key for key in MEASUREMENT_TYPES}
_STATUSES: dict[str, Status] = {status: status for status in get_args(Status)}
_SPECIAL_CONVERTERS: dict[str, dict[str, _Converter]] = {
    "fragment": {"element": _ELEMENT_KEYS.__getitem__, "scan": _make_scan},
    "measurement": {"key": _MEASUREMENT_KEYS.__getitem__},
}
READERS = {name: RecordReader(kind) for name, kind in KINDS.items()}


def read_measurement(fields: StoredFields, record_id: str) -> Measurement:
    """Build a measurement, whose value, status and text are stored together as its "reading"."""
    value, status, text = fields["reading"]
    if _PLAIN_MEASUREMENT.issuperset(fields):
        key, source = _MEASUREMENT_KEYS[fields["key"]], intern(fields.get("source", ""))
        return Measurement(key, value, _STATUSES[status], text, source=source, id=record_id)
    return READERS["measurement"].read(fields, record_id, value=value, status=_STATUSES[status], text=text)
