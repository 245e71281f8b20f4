"""A spreadsheet of simulated graves in CRISP's layout, through `fieldsex sex` and through Python."""

from pathlib import Path

import numpy as np

from fieldsex import assess, read_table
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.methods.normal_model.simulation import draw_skeletons
from fieldsex.parsing.profiles import list_aliases
from fieldsex.reports.excel.writer import SheetContent, write_csv, write_workbook
from scripts.budgets import Timing, time_call, time_command


def simulate_crisp_rows(graves: int) -> list[list]:
    """A header and a row a grave. Each grave has from one to all of the measurements, 40% on average."""
    reference, generator = load_reference("calcined"), np.random.default_rng(graves)
    values = draw_skeletons(reference, generator.choice((False, True), graves), generator)[:, 0].round(2)
    chance = generator.random(values.shape)
    kept = (chance < generator.beta(1.2, 1.8, (graves, 1))) | (chance == chance.min(axis=1, keepdims=True))
    headers = ["Site", "Grave", *(list_aliases(key)[0] for key in reference.keys)]
    cells = np.where(kept, values, None).tolist()
    return [headers, *(["Simulated", f"G{number}", *row] for number, row in enumerate(cells, 1))]


def run_timings(scratch: Path, scale: int) -> list[Timing]:
    few, many = 20 * scale, 10_000 * scale
    small, large, text = (scratch / name for name in ("few_graves.xlsx", "many_graves.xlsx", "many_graves.csv"))
    for path, graves in ((small, few), (large, many)):
        table = simulate_crisp_rows(graves)
        write_workbook(path, [SheetContent("graves", table[0], table[1:])])
    write_csv(text, table)
    usual, repeats = scale == 1, 3 if scale == 1 else 1
    work = (
        ("workbook to workbook", 1.3 if usual else 14, (large, "-o", scratch / "sexed.xlsx")),
        ("workbook to JSON", None, (large, "--json")),
        ("workbook to screen", None, (large,)),
        ("CSV to CSV", None, (text, "-o", scratch / "sexed.csv")),
    )
    return [
        *([time_command("--help", 0.1, "--help")] if usual else []),
        time_command(f"Sex {few} graves", 0.4 if usual else None, "sex", small),
        *(
            time_command(f"Sex {many:,} graves, {what}", budget, "sex", *arguments, repeats=repeats)
            for what, budget, arguments in work
        ),
        time_call(f"Read and assess {many:,} graves", None, lambda: assess(read_table(large)), repeats),
    ]
