"""The commands that no other area times: `methods`, `template`, `train`, `restore`, and `sex` on a season.

Then what Python users do with the findings: `to_frame` and `explain`.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fieldsex import Season, assess, explain
from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.demo import simulate_burials
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.methods.normal_model.simulation import draw_skeletons
from fieldsex.reports.excel.writer import write_csv
from scripts.budgets import Timing, time_call, time_command


def write_known_people(path: Path, count: int) -> Path:
    """Write a table of simulated people of known sex, with every usual measurement of the limbs."""
    reference, male = load_reference("unburnt"), np.arange(count) % 2 == 0
    kinds = [MEASUREMENT_TYPES[key] for key in reference.keys]
    columns = [column for column, kind in enumerate(kinds) if kind.usual and kind.evidence == "size"]
    values = draw_skeletons(reference, male, np.random.default_rng(count))[:, 0, columns].round(1).tolist()
    headers = ["burial", "condition", "age", "sex", *(reference.keys[column] for column in columns)]
    write_csv(path, [headers, *([n, "unburnt", "adult", "MF"[n % 2], *row] for n, row in enumerate(values))])
    return path


def run_timings(scratch: Path, scale: int) -> Iterator[Timing]:
    if scale == 1:
        yield time_command("List the methods", None, "methods")
        yield time_command("Write the template", None, "template", scratch / "template.xlsx")
        yield time_command("Write the blank forms", None, "template", scratch / "forms.pdf")
    people, burials, db = 100 * scale, 500 * scale, scratch / "season.db"
    known = write_known_people(scratch / "known.csv", people)
    yield time_command(f"Train on {people:,} people", None, "train", known, "-o", scratch / "reference", repeats=1)
    with Season.open(db, create=True) as season:
        season.import_burials(simulate_burials(burials, seed=5))
    yield time_command(f"Sex a season of {burials:,} burials", None, "sex", "--db", db, repeats=1)
    yield time_command(f"List the backups of {burials:,} burials", None, "restore", "--db", db, repeats=1)
    yield time_command(f"Restore a backup of {burials:,} burials", None, "restore", 1, "--db", db, repeats=1)
    with Season.open(db) as season:
        findings = assess(season.burials())
    findings.to_frame()  # which imports pandas
    yield time_call(f"The findings of {burials:,} burials as a DataFrame", None, findings.to_frame, repeats=1)
    sexed = [(found, one) for found in findings for one in found.estimates if one.p_male is not None][:people]
    yield time_call(f"Explain {len(sexed):,} estimates", None, lambda: [explain(*one) for one in sexed], repeats=1)
