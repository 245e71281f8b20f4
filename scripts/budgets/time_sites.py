"""A regional archive: many sites of five burials each, whose labels recur from site to site."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fieldsex import Season, Site
from fieldsex.demo import simulate_burials
from scripts.budgets import Timing, time_command

BURIALS_AT_A_SITE = 5


def run_timings(scratch: Path, scale: int) -> Iterator[Timing]:
    sites, db, stick = 100 * scale, scratch / "season.db", scratch / "stick"
    stick.mkdir()
    with Season.open(db, create=True) as season:
        season.import_burials(
            replace(
                burial, site=Site(f"S{n // BURIALS_AT_A_SITE}", period="Iron Age"), label=f"{n % BURIALS_AT_A_SITE}"
            )
            for n, burial in enumerate(simulate_burials(sites * BURIALS_AT_A_SITE, seed=17))
        )
    size = f"{sites:,} sites of {BURIALS_AT_A_SITE} burials"
    for work, *arguments in (("Sex", "sex"), ("Check", "check"), ("Rank pairs in", "sort", "--across")):
        yield time_command(f"{work} {size}", None, *arguments, "--db", db, repeats=1)
    yield time_command(f"Sync {size}, with both reports", None, "sync", stick, "--db", db, repeats=1)
    os.environ["FIELDSEX_HOME"] = str(scratch / "other laptop")
    yield time_command(f"Join {size} by a sync", None, "sync", stick, "--db", scratch / "joined.db", repeats=1)
    catalogue = stick / "fieldsex-catalogue.xlsx"
    yield time_command(
        f"Import the workbook of {size}", None, "import", catalogue, "--db", scratch / "new.db", repeats=1
    )
