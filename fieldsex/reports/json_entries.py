"""An Estimate as a JSON object, and as result columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import orjson

from fieldsex.formatting import join_first_few
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.importers.tables.layout import RESULTS_SHEET
from fieldsex.reports.calibration_text import CalibrationNotes
from fieldsex.reports.excel.writer import PROBABILITY, SheetContent
from fieldsex.results import METHODS, Assessment, Estimate, Flag, PartialEstimate, format_probability

if TYPE_CHECKING:
    from fieldsex.assessment import Findings

_FIELDS = (
    "individual",
    "final_sex",
    "final_sex_basis",
    "sex",
    "p_male",
    "method",
    "condition",
    "n_measurements",
    "mni",
    "calibrated",
)
_WIDTHS = {"sex": 15, "calibration": 40, "flags": 40, "notes": 30, "parts": 30}
_IN_A_CELL = 40  # flags or parts
_JSON = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY

Entry = dict[str, Any]


def entries(assessments: Iterable[Assessment]) -> list[Entry]:
    """One for each estimate. A blank `individual` stands for the burial's unassigned fragments."""
    return [_entry(assessment, estimate) for assessment in assessments for estimate in assessment.estimates]


def json_pieces(assessments: "Findings") -> Iterator[bytes]:
    """The entries as one JSON array, a few at a time, since a large batch's would take more memory than its burials."""
    notes = CalibrationNotes(assessments.sites)
    for start in range(0, len(assessments), 500):
        found = [
            _entry(assessment, estimate) | {"calibration": notes.of(assessment.burial.site)}
            for assessment in assessments[start : start + 500]
            for estimate in assessment.estimates
        ]
        piece = orjson.dumps(found, option=_JSON)
        yield (b"," if start else b"[") + piece[1:-2]
    yield b"\n]\n" if assessments else b"[]\n"


def _entry(assessment: Assessment, estimate: Estimate) -> Entry:
    return {
        "site": assessment.burial.site.code,
        "burial": assessment.burial.label,
        "individual": estimate.individual,
        "final_sex": estimate.final_sex,
        "final_sex_basis": estimate.final_sex_basis,
        "sex": estimate.sex,
        "p_male": estimate.p_male,
        "method": estimate.method,
        "condition": estimate.condition,
        "n_measurements": estimate.n_measurements,
        "mni": assessment.mni,
        "flags": [flag_entry(flag) for flag in _open_flags(assessment, estimate)],
        "published": {
            name: {"p_male": answer.p_male, "sex": answer.sex, **answer.details}
            for name, answer in estimate.published.items()
        },
        "parts": [_part_entry(part) for part in estimate.parts],
        "notes": list(estimate.notes),
        "calibrated": estimate.calibrated,
    }


def flag_entry(flag: Flag) -> Entry:
    return {"kind": flag.kind, "message": flag.message}


def _part_entry(part: PartialEstimate) -> Entry:
    return {"name": part.name, "condition": part.condition, "sex": part.sex, "p_male": part.p_male}


def _open_flags(assessment: Assessment, estimate: Estimate) -> list[Flag]:
    """A stray bone is nobody's, so its flags go with the first estimate."""
    if not assessment.flags:
        return []
    flags = list(estimate.flags)
    if estimate is assessment.estimates[0]:
        owned = {flag.message for other in assessment.estimates for flag in other.flags}
        flags += [flag for flag in assessment.flags if flag.message not in owned]
    return [flag for flag in flags if flag.dismissal is None]


class Columns:
    """The result columns, with those of each published method that gave any answer."""

    def __init__(self, assessments: Iterable[Assessment]) -> None:
        details: dict[str, set[str]] = defaultdict(set)
        for estimate in (estimate for assessment in assessments for estimate in assessment.estimates):
            for name, answer in estimate.published.items():
                details[name].update(answer.details)
                if answer.p_male is not None:
                    details[name].add("p_male")
        self._published = [
            (name, field)
            for name in METHODS
            if name in details
            for field in ("sex", "p_male", "warnings", "level")
            if field == "sex" or field in details[name]
        ]
        self._names = [*_FIELDS, "flags", "notes", "parts", *(f"{name}_{field}" for name, field in self._published)]
        self._names.append("calibration")
        self.headers = [RESULT_PREFIX + name for name in self._names]

    def cells(self, found: Entry, calibration: str) -> list[Any]:
        cells = [found[name] for name in _FIELDS[:-1]]
        cells.append("yes" if found["calibrated"] else "")
        cells.append(join_first_few((f"{flag['kind']}: {flag['message']}" for flag in found["flags"]), _IN_A_CELL, " "))
        cells += "; ".join(found["notes"]), join_first_few(map(part_text, found["parts"]), _IN_A_CELL, "; ")
        published = found["published"]
        for name, field in self._published:
            cell = published[name].get(field) if name in published else None
            cells.append(", ".join(cell) if isinstance(cell, list | tuple) else cell)
        cells.append(calibration)
        return cells

    def page(self, own: SheetContent) -> SheetContent:
        """With the results' headers after its own. Its rows hold the results already."""
        names = list(enumerate(self._names, len(own.headers)))
        widths = {at: _WIDTHS.get(name, len(RESULT_PREFIX + name) + 3) for at, name in names}
        formats = {at: PROBABILITY for at, name in names if name.endswith("p_male")}
        return own._replace(headers=[*own.headers, *self.headers], widths={**own.widths, **widths}, formats=formats)

    def listing(self, findings: "Findings") -> SheetContent:
        """A row for each estimate, where there are no rows of the user's to put the results beside."""
        notes = CalibrationNotes(findings.sites)
        rows = (
            [one["site"], one["burial"], *self.cells(one, notes.once(assessment.burial.site))]
            for assessment in findings
            for one in entries([assessment])
        )
        return self.page(SheetContent(RESULTS_SHEET, ("site", "burial"), rows, {0: 20, 1: 14}, frozen_columns=2))


def part_text(part: Mapping[str, Any]) -> str:
    chance = "" if part["p_male"] is None else f" ({format_probability(part['p_male'])} male)"
    return f"{part['name']}: {part['sex']}{chance}"
