"""The values of burial.py as stored fields, and back. The lists of fields and their checks come from the dataclasses.

A stored record says what it `is`, and leaves out what is blank, so that two laptops which each fill in other fields
never disagree. A measurement's value, status and text are one field, its `reading`: they only make sense together.
"""

import copy
import dataclasses
import hashlib
import math
import os
import re
from collections.abc import Callable
from operator import attrgetter
from sys import intern
from typing import Any, Literal, get_args, get_origin, get_type_hints

from fieldsex.anatomy import ELEMENTS, LANDMARKS, MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Status, Weights
from fieldsex.records.site import Site
from fieldsex.storage.revisions import StoredFields

BURIAL, SITE = "burial", "site"  # the keys of an owner's own record, and their kinds
# Bookkeeping, which nobody is asked to choose between. For "unnamed" and "separate", see `twins`.
QUIET = frozenset({"is", "source", "identity", "number", "unnamed", "separate"})
PROSE = ("note", "notes", "grave_goods")  # two texts in conflict can both be kept
KINDS: dict[str, Any] = {
    kind.__name__.lower(): kind for kind in (Site, Burial, Fragment, Measurement, Individual, Weights, Dismissal)
}
_KIND_OF = {cls: kind for kind, cls in KINDS.items()}
_STATUSES = get_args(Status)
_REPEATED = {"element", "side", "condition", "source"}  # from fragment to fragment, and so worth holding once

Check = Callable[[Any], bool]

is_uuid = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").fullmatch


def new_id(*names: str) -> str:
    """A UUID: random, or given names the one that every laptop makes of them."""
    text = hashlib.blake2b(
        "\0".join(names).encode(errors="replace") if names else os.urandom(16), digest_size=16
    ).hexdigest()
    return f"{text[:8]}-{text[8:12]}-8{text[13:16]}-8{text[17:20]}-{text[20:]}"


def table_number(fragment_id: str) -> str:
    """The number of a fragment that no one laptop made. Each works out the same, so that a merge never changes it."""
    bits = int(fragment_id[-10:], 16)
    return "T" + "".join(["0123456789ABCDEFGHJKMNPQRSTVWXYZ"[bits >> shift & 31] for shift in range(0, 40, 5)])


def burial_seed(site: str, label: str, attempt: int = 0) -> str:
    """The id that every laptop makes of a site and a label. The ids of the burial's records are made from it."""
    return new_id(BURIAL, site, label, str(attempt))


def weights_key(spit: str) -> str:
    """A spit is weighed once, so two laptops' weights of it are one record."""
    return f"weights:{spit}"


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and (value.isascii() or not any("\ud800" <= char <= "\udfff" for char in value))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _is_reading(value: Any) -> bool:
    number, status, text = value
    return (
        (status in ("unreadable", "conflict") if number is None else _is_number(number))
        and status in _STATUSES
        and _is_text(text)
    )


def _is_scan(value: Any) -> bool:
    if value is None:
        return True
    file, checksum, outlines = value
    points = (point for outline in outlines for point in outline)
    return _is_text(file) and _is_text(checksum) and all(_is_number(x) and _is_number(y) for x, y in points)


def _check_of(annotation: Any) -> Check:
    if get_origin(annotation) is Literal:
        return get_args(annotation).__contains__
    checks: dict[Any, Check] = {
        str: _is_text,
        bool: lambda value: isinstance(value, bool),
        float: _is_number,
        float | None: lambda value: value is None or (_is_number(value) and value >= 0),
        tuple[str, ...]: lambda value: isinstance(value, list) and all(map(_is_text, value)),
        Scan | None: _is_scan,
    }
    return checks[annotation]


def _own_fields(cls: Any) -> list[dataclasses.Field]:
    """Those that are stored, and are neither the id, nor other records, nor part of a reading."""
    apart = {"id", "value", "status", "text"} if cls is Measurement else {"id", "unsettled"}
    hints = get_type_hints(cls)
    plain = [copy.copy(f) for f in dataclasses.fields(cls)]
    for f in plain:
        f.type = hints[f.name]
    return [f for f in plain if f.name not in apart and not _KIND_OF.keys() & {f.type, *get_args(f.type)}]


def _plain(value: Any) -> Any:
    """As it comes back from JSON."""
    if isinstance(value, Scan):
        return [value.file, value.checksum, [[[float(x), float(y)] for x, y in outline] for outline in value.outlines]]
    if isinstance(value, tuple):
        return list(value)
    return float(value) if hasattr(value, "__float__") and not isinstance(value, bool) else value


