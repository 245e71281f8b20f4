"""The catalogue as an Excel workbook, or as one CSV file for the archive. `tables.catalogue` reads both back."""

import textwrap
from collections.abc import Iterator
from itertools import chain, count
from operator import itemgetter
from pathlib import Path

from fieldsex.assessment import Findings
from fieldsex.importers.catalogue.columns import RECORD, TEXT
from fieldsex.progress import Progress
from fieldsex.reports.calibration_text import CalibrationNotes, advise_on_one_sex
from fieldsex.reports.excel.catalogue_sheets import LISTINGS, Row, as_shown, columns
from fieldsex.reports.excel.writer import PROBABILITY_FORMAT, SheetContent, add_sheet, create_workbook, write_csv
from fieldsex.reports.methods_text import describe_methods
from fieldsex.reports.phrases import describe_open_conflicts, sort_for_catalogue, sort_site_fits
from fieldsex.reports.tally import SEX_GROUPS, count_people
from fieldsex.results import RESULT_WORDS

_WIDTHS = {"measurement": 32, "element": 20, "fieldsex_message": 90, "fieldsex_estimate": 24, "fieldsex_sex": 16}
_WIDTHS |= dict.fromkeys(("rite", "status", "condition", "date", "area", "deposit"), 14)
_WIDTHS |= dict.fromkeys(("notes", "note", "reason", "grave_goods", "fieldsex_notes", "fieldsex_mni_evidence"), 32)
_WIDTHS |= dict.fromkeys(("landmarks", "disturbance", "site_name"), 22)


def write_catalogue_records(findings: Findings, path: Path, progress: Progress) -> None:
    ordered, done = sort_for_catalogue(findings), count(1)

    def rows(sheet: str, headers: list[str]) -> Iterator[Row]:
        """Under these headers, of which the sheet may lack some."""
        own = columns(sheet)
        arranged = itemgetter(*(own.index(header) if header in own else -1 for header in headers))
        notes = CalibrationNotes(findings.sites)
        for assessment in ordered:
            calibration = [notes.once(assessment.burial.site)] if sheet == "burials" else []
            yield from (arranged([*row, *calibration, None]) for row in LISTINGS[sheet].rows(assessment))
            if progress:
                progress(next(done), len(ordered) * len(LISTINGS))

    if path.suffix.lower() == ".csv":
        headers = list(dict.fromkeys(chain(*map(as_shown, LISTINGS))))
        records = ((sheet, *row) for sheet in LISTINGS for row in rows(sheet, headers))
        write_csv(path, chain([[RECORD, *headers]], records))
        return
    with create_workbook(path) as book:
        add_sheet(book, SheetContent("summary", ["age", *RESULT_WORDS, "total"], _summary(findings), {0: 22}))
        for sheet in LISTINGS:
            headers = as_shown(sheet)
            widths = {place: _WIDTHS[header] for place, header in enumerate(headers) if header in _WIDTHS}
            # With "@", Excel leaves a label such as 007 or 3-4 as it is typed.
            formats = {place: "@" for place, header in enumerate(headers) if header in TEXT}
            formats |= {place: PROBABILITY_FORMAT for place, header in enumerate(headers) if header.endswith("p_male")}
            add_sheet(book, SheetContent(sheet, headers, rows(sheet, headers), widths, formats, frozen_columns=2))
        add_sheet(book, SheetContent("methods", ["topic", "text"], _methods(findings), {0: 38, 1: 130}))


def _summary(findings: Findings) -> Iterator[Row]:
    total = count_people(findings)
    for age in total.ages:
        yield [age or "not aged", *(total.count(word, age=age) for word in RESULT_WORDS), total.count(age=age)]
    yield ["all ages", *map(total.count, RESULT_WORDS), total.count()]
    yield ["metric estimate alone", *(total.metric[word] for word in RESULT_WORDS), total.count()]
    facts = {name: total.count(*words) for name, words in SEX_GROUPS.items()}
    for name, number in (facts | {"MNI": total.mni, "burials": total.burials, "open flags": total.open_flags}).items():
        yield [name, *[None] * len(RESULT_WORDS), number]
    yield from ([said] for said in (total.basis, *describe_open_conflicts(findings)))
    for said in (*(fit.description for fit in sort_site_fits(findings.sites)), *advise_on_one_sex(findings.sites)):
        yield from ([line] for line in textwrap.wrap(said, 140, break_on_hyphens=False))


def _methods(findings: Findings) -> Iterator[Row]:
    """Long paragraphs run over several rows, so that each can be read without opening its cell."""
    for title, paragraphs, accuracy in describe_methods(findings):
        titles, *checks = accuracy or [[]]
        figures = (
            ", ".join(f"{a} {b}" for a, b in zip(titles[1:], row[1:], strict=True) if b != "–") for row in checks
        )
        for words in (*paragraphs, *(f"{row[0]}: {said}." for row, said in zip(checks, figures, strict=True))):
            yield from ([title, line] for line in textwrap.wrap(words, 140, break_on_hyphens=False))
