"""The columns of results that `sex -o` adds to a sheet."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from fieldsex.assessment.published_results import tabulate_published
from fieldsex.formatting import join_first_few
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.importers.tables.layout import RESULTS_SHEET
from fieldsex.reports.calibration_text import CalibrationNotes
from fieldsex.reports.excel.writer import PROBABILITY_FORMAT, SheetContent
from fieldsex.reports.phrases import format_part
from fieldsex.results import EVIDENCE_NAMES, Estimate, Flag, PartialEstimate

if TYPE_CHECKING:
    from fieldsex.assessment import Findings

# The fields of an estimate that go into cells as they are.
_PLAIN_FIELDS = (
    *("individual", "final_sex", "final_sex_basis", "sex", "p_male"),
    *("method", "condition", "n_measurements"),
)
_RANGE_COLUMNS = {
    "age_estimate": {"age_years": "estimate", "age_low": "low", "age_high": "high", "age_basis": "basis"},
    "stature_cm": {"stature_cm": "estimate", "stature_low": "low", "stature_high": "high", "stature_basis": "basis"},
}
_ABOUT_THE_BURIAL = ("method", "mni")  # the other columns are about one person
_WIDTHS = {"sex": 15, "calibration": 40, "flags": 40, "notes": 30, "parts": 30}
_MOST_IN_A_CELL = 40  # flags or parts


def format_flags(flags: Sequence[Flag]) -> str:
    return join_first_few((f"{flag.kind}: {flag.message}" for flag in flags), _MOST_IN_A_CELL, " ")


def format_parts(parts: Iterable[PartialEstimate]) -> str:
    return join_first_few(map(format_part, parts), _MOST_IN_A_CELL, "; ")


class ResultColumns:
    """The headline's columns, and those of each line of evidence and each published method that gave any result."""

    def __init__(self, findings: "Findings") -> None:
        self._findings = findings
        self._first_rows = list(accumulate((len(assessment.estimates) for assessment in findings), initial=0))
        estimates = [estimate for assessment in findings for estimate in assessment.estimates]
        columns: dict[str, list[Any]] = {name: list(map(attrgetter(name), estimates)) for name in _PLAIN_FIELDS}
        columns["mni"] = [assessment.mni for assessment in findings for _ in assessment.estimates]
        columns["calibrated"] = ["yes" if estimate.calibrated else "" for estimate in estimates]
        columns["flags"] = [
            format_flags(assessment.list_open_flags(estimate)) if assessment.flags else ""
            for assessment in findings
            for estimate in assessment.estimates
        ]
        columns["notes"] = ["; ".join(estimate.notes) for estimate in estimates]
        columns["parts"] = [format_parts(estimate.parts) if estimate.parts else "" for estimate in estimates]
        columns |= _tabulate_evidence(estimates) | _tabulate_ranges(estimates)
        for (method, key), values in tabulate_published(estimates).items():
            columns[f"{method}_{key}"] = [", ".join(one) if isinstance(one, (list, tuple)) else one for one in values]
        self._names = [*columns, "calibration"]
        self._columns = list(columns.values())

    def list_cells(self, burial: int, estimate: int = 0) -> list[object]:
        """Return the results of an estimate, given by its burial's index and its own. The calibration is left out."""
        row = self._first_rows[burial] + estimate
        return [column[row] for column in self._columns]

    def list_cells_of_nobody(self, burial: int) -> list[object]:
        """Return the results for a row that is about no one person."""
        cells = zip(self._names, self.list_cells(burial), strict=False)
        return [cell if name in _ABOUT_THE_BURIAL else None for name, cell in cells]

    def replace_cells(self, cells: list[object], changes: Mapping[str, object]) -> list[object]:
        """Return the cells with new values in the named columns."""
        return [changes.get(name, cell) for name, cell in zip(self._names, cells, strict=False)]

    def add_headers(self, sheet: SheetContent) -> SheetContent:
        """Return the sheet with the results' headers after its own. Its rows must already end in their results."""
        names = dict(enumerate(self._names, len(sheet.headers)))
        widths = {column: _WIDTHS.get(name, len(RESULT_PREFIX + name) + 3) for column, name in names.items()}
        return sheet._replace(
            headers=[*sheet.headers, *(RESULT_PREFIX + name for name in self._names)],
            widths={**sheet.widths, **widths},
            formats={column: PROBABILITY_FORMAT for column, name in names.items() if name.endswith("p_male")},
        )

    def build_own_sheet(self) -> SheetContent:
        """Return a sheet with a row for each estimate, for results that have no row of the user's to stand beside."""
        calibration = CalibrationNotes(self._findings.sites)
        rows = (
            [burial.site.code, burial.label, *self.list_cells(number, estimate), calibration.describe_once(burial.site)]
            for number, (burial, estimates) in enumerate(map(attrgetter("burial", "estimates"), self._findings))
            for estimate in range(len(estimates))
        )
        return self.add_headers(SheetContent(RESULTS_SHEET, ("site", "burial"), rows, {0: 20, 1: 14}, frozen_columns=2))


def _tabulate_evidence(estimates: Sequence[Estimate]) -> dict[str, list[Any]]:
    """Return a column for each line of evidence, or none if there is only size, which would repeat the headline."""
    names = {line.name for estimate in estimates for line in estimate.evidence}
    if names <= {"size"}:
        return {}
    lines = [{line.name: line.p_male for line in estimate.evidence} for estimate in estimates]
    return {f"{name}_p_male": [own.get(name) for own in lines] for name in EVIDENCE_NAMES if name in names}


def _tabulate_ranges(estimates: Sequence[Estimate]) -> dict[str, list[Any]]:
    """Return the columns of age and of stature, each where anybody has one."""
    columns: dict[str, list[Any]] = {}
    for field, keys in _RANGE_COLUMNS.items():
        if any(found := list(map(attrgetter(field), estimates))):
            ranges: list[dict[str, object]] = [one.to_json() if one else {} for one in found]
            columns |= {name: [one.get(key) for one in ranges] for name, key in keys.items()}
    return columns
