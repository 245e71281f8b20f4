"""The estimates as JSON. An entry is one estimate's object."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import orjson

from fieldsex.assessment.result_entries import build_entry
from fieldsex.reports.calibration_text import CalibrationNotes

if TYPE_CHECKING:
    from fieldsex.assessment import Findings

_BURIALS_IN_A_PIECE = 500


def encode_entries(findings: "Findings") -> Iterator[bytes]:
    """Yield the entries as one JSON array, in pieces: all of a large batch's would take too much memory."""
    calibration = CalibrationNotes(findings.sites)
    for start in range(0, len(findings), _BURIALS_IN_A_PIECE):
        entries = [
            build_entry(assessment, estimate) | {"calibration": calibration.describe(assessment.burial.site)}
            for assessment in findings[start : start + _BURIALS_IN_A_PIECE]
            for estimate in assessment.estimates
        ]
        array = orjson.dumps(entries, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY)
        yield (b"," if start else b"[") + array.removeprefix(b"[").removesuffix(b"\n]")
    yield b"\n]\n" if findings else b"[]\n"
