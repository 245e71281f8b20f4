"""A burial's fragments in the order of entry, with a row for each measurement."""

from fieldsex.anatomy import MEASURES
from fieldsex.burial import Fragment, Measurement
from fieldsex.recording.vocabulary import landmark_names
from fieldsex.recording.wording import bone_name, details
from fieldsex.reports.wording import figure
from fieldsex.results import Assessment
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
        self.flagged = {
            id(thing)
            for flag in assessment.open_flags
            for thing in (
                [flag.measurement] if flag.measurement else flag.fragments[: 1 + 9 * (flag.kind == "duplicate")]
            )
        }
        numbers = max((len(fragment.number) for fragment in fragments), default=0)
        strays = any(fragment.stray for fragment in fragments)
        columns = (
            Column("No.", min(10, max(3, numbers))),
            Column("Bone", 16 if self.app.size.width < 100 else 34, grows=True),
            Column("Value", 7, right=True),
            Column("Ind", 5 if strays else 3, optional=len(assessment.estimates) == 1 and not strays),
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
        if take:
            what = MEASURES[take.key].name
        else:
            what = (
                f"({len(fragment.measurements)} values)"
                if fragment.measurements
                else landmark_names(fragment.landmarks)
            )
        value = (
            "" if not take else take.text if take.value is None else _SIGNS.get(take.status, "") + figure(take.value)
        )
        doubted = id(take) in self.flagged or (first and id(fragment) in self.flagged)
        shown = (f"! {value}".strip(), "warning") if doubted else value
        if not first:
            return "", f"  {what}", shown, "", ""
        whose = "stray" if fragment.stray else self.whose.get(id(fragment)) or "–"
        return (
            (fragment.number, "muted"),
            f"{bone_name(fragment)} {what}",
            shown,
            whose,
            (", ".join(details(fragment)), "muted"),
        )


def _shown(fragment: Fragment) -> tuple[Measurement | None, ...]:
    """A scan's 61 values share one row."""
    if len(fragment.measurements) < 15:
        return fragment.measurements or (None,)
    return None, *(take for take in fragment.measurements if not MEASURES[take.key].section)
