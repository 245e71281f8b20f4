"""How a field of a record is declared. Forms, import, storage, search and reports all follow from the declaration.

    area: Annotated[str, Field(TEXT, hint="trench or area", headers=("trench",))] = ""

An attribute with no `Field` is not one that users fill in: it is an id, a list of other records, or worked out.
"""

import dataclasses
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from typing import Annotated, Any, get_args, get_origin

from fieldsex.formatting import capitalise
from fieldsex.records.scales import Scale

_MOST_OPTIONS_IN_A_HINT = 7


class Merge(Enum):
    """What happens when two laptops, or a laptop and a file, give a field different values."""

    CHOOSE = "a conflict, in which the user chooses one value"
    CHOOSE_OR_JOIN = "a conflict, in which the user may also keep both texts"
    BY_ENTRY = "for the scale `Entries`: each entry is merged as if it were a field of its own"
    KEEP_FIRST = "no conflict: the earlier value stands"


@dataclass(frozen=True)
class RecordKind:
    """What storage and the catalogue need to know of a type of record, which has this as `KIND`."""

    name: str  # as it is stored
    noun: str = ""  # in a sentence; by default the name
    plural: str = ""  # of that noun, if it is not made with an s
    # The fields that tell a burial's records of this kind apart, if any do. Two laptops that fill in the same key are
    # then filling in one record, as with the weights of a spit.
    key: tuple[str, ...] = ()
    # For a kind with no key: the fields by which an import knows a record again. By default that is all of them.
    matched_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Field:
    """One field of a record. `list_fields` fills in `name` and `default` from the dataclass."""

    scale: Scale[Any]
    label: str = ""  # in forms and reports; by default the name, in words
    hint: str = ""  # a few words beside it in a form; by default what the scale offers
    help: str = ""  # a sentence or two, shown while it is being filled in
    group: str = ""  # the heading under which forms and reports put it, if any
    headers: tuple[str, ...] = ()  # what users' tables call it, besides its name
    column: str = ""  # its header in the catalogue; by default its name
    merge: Merge = Merge.CHOOSE
    affects_estimates: bool = False  # while it is in conflict, the bones that it concerns are not scored
    internal: bool = False  # bookkeeping: stored and exported, but not shown in forms, search or the PDF
    name: str = ""
    default: Any = None  # the blank; `dataclasses.MISSING` where the record cannot do without a value

    @property
    def is_required(self) -> bool:
        return self.default is dataclasses.MISSING

    def parse(self, text: str) -> Any:
        """Return the value that the text means. Blank text gives the default, and bad text raises FieldsexError."""
        if not text.strip():
            return "" if self.is_required else self.default
        return self.scale.parse(text, self.name.replace("_", " "))

    def format(self, value: Any) -> str:
        """Write the value as it could be typed again."""
        return "" if value is None or value in ("", ()) else self.scale.format(value)

    def accepts(self, value: object) -> bool:
        """Say whether a record may hold this value."""
        return value == self.default or self.scale.accepts(value)


@cache
def list_fields(record_type: type) -> dict[str, Field]:
    """Return the declared fields of a record type by name, in the order of their declaration."""
    fields = {}
    for attribute in dataclasses.fields(record_type):
        if get_origin(attribute.type) is Annotated:
            field, name = get_args(attribute.type)[1], attribute.name
            fields[name] = replace(
                field,
                name=name,
                default=attribute.default,
                label=field.label or capitalise(name.replace("_", " ")),
                hint=field.hint or ", ".join(field.scale.options[:_MOST_OPTIONS_IN_A_HINT]) or field.scale.unit,
                column=field.column or name,
            )
    return fields


@cache
def list_child_types(record_type: type) -> dict[str, type]:
    """Return each attribute that holds a tuple of other records, with the type of those records."""
    return {
        attribute.name: get_args(attribute.type)[0]
        for attribute in dataclasses.fields(record_type)
        if get_origin(attribute.type) is tuple and dataclasses.is_dataclass(get_args(attribute.type)[0])
    }
