"""A burial's fragments in the order of entry, with a row for each measurement."""

from collections.abc import Sequence
from dataclasses import replace

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.editing.entry_text import describe_details, format_short_bone_name
from fieldsex.editing.notices import AMONG_EQUALS
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import CONDITION_OF_RITE, Fragment, Measurement
from fieldsex.reports.phrases import find_implausible_values, format_number
from fieldsex.results import Assessment, Flag
from fieldsex.tui.rows import Column, Rows
from fieldsex.tui.text import Toned

_SIGNS = {"estimated": "~", "pathological": "†", "confirmed": "✓", "conflict": "?"}


class FragmentList(Rows):
    DEFAULT_CSS = "FragmentList { width: 3fr; }"

    rows: tuple[tuple[Fragment, Measurement | None], ...] = ()

    @property
    def pointed(self) -> tuple[Fragment | None, Measurement | None]:
        return self.rows[self.cursor] if self.rows else (None, None)

    def list(self, assessment: Assessment) -> None:
        fragments = assessment.burial.fragments
        self.rows = tuple((fragment, take) for fragment in fragments for take in _shown(fragment))
        self.whose = {id(f): estimate.individual for estimate in assessment.estimates for f in estimate.fragments}
        self.flagged = {id(thing) for flag in assessment.open_flags for thing in _marked(flag)}
        self.rite_gives_condition = assessment.burial.rite in CONDITION_OF_RITE
        self.left_out = find_implausible_values(assessment)
        numbers = max((len(fragment.number) for fragment in fragments), default=0)
        strays = any(fragment.stray or fragment.species for fragment in fragments)
        alone = len(assessment.estimates) == 1 and not strays
        columns = (
            Column("No.", min(10, max(3, numbers))),
            Column("Bone", 34 if self.app.size.width >= 100 else 24 if alone else 14, grows=True),
            Column("Value", 7, right=True),
            Column("Ind", 6 if strays else 3, right=True, optional=alone),
            Column("Details", 18, grows=True, optional=True),
        )
        self.fill(columns, len(self.rows), self._row)

    def find(self, fragment: Fragment | None) -> None:
        """Put the cursor on its last row."""
        if places := [place for place, (own, _) in enumerate(self.rows) if own is fragment]:
            self.point_at(places[-1])

    def _row(self, place: int) -> tuple[Toned, ...]:
        fragment, take = self.rows[place]
        first = place == 0 or self.rows[place - 1][0] is not fragment
        flagged = id(take) in self.flagged or (first and id(fragment) in self.flagged)
        mark = "! " if flagged else "× " * (id(take) in self.left_out)
        value = (f"{mark}{_value(take)}".strip(), "warning" * bool(mark))
        what = _what(fragment, take)
        what = what.replace("diameter", "diam.") if self.app.size.width < 100 else what
        if not first:
            return "", f"  {what}", value, "", ""
        whose = "stray" if fragment.stray else self.whose.get(id(fragment)) or "–"
        bone = f"{format_short_bone_name(fragment)} {what}"
        if fragment.species:
            whose, bone = "animal", f"{fragment.species}: {bone}"
        shown = replace(fragment, implied_condition="") if self.rite_gives_condition else fragment
        return (fragment.number, "muted"), bone, value, whose, (", ".join(describe_details(shown)), "muted")


def _what(fragment: Fragment, take: Measurement | None) -> str:
    if take:
        return MEASUREMENT_TYPES[take.key].name
    if fragment.measurements:
        return f"sections ({len(fragment.measurements)} values)"
    return f"({format_landmarks(fragment.landmarks)})" * bool(fragment.landmarks)


def _value(take: Measurement | None) -> str:
    if take and take.value is not None:
        return _SIGNS.get(take.status, "") + format_number(take.value)
    return take.text if take else ""


def _marked(flag: Flag) -> Sequence[object]:
    """Its measurement, or else the fragments in question."""
    return [flag.measurement] if flag.measurement else flag.fragments[: None if flag.kind in AMONG_EQUALS else 1]


def _shown(fragment: Fragment) -> tuple[Measurement | None, ...]:
    """A scan's 61 values share one row."""
    if len(fragment.measurements) < 15:
        return fragment.measurements or (None,)
    return None, *(take for take in fragment.measurements if not MEASUREMENT_TYPES[take.key].section)
