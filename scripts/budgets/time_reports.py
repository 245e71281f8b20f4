"""The catalogue of a season of 500 burials and 10,000 fragments."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fieldsex import Season, assess, read_table
from fieldsex.demo import simulate_burials
from fieldsex.reports import export
from scripts.budgets import Timing, time_call, time_command


def run_timings(scratch: Path, scale: int) -> Iterator[Timing]:
    burials, db = simulate_burials(500 * scale, seed=61), scratch / "season.db"
    with Season.open(db, create=True) as season:
        season.import_burials(burials)
    size, repeats = f"{len(burials):,} burials", 3 if scale == 1 else 1
    budget = 5 if scale == 1 else 4 * scale
    pdf, excel, archive = (
        time_command(
            f"Catalogue of {size}, {name}", None, "export", scratch / f"out.{suffix}", "--db", db, repeats=repeats
        )
        for name, suffix in (("PDF", "pdf"), ("Excel", "xlsx"), ("CSV", "csv"))
    )
    both = f"Catalogue of {size}, PDF and Excel"
    yield Timing(
        both, pdf.interface, pdf.seconds + excel.seconds, budget, max(pdf.megabytes or 0, excel.megabytes or 0)
    )
    yield from (pdf, excel, archive)
    tables = "export", scratch / "out.sqlite", "--db", db
    yield time_command(f"Catalogue of {size}, SQLite", None, *tables, repeats=repeats)
    sheet = "export", scratch / "sheet.pdf", "--burial", "2", "--db", db
    yield time_command(f"One burial's sheet, of {size}", None, *sheet, repeats=repeats)

    def write_both() -> None:
        findings = assess(burials)
        for name in ("out.pdf", "out.xlsx"):
            export(findings, scratch / name)

    yield time_call(both, budget, write_both, repeats)
    findings = assess(burials)
    for name, suffix in (("CSV", "csv"), ("SQLite", "sqlite")):
        write = partial(export, findings, scratch / f"out.{suffix}")
        yield time_call(f"Catalogue of {size}, {name}", None, write, repeats)
    del findings, write
    yield time_call(f"Reading back the workbook of {size}", None, lambda: read_table(scratch / "out.xlsx"), repeats)