_OWN = {kind: _own_fields(cls) for kind, cls in KINDS.items()}
_READ = {kind: (attrgetter(*(f.name for f in own)), [(f.name, f.default) for f in own]) for kind, own in _OWN.items()}
_TUPLES = {kind: [f.name for f in own if get_origin(f.type) is tuple] for kind, own in _OWN.items()}
BLANK: dict[str, StoredFields] = {
    kind: {f.name: _plain(f.default) for f in own if f.default is not dataclasses.MISSING} for kind, own in _OWN.items()
}
BLANK[BURIAL]["site"] = ""

_CHECKS = {kind: {f.name: _check_of(f.type) for f in own} for kind, own in _OWN.items()}
for _checks in _CHECKS.values():
    _checks |= {"is": KINDS.__contains__, "deleted": _check_of(bool)}
_CHECKS[SITE] |= {
    "threshold": lambda p: _is_number(p) and 0.5 <= p < 1,
    "prior_male": lambda p: _is_number(p) and 0 < p < 1,
}
_CHECKS[BURIAL] |= {"site": _is_text, "label": lambda label: _is_text(label) and bool(label.strip())}
_CHECKS["individual"] |= {"label": _CHECKS[BURIAL]["label"], "unnamed": _check_of(bool)}
_CHECKS["measurement"] |= {"key": MEASUREMENT_TYPES.__contains__, "fragment": _is_text, "reading": _is_reading}
_CHECKS["fragment"] |= {"element": ELEMENTS.__contains__, "identity": _is_text, "separate": _check_of(bool)}
_CHECKS["fragment"] |= dict.fromkeys(("landmarks", "slight"), LANDMARKS.issuperset)


def to_stored_fields(value: Any, **links: str) -> StoredFields:
    """A value's own fields that are not blank. `links` are ids of other records, and stand in for labels."""
    kind = _KIND_OF[type(value)]
    read, blanks = _READ[kind]
    fields = {
        name: part if type(part) is str else _plain(part)
        for (name, blank), part in zip(blanks, read(value), strict=True)
        if part != blank
    }
    fields["is"] = kind
    if kind == "measurement":
        fields["reading"] = [_plain(value.value), value.status, value.text]
    for name, link in links.items():
        if link:
            fields[name] = link
        else:
            fields.pop(name, None)
    return fields


def from_stored_fields(fields: StoredFields, **parts: Any) -> Any:
    """The value that stored fields stand for. `parts` add to them or take their place."""
    arguments = fields | parts
    kind = arguments.pop("is")
    if "deleted" in arguments:
        del arguments["deleted"]
    if kind == "measurement":
        del arguments["fragment"]
        arguments["value"], status, arguments["text"] = arguments.pop("reading")
        arguments["key"], arguments["status"] = intern(arguments["key"]), intern(status)
    elif kind == "fragment":
        arguments.pop("identity", None)
        arguments.pop("separate", None)
        for name in arguments.keys() & _REPEATED:
            arguments[name] = intern(arguments[name])
        if scan := arguments.get("scan"):
            arguments["scan"] = Scan(scan[0], scan[1], tuple(tuple(map(tuple, outline)) for outline in scan[2]))
    elif kind == "individual":
        arguments.pop("unnamed", None)
    for name in _TUPLES[kind]:
        if name in arguments:
            arguments[name] = tuple(arguments[name])
    return KINDS[kind](**arguments)


def find_fault(fields: StoredFields, kind: str) -> str:
    """Why these fields cannot be stored, or blank if they can."""
    checks = _CHECKS[kind]
    for name, value in fields.items():
        try:
            sound = checks[name](value)
        except (KeyError, TypeError, ValueError):
            sound = False
        if not sound:
            return f"the {kind}'s {name.replace('_', ' ')} cannot be {value[0] if name == 'reading' else value!r}"
    if "reading" in fields and "key" in fields:
        size, measure = fields["reading"][0], MEASUREMENT_TYPES[fields["key"]]
        if size is not None and size <= 0 and not measure.signed:
            return f"the {measure.title} cannot be {size:g}"
    return ""


def to_validated_fields(value: Any, place: str, **links: str) -> StoredFields:
    """As `stored`, but refusing what no record may hold."""
    fields = to_stored_fields(value, **links)
    cause = find_fault(fields, fields["is"])
    if isinstance(value, Fragment) and not cause:
        for take in value.measurements:
            if take.key in MEASUREMENT_TYPES and MEASUREMENT_TYPES[take.key].element != value.element:
                cause = f"a {ELEMENTS[value.element].name} has no {MEASUREMENT_TYPES[take.key].title}"
    if cause:
        source = f", {value.source}" if getattr(value, "source", "") else ""
        raise FieldsexError(f"{place}{source}: {cause}.", "Nothing was saved. Correct it and try again.")
    return fields
