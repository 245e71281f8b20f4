"""Estimates as a table that fits the terminal."""

import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fieldsex.age_classes import find_age_at_death
from fieldsex.formatting import make_printable
from fieldsex.importers.tables.cells import column_letters
from fieldsex.methods.registry import list_methods
from fieldsex.range_estimates import format_stature
from fieldsex.reports.phrases import format_part
from fieldsex.results import EVIDENCE_NAMES, NOT_ASSESSABLE, Assessment, Estimate, format_probability

_GAP = 2  # characters between columns
_SHORTEST_SITE_NAME = 12


class EstimateTable(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    footnotes: list[str]  # each note once, under the letter that its rows have, and each flag in full


def tabulate_estimates(assessments: Sequence[Assessment], width: int) -> EstimateTable:
    """Return a row for each estimate, without the columns that say nothing or do not fit in `width` characters."""
    methods = [method.name for method in list_methods() if method.in_brief_lists]
    headers = [
        *("site", "burial", "ind.", "sex", "basis", "bones", "P(male)", *EVIDENCE_NAMES, "age", "stature"),
        *("condition", "n", "MNI", *methods, "see"),
    ]
    columns: dict[str, list[str]] = {header: [] for header in headers}
    letters, bases, details = dict[str, str](), set(), list[str]()
    for assessment in assessments:
        for estimate in assessment.estimates:
            for note in estimate.notes:
                letters.setdefault(note, column_letters(len(letters)).lower())
            for cells, cell in zip(columns.values(), _format_row(assessment, estimate, methods, letters), strict=True):
                cells.append(sys.intern(cell))  # most cells repeat
            bases.add(estimate.final_sex_basis)
            details += _describe_flags_and_parts(assessment, estimate)
    footnotes = [f"{letter}  {note}" for note, letter in letters.items()]
    if bases <= {"estimate"}:
        del columns["basis"], columns["bones"]
    else:
        footnotes.insert(0, "P(male) is the estimate from the bones alone, whatever the basis of the sex.")
    if not any(columns["pelvis"] + columns["skull"]):  # size alone would only repeat P(male)
        del columns["size"]
    for header, cells in list(columns.items()):
        if header in ("site", "condition") and len(set(cells)) == 1 and cells[0]:
            footnotes.insert(0, f"{header.capitalize()}: {columns.pop(header)[0]}")
        elif not any(cells) or (header in ("ind.", "MNI") and set(cells) == {"1"}):
            del columns[header]
    dispensable = [*reversed(methods), "n", "condition", *reversed(EVIDENCE_NAMES), "MNI", "stature", "bones", "age"]
    if left_out := _fit_columns(columns, dispensable, width):
        footnotes.append(f"In a wider window, and with -o or --json, there is also: {', '.join(left_out)}.")
    footnotes += dict.fromkeys(details)
    wrapper = textwrap.TextWrapper(width, subsequent_indent="   ", break_on_hyphens=False)
    return EstimateTable(
        list(columns),
        [list(row) for row in zip(*columns.values(), strict=True)],
        [wrapper.fill(make_printable(footnote)) for footnote in footnotes],
    )


def _format_row(
    assessment: Assessment, estimate: Estimate, methods: Sequence[str], letters: Mapping[str, str]
) -> list[str]:
    others = [estimate.published.get(name) if name != estimate.method else None for name in methods]
    evidence = {line.name: format_probability(line.p_male) for line in estimate.evidence}
    age = find_age_at_death(estimate) if estimate.age_estimate else None  # a typed age outranks the estimate
    marks = [letters[note] for note in estimate.notes]
    return [
        *(assessment.burial.site.code, assessment.burial.label, estimate.individual or "none", estimate.final_sex),
        "" if estimate.final_sex == NOT_ASSESSABLE else estimate.final_sex_basis,
        "" if estimate.sex == NOT_ASSESSABLE else estimate.sex,
        format_probability(estimate.p_male),
        *(evidence.get(name, "") for name in EVIDENCE_NAMES),
        age.text if age else "",
        format_stature(estimate.stature_cm) if estimate.stature_cm else "",
        *(estimate.condition, str(estimate.n_measurements), str(assessment.mni)),
        *(f"{other.sex} {format_probability(other.p_male)}".strip() if other else "" for other in others),
        " ".join(["!", *marks] if assessment.list_open_flags(estimate) else marks),
    ]


def _fit_columns(columns: dict[str, list[str]], dispensable: Sequence[str], width: int) -> list[str]:
    """Shorten the sites' names and then remove dispensable columns until the rest fit. Return those removed."""
    widths = {header: max(map(len, (header, *cells))) for header, cells in columns.items()}
    excess = sum(widths.values()) + _GAP * (len(widths) - 1) - width
    if excess > 0 and "site" in columns:
        sites = set(columns["site"])
        for length in range(max(widths["site"] - excess, _SHORTEST_SITE_NAME), widths["site"]):
            if len({_shorten(site, length) for site in sites}) == len(sites):  # they can still be told apart
                columns["site"] = [_shorten(site, length) for site in columns["site"]]
                excess -= widths["site"] - length
                break
    removed = []
    for header in dispensable:
        if excess > 0 and header in columns:
            del columns[header]
            excess -= widths[header] + _GAP
            removed.append(header)
    return removed


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 5]}…{text[-4:]}"


def _describe_flags_and_parts(assessment: Assessment, estimate: Estimate) -> Iterator[str]:
    burial = f"{assessment.burial.site.code} {assessment.burial.label}".strip()
    yield from (f"!  {burial}: {flag.message}" for flag in assessment.list_open_flags(estimate))
    if estimate.parts:
        yield f"-  {burial}, taken apart: {'; '.join(map(format_part, estimate.parts))}."
