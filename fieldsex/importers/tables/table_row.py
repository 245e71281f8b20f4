"""What one row of a table says, before the rows are gathered into burials."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fieldsex.anatomy.skeleton import Bone
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.roles import FIELD_OF_ROLE, INVENTORY_FIELDS
from fieldsex.records.burial import Fragment, Measurement, Scan

BoneKey = tuple[str, str]  # an element and a side


class RowContents(NamedTuple):
    """What became of a row. It is all that is kept of it, so that results can be written beside it."""

    burial: int  # its index
    fragments: tuple[Fragment, ...]
    individual: str | None
    is_stray: bool


@dataclass(slots=True, eq=False)
class TableRow:
    """What one row of a table says. A scan is given a row too."""

    title: str  # its file and sheet
    source: str  # "Sheet1 row 7"
    number: int  # as the spreadsheet counts, from 1
    facts: dict[str, Any]  # the values of its fields by role, and never blank
    bones: dict[BoneKey, tuple[Measurement, ...]] = field(default_factory=dict)  # only those that are measured
    implied_condition: str = ""  # by the layout or by --condition; a condition or a rite on record outranks it
    is_person: bool = False  # the table has one row for each person
    landmarks: tuple[str, ...] = ()
    grams: dict[str, float] = field(default_factory=dict)  # its weights by role
    notes: list[str] = field(default_factory=list)
    scan: Scan | None = None
    teeth: dict[str, dict[str, Any]] = field(default_factory=dict)  # the fields of each, by its number
    bone_states: dict[Bone, str] = field(default_factory=dict)  # for the inventory
    lesion: dict[str, Any] | None = None  # its fields
    # These two are filled in when the rows are gathered into burials.
    burial: int = 0  # the index of its burial
    fragments: list[Fragment] = field(default_factory=list)

    @property
    def has_bone(self) -> bool:
        return bool(self.bones) or "element" in self.facts

    @property
    def has_records(self) -> bool:
        """Whether it says anything of a tooth, a lesion or an inventory."""
        return bool(self.teeth or self.bone_states or self.lesion) or not INVENTORY_FIELDS.keys().isdisjoint(self.facts)

    @property
    def place(self) -> str:
        return f"row {self.number}"

    def add_fact_to_notes(self, role: str) -> None:
        """Keep a value that no record can take as a note."""
        self.notes.append(f"{role}: {FIELD_OF_ROLE[role].format(self.facts[role])}")

    def keep_as_note(self, name: str, text: str, reason: str, remarks: Remarks) -> None:
        """Keep a cell that cannot be used as a note, and tell the user why."""
        self.notes.append(f"{name}: {text}")
        remarks.add(f"{self.title}: {reason}", f"{quote(text)} in {self.place}")
