"""The season record: import, reading, saving and merging."""

import csv
import os
import random
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from fieldsex.demo import simulate_burials
from fieldsex.records.burial import Burial, Fragment, Measurement
from fieldsex.records.site import Site
from fieldsex.storage import Season
from fieldsex.sync import merge
from scripts.budgets import Timing, time_call, time_command

BONES = {
    "radius": {"radius_head_max": 19},
    "patella": {"patella_thickness": 15.5, "patella_width": 37},
    "femur": {"femur_head_diameter": 40},
    "humerus": {"humerus_head_vertical": 39, "humerus_trochlea_max": 20},
    "talus": {"talus_length": 47, "talus_trochlea_width": 27},
    "lunate": {"lunate_width": 14, "lunate_length": 13.5},
    "mandible": {"mandible_condyle_width": 16},
    "navicular": {"navicular_proximodistal": 13},
    "clavicle": {"clavicle_length": 130},
    "scapula": {"scapula_glenoid_height": 33, "scapula_glenoid_breadth": 24},
}


def write_table(path: Path, burials: int, site: str) -> Path:
    """Simulated cremations of 20 fragments and 30 measurements each, a row to a fragment."""
    chance = random.Random(site)
    columns = ["site", "burial", "rite", "element", "side", *(key for sizes in BONES.values() for key in sizes)]
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        for burial in range(1, burials + 1):
            size = chance.gauss(1, 0.05)
            for element, sizes in BONES.items():
                for side in ("left", "right"):
                    row = {key: round(usual * size * chance.gauss(1, 0.01), 1) for key, usual in sizes.items()}
                    table.writerow(row | dict(zip(columns, (site, burial, "cremation", element, side), strict=False)))
    return path


def run_timings(scratch: Path, scale: int) -> list[Timing]:
    size, ours, theirs, stick = 500 * scale, scratch / "ours.db", scratch / "theirs.db", scratch / "stick"
    stick.mkdir()
    table, what = write_table(scratch / "ours.csv", size, "Narde"), f"{size:,} burials, {20 * size:,} fragments"
    found = [
        time_command(f"Import {what}", 10, "import", table, "--db", ours, repeats=1),
        time_command(f"Import them again ({size:,} burials)", 10, "import", table, "--db", ours, repeats=1),
    ]
    with Season.open(shutil.copy(ours, scratch / "entry.db")) as season:
        bone = Fragment("radius", "left", (Measurement("radius_head_max", 19.8),))
        for fragments in (20, 500):
            burial_id = season.save(None, Burial(str(fragments), (bone,) * fragments), "Add").id

            def enter(burial_id: str = burial_id) -> None:
                before = season.burial(burial_id)
                season.save(before, replace(before, fragments=(*before.fragments, bone)), "Add")

            found.append(time_call(f"Save a bone among {fragments}, in {size:,} burials", None, enter, repeats=11))

    home = os.environ["FIELDSEX_HOME"]
    os.environ["FIELDSEX_HOME"] = str(scratch / "other laptop")
    with Season.open(theirs, create=True) as season:
        season.import_burials(replace(burial, site=Site("Este")) for burial in simulate_burials(size, seed=11))
        merge(season, stick)
    os.environ["FIELDSEX_HOME"] = home
    with Season.open(ours := scratch / "recorded.db", create=True) as season:
        recorded = partial(season.import_burials, simulate_burials(size, seed=12))
        found.append(time_call(f"Import {size:,} burials, half of them full skeletons", None, recorded, repeats=1))
        del recorded
    for work, read in (("List", Season.headers), ("Read", Season.burials)):

        def open_and_read(read=read) -> None:
            with Season.open(ours) as season:
                read(season)

        found.append(time_call(f"{work} {size:,} burials", None, open_and_read))
    whole = shutil.copy(ours, scratch / "whole.db"), shutil.copytree(stick, scratch / "second stick")
    with Season.open(ours) as season:
        found.append(time_call(f"Merge two seasons of {size:,} burials", 8, lambda: merge(season, stick), repeats=1))
    work = f"Sync two seasons of {size:,} burials, with both reports"
    return [*found, time_command(work, 60, "sync", whole[1], "--db", whole[0], repeats=1)]
