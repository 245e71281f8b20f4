"""The columns of results that `sex -o` adds to a sheet."""

from collections import defaultdict
from typing import TYPE_CHECKING

from fieldsex.assessment.result_entries import Entry, build_entry
from fieldsex.formatting import join_first_few
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.importers.tables.layout import RESULTS_SHEET
from fieldsex.methods.registry import list_methods
from fieldsex.reports.calibration_text import CalibrationNotes
from fieldsex.reports.excel.writer import PROBABILITY_FORMAT, SheetContent
from fieldsex.reports.json_entries import format_part
from fieldsex.results import EVIDENCE_NAMES, Assessment

if TYPE_CHECKING:
    from fieldsex.assessment import Findings

# The keys of an entry whose values go into cells as they are.
_PLAIN_KEYS = (
    *("individual", "final_sex", "final_sex_basis", "sex", "p_male"),
    *("method", "condition", "n_measurements", "mni"),
)
_RANGE_COLUMNS = {
    "age_estimate": ("age_years", "age_low", "age_high", "age_basis"),
    "stature_cm": ("stature_cm", "stature_low", "stature_high", "stature_basis"),
}
_WIDTHS = {"sex": 15, "calibration": 40, "flags": 40, "notes": 30, "parts": 30}
_MOST_IN_A_CELL = 40  # flags or parts


class ResultColumns:
    """The headline's columns, and those of each published method that gave any result."""

    def __init__(self, findings: "Findings") -> None:
        self._findings = findings
        filled: dict[str, set[str]] = defaultdict(lambda: {"sex"})  # for each method, the keys that have any value
        detail_columns = {method.name: method.detail_columns for method in list_methods()}
        lines: set[str] = set()
        ranges: set[str] = set()
        for estimate in (estimate for assessment in findings for estimate in assessment.estimates):
            lines.update(line.name for line in estimate.evidence)
            if estimate.age_estimate:
                ranges.add("age_estimate")
            if estimate.stature_cm:
                ranges.add("stature_cm")
            for name, result in estimate.published.items():
                filled[name].update(result.details if detail_columns[name] else ())
                if result.p_male is not None:
                    filled[name].add("p_male")
        self._published = [
            (method.name, key)
            for method in list_methods()
            for key in ("sex", "p_male", *method.detail_columns)
            if key in filled.get(method.name, ())
        ]
        self._details = [(name, key) for name, key in self._published if key in detail_columns[name]]
        published_names = (f"{name}_{key}" for name, key in self._published)
        # Size alone would only repeat the headline.
        self._evidence = [name for name in EVIDENCE_NAMES if name in lines] if lines - {"size"} else []
        self._ranges = [key for key in _RANGE_COLUMNS if key in ranges]
        self._names = [
            *(*_PLAIN_KEYS, "calibrated", "flags", "notes", "parts"),
            *(f"{name}_p_male" for name in self._evidence),
            *(name for key in self._ranges for name in _RANGE_COLUMNS[key]),
            *(*published_names, "calibration"),
        ]

    def build_entries(self, assessment: Assessment) -> list[Entry]:
        """Return a burial's entries, with only those details of the published methods that have a column."""
        entries = []
        for estimate in assessment.estimates:
            entry = build_entry(assessment, estimate, with_details=False)
            for name, key in self._details:
                if result := estimate.published.get(name):
                    entry["published"][name][key] = result.details.get(key)
            entries.append(entry)
        return entries

    def build_cells(self, entry: Entry, calibration: str) -> list[object]:
        """Return one row's results."""
        flags = [f"{flag['kind']}: {flag['message']}" for flag in entry["flags"]]
        cells = [entry[key] for key in _PLAIN_KEYS]
        cells += (
            "yes" if entry["calibrated"] else "",
            join_first_few(flags, _MOST_IN_A_CELL, " ") if flags else "",
            "; ".join(entry["notes"]),
            join_first_few(map(format_part, entry["parts"]), _MOST_IN_A_CELL, "; ") if entry["parts"] else "",
        )
        if self._evidence:
            cells += map({line["name"]: line["p_male"] for line in entry["evidence"]}.get, self._evidence)
        for key in self._ranges:
            cells += map((entry[key] or {}).get, ("estimate", "low", "high", "basis"))
        published = entry["published"]
        for name, key in self._published:
            value = published[name].get(key) if name in published else None
            cells.append(", ".join(value) if isinstance(value, (list, tuple)) else value)
        cells.append(calibration)
        return cells

    def add_headers(self, sheet: SheetContent) -> SheetContent:
        """Return the sheet with the results' headers after its own. Its rows must already end in `build_cells`."""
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
            [
                entry["site"],
                entry["burial"],
                *self.build_cells(entry, calibration.describe_once(assessment.burial.site)),
            ]
            for assessment in self._findings
            for entry in self.build_entries(assessment)
        )
        return self.add_headers(SheetContent(RESULTS_SHEET, ("site", "burial"), rows, {0: 20, 1: 14}, frozen_columns=2))
