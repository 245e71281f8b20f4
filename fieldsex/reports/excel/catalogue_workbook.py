"""The catalogue as an Excel workbook, or as one CSV file for the archive. `importers.catalogue` reads both."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain, count
from operator import itemgetter
from pathlib import Path

from fieldsex.assessment import Findings
from fieldsex.importers.catalogue.columns import RECORD, TEXT
from fieldsex.progress import Progress
from fieldsex.reports.calibration_text import CalibrationNotes, state_calibration_caveat
from fieldsex.reports.content import TextCell, TextColumn, TextTable
from fieldsex.reports.excel.catalogue_sheets import CatalogueSheet, Cells, list_catalogue_sheets
from fieldsex.reports.excel.people_sheet import build_people_sheet
from fieldsex.reports.excel.writer import PROBABILITY_FORMAT, SheetContent, add_sheet, create_workbook, write_csv
from fieldsex.reports.methods_text import NO_FIGURE, describe_methods
from fieldsex.reports.people import list_everyone
from fieldsex.reports.phrases import describe_open_conflicts, sort_for_catalogue, sort_site_fits
from fieldsex.reports.summary_groups import count_age_by_sex
from fieldsex.reports.summary_text import describe_summary
from fieldsex.reports.tally import SEX_GROUPS, count_people
from fieldsex.results import RESULT_WORDS

_GUIDE = (
    "The sheet “tables” has the catalogue's summary tables. The sheet “people” has a row for everyone in the MNI, for "
    "statistics. The sheets from “burials” to “flags” are the record, which can be imported again; “individuals” has "
    "only those people who were told apart, so it may have fewer rows than “people”."
)
_LINE_LENGTH = 140  # characters: a longer paragraph runs over several rows, so that it can be read unopened
_WIDTHS = {"measurement": 32, "element": 20, "fieldsex_message": 90, "fieldsex_estimate": 24, "fieldsex_sex": 16}
_WIDTHS |= dict.fromkeys(("rite", "status", "condition", "date", "area", "deposit"), 14)
_WIDTHS |= dict.fromkeys(("notes", "note", "reason", "grave_goods", "fieldsex_notes", "fieldsex_mni_evidence"), 32)
_WIDTHS |= dict.fromkeys(("landmarks", "disturbance", "site_name"), 22)


def write_catalogue_records(findings: Findings, path: Path, progress: Progress) -> None:
    """Write a CSV file if the suffix says so, and otherwise a workbook, which adds a summary and the methods."""
    assessments, steps = sort_for_catalogue(findings), count(1)
    sheets = list_catalogue_sheets(CalibrationNotes(findings.sites))

    def build_rows(sheet: CatalogueSheet, headers: list[str]) -> Iterator[Sequence[object]]:
        """Yield the sheet's rows under these headers, with a blank under any that it lacks."""
        own = sheet.row_headers
        arrange = itemgetter(*(own.index(header) if header in own else -1 for header in headers))
        for assessment in assessments:
            yield from (arrange([*row, None]) for row in sheet.build_rows(assessment))
            if progress:
                progress(next(steps), len(assessments) * len(sheets))

    if path.suffix.lower() == ".csv":
        headers = list(dict.fromkeys(header for sheet in sheets for header in sheet.shown_headers))
        records = ((sheet.name, *row) for sheet in sheets for row in build_rows(sheet, headers))
        write_csv(path, chain([[RECORD, *headers]], records))
        return
    with create_workbook(path) as book:
        add_sheet(
            book, SheetContent("summary", ["age", *RESULT_WORDS, "total"], _build_summary_rows(findings), {0: 22})
        )
        add_sheet(book, SheetContent("tables", (), _build_table_rows(findings), dict.fromkeys(range(12), 14) | {0: 34}))
        add_sheet(book, build_people_sheet(assessments))
        for sheet in sheets:
            headers = sheet.shown_headers
            widths = {column: _WIDTHS[header] for column, header in enumerate(headers) if header in _WIDTHS}
            # With "@", Excel leaves a label such as 007 or 3-4 as it is typed.
            formats = {column: "@" for column, header in enumerate(headers) if header in TEXT}
            formats |= {
                column: PROBABILITY_FORMAT for column, header in enumerate(headers) if header.endswith("p_male")
            }
            rows = build_rows(sheet, headers)
            add_sheet(book, SheetContent(sheet.name, headers, rows, widths, formats, frozen_columns=2))
        add_sheet(book, SheetContent("methods", ["topic", "text"], _build_methods_rows(findings), {0: 38, 1: 130}))


def _build_summary_rows(findings: Findings) -> Iterator[Cells]:
    tally = count_people(findings)
    for age, counts in count_age_by_sex(list_everyone(findings)).items():
        yield [age, *(counts[word] for word in RESULT_WORDS), counts.total()]
    yield ["all ages", *map(tally.count, RESULT_WORDS), tally.count()]
    yield ["estimate from the bones alone", *(tally.metric[word] for word in RESULT_WORDS), tally.count()]
    totals = {name: tally.count(*words) for name, words in SEX_GROUPS.items()}
    totals |= {"MNI": tally.mni, "burials": tally.burials, "open flags": tally.open_flags}
    for name, total in totals.items():
        yield [name, *[None] * len(RESULT_WORDS), total]
    yield from ([sentence] for sentence in (tally.basis, *describe_open_conflicts(findings)))
    for paragraph in (
        _GUIDE,
        *(fit.description for fit in sort_site_fits(findings.sites)),
        *state_calibration_caveat(findings.sites),
    ):
        yield from ([line] for line in _wrap_paragraph(paragraph))


def _build_table_rows(findings: Findings) -> Iterator[Cells]:
    """Yield the tables of the PDF's summary one below the other, so that they can be copied into a report."""
    for section in describe_summary(findings, with_register=False):  # the sheet `people` lists everyone
        for table in (content for content in section.contents if isinstance(content, TextTable)):
            yield [": ".join(filter(None, (section.title, table.caption)))]
            yield [column.title for column in table.columns]
            for row in (*table.rows, *table.totals):
                yield [_convert_cell(cell, column) for cell, column in zip(row, table.columns, strict=True)]
            yield from ([line] for line in _wrap_paragraph(table.note))
            yield []


def _convert_cell(cell: TextCell, column: TextColumn) -> object:
    """Return a plain number as a number, and anything else as one line of text."""
    text = cell if isinstance(cell, str) else " ".join(cell)
    is_number = column.holds != "text" and re.fullmatch(r"[\d,]+(\.\d+)?", text)
    return float(text.replace(",", "")) if is_number else str(text)


def _build_methods_rows(findings: Findings) -> Iterator[Cells]:
    for topic in describe_methods(findings):
        paragraphs = topic.list_all_paragraphs()
        for check, *figures in topic.accuracy[1:]:
            named = zip(topic.accuracy[0][1:], figures, strict=True)
            paragraphs.append(f"{check}: {', '.join(f'{name} {one}' for name, one in named if one != NO_FIGURE)}.")
        yield from ([topic.title, line] for paragraph in paragraphs for line in _wrap_paragraph(paragraph))


def _wrap_paragraph(paragraph: str) -> list[str]:
    return textwrap.wrap(paragraph, _LINE_LENGTH, break_on_hyphens=False)
