"""A burial's fragments in the order of entry, with a row for each measurement."""

from dataclasses import replace

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.editing.entry_text import describe_details, format_short_bone_name
from fieldsex.editing.notices import list_suspects
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import CONDITION_OF_RITE, Fragment, Measurement
from fieldsex.records.observations import format_observation
from fieldsex.reports.phrases import format_number
from fieldsex.results import Assessment
from fieldsex.tui.styled_text import TonedText
from fieldsex.tui.widgets.row_list import ListColumn, RowList

_STATUS_SIGNS = {"estimated": "~", "pathological": "†", "confirmed": "√", "conflict": "?"}
_MOST_SECTION_ROWS = 14  # a scan has 61 values, which share one row
_WIDE_TERMINAL = 100  # columns


class FragmentList(RowList):
    DEFAULT_CSS = "FragmentList { width: 3fr; }"

    rows: tuple[tuple[Fragment, Measurement | None], ...] = ()

    @property
    def selected(self) -> tuple[Fragment | None, Measurement | None]:
        return self.rows[self.cursor] if self.rows else (None, None)

    def show(self, assessment: Assessment) -> None:
        """The burial must have been saved, because records are matched by their ids."""
        burial, estimates = assessment.burial, assessment.estimates
        self.rows = tuple((fragment, take) for fragment in burial.fragments for take in _list_row_values(fragment))
        self._owners = {fragment.id: estimate.individual for estimate in estimates for fragment in estimate.fragments}
        self._flagged_ids: set[str] = set()
        for flag in assessment.open_flags:
            self._flagged_ids.update(
                one.id for one in ([flag.measurement] if flag.measurement else list_suspects(flag))
            )
        self._left_out_ids = {take.id for _, take in assessment.find_implausible_values()}
        self._rite_gives_condition = burial.rite in CONDITION_OF_RITE

        number_width = max((len(fragment.number) for fragment in burial.fragments), default=0)
        scores = (take for _, take in self.rows if take and MEASUREMENT_TYPES[take.key].is_score)
        score_width = max((len(_format_value(take)) for take in scores), default=0)
        has_ownerless = any(fragment.stray or fragment.species for fragment in burial.fragments)
        has_one_owner = len(estimates) == 1 and not has_ownerless
        narrow_bone_width = 24 if has_one_owner else 14
        columns = (
            ListColumn("No.", min(10, max(3, number_width))),
            ListColumn("Bone", 34 if self.app.size.width >= _WIDE_TERMINAL else narrow_bone_width, grows=True),
            ListColumn("Value", min(14, max(7, score_width)), align_right=True),
            ListColumn("Ind", 6 if has_ownerless else 3, align_right=True, optional=has_one_owner),
            ListColumn("Details", 18, grows=True, optional=True),
        )
        self.fill(columns, len(self.rows), self._make_row)

    def select(self, fragment: Fragment | None) -> None:
        """Put the cursor on the fragment's last row."""
        if indexes := [index for index, (listed, _) in enumerate(self.rows) if listed is fragment]:
            self.move_cursor_to(indexes[-1])

    def _make_row(self, index: int) -> tuple[TonedText, ...]:
        fragment, take = self.rows[index]
        is_first_row = index == 0 or self.rows[index - 1][0] is not fragment
        sign = "×" if take and take.id in self._left_out_ids else ""
        if (take and take.id in self._flagged_ids) or (is_first_row and fragment.id in self._flagged_ids):
            sign = "!"
        count = f"×{fragment.count}" if is_first_row and (fragment.count or 1) > 1 else ""
        amount = _format_value(take) if take else f"{fragment.weight:g} g" if fragment.weight and not count else ""
        value = (" ".join(filter(None, (sign, amount, count))), "warning" if sign else "")
        name = _name_row(fragment, take)
        if self.app.size.width < _WIDE_TERMINAL:
            name = name.replace("diameter", "diam.")
        if not is_first_row:
            return "", f"  {name}", value, "", ""
        bone = f"{format_short_bone_name(fragment)} {name}"
        if take and MEASUREMENT_TYPES[take.key].is_score and self.app.size.width < _WIDE_TERMINAL:
            bone = f"{fragment.side[:1].upper()} {MEASUREMENT_TYPES[take.key].definition.casefold()}".strip()
        if not self.compute_widths()[-1]:  # with no room for the details, keep those that tell like bones apart
            marks = ", ".join(filter(None, (fragment.age, fragment.spit and f"spit {fragment.spit}")))
            bone = f"{marks}: {bone}" if marks else bone
        owner = "stray" if fragment.stray else self._owners.get(fragment.id) or "–"
        if fragment.species:
            owner, bone = "animal", f"{fragment.species}: {bone}"
        details = describe_details(replace(fragment, implied_condition="") if self._rite_gives_condition else fragment)
        return (fragment.number, "muted"), bone, value, owner, (", ".join(details), "muted")


def _list_row_values(fragment: Fragment) -> tuple[Measurement | None, ...]:
    """None stands for a row without a value: that of an unmeasured fragment, or of all of a scan's sections."""
    others = tuple(take for take in fragment.measurements if not MEASUREMENT_TYPES[take.key].section)
    if len(fragment.measurements) - len(others) > _MOST_SECTION_ROWS:
        return None, *others
    return fragment.measurements or (None,)


def _name_row(fragment: Fragment, take: Measurement | None) -> str:
    if take:
        return MEASUREMENT_TYPES[take.key].name
    if fragment.measurements:
        return f"sections ({len(fragment.measurements)} values)"
    return f"({format_landmarks(fragment.landmarks)})" if fragment.landmarks else ""


def _format_value(take: Measurement) -> str:
    if take.value is None:
        return take.text
    is_score = MEASUREMENT_TYPES[take.key].is_score
    value = format_observation(take.value, take.key) if is_score else format_number(take.value)
    return _STATUS_SIGNS.get(take.status, "") + value
