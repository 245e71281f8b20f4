"""Kill a process at random moments of entry and import, and look for a lost value or half an import.

python scripts/check_kills.py [KILLS]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

from fieldsex.anatomy.skeleton import SKELETON
from fieldsex.records.burial import Burial, Fragment, Measurement
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.records.site import Site
from fieldsex.storage import Season

IMPORTED = 150  # burials in each import
ROUNDS_A_FILE = 10


def make_bone(value: float) -> Fragment:
    return Fragment("radius", "left", (Measurement("radius_head_max", value),))


def add_entry(burial: Burial, n: int) -> Burial:
    """Add the nth value and, in the same change, one record of each other kind."""
    ticks = dict.fromkeys(SKELETON[:n], "whole")
    return replace(
        burial,
        fragments=(*burial.fragments, make_bone(n)),
        inventories=((burial.inventories or (Inventory(),))[0].with_states(ticks),),
        teeth=(*burial.teeth, Tooth("36", "loose", copy=n)),
        lesions=(*burial.lesions, Lesion("other", description=str(n))),
    )


def work(path: str, run: str) -> None:
    """Type values and import tables until killed, saying after each that it is saved."""
    with Season.open(path, create=True) as season:
        burial = season.save(None, Burial(run, site=Site("typed")), "Add a burial")
        print("ready", flush=True)
        for n in count(1):
            burial = season.save(burial, add_entry(burial, n), "Add a bone, a tick, a tooth and a lesion")
            print("value", n, flush=True)
            if n % 5 == 0:
                site = Site(f"{run}/{n}")
                bones = make_bone(20), make_bone(16)
                season.import_burials(Burial(str(b), bones, site, teeth=(Tooth("11"),)) for b in range(IMPORTED))
                print("import", site.code, flush=True)


def list_faults(path: Path, run: str, said: list[list[str]]) -> list[str]:
    with Season.open(path) as season:
        burials = season.burials()
        intact = season.log.database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    (typed,) = (burial for burial in burials if (burial.site.code, burial.label) == ("typed", run))
    values = [take.value for fragment in typed.fragments for take in fragment.measurements]
    sizes = Counter(b.site.code for b in burials for f in b.fragments for _ in f.measurements if b.site.code != "typed")
    numbers = [fragment.number for burial in burials for fragment in burial.fragments]
    ticked = sum(len(inventory.bones) for inventory in typed.inventories)
    checks = {
        "a damaged file": intact,
        "a fragment without its value": len(values) == len(typed.fragments),
        "half an entry": len(values) == len(typed.teeth) == len(typed.lesions)
        and ticked == len(SKELETON[: len(values)]),
        "a burial imported without its tooth": all(burial.teeth for burial in burials if burial.site.code != "typed"),
        "a number given twice": len(numbers) == len(set(numbers)),
    }
    return [
        *(fault for fault, passed in checks.items() if not passed),
        *(f"half of import {code}" for code, size in sizes.items() if size != 2 * IMPORTED),
        *(
            f"lost {kind} {what}"
            for kind, what in said
            if not (float(what) in values if kind == "value" else sizes[what])
        ),
    ]


def main(kills: int) -> int:
    chance, found, saved, interrupted = random.Random(1), [], Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FIELDSEX_HOME"] = scratch
        for run in range(kills):
            path = Path(scratch, f"{run // ROUNDS_A_FILE}.db")
            command = [sys.executable, __file__, str(path), str(run)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker:
                assert worker.stdout.readline() == "ready\n"
                time.sleep(chance.uniform(0, 0.15))
                worker.kill()
                said = [line.split() for line in worker.stdout if line.endswith("\n")]
            interrupted += Path(f"{path}-journal").exists()
            saved.update(kind for kind, _ in said)
            found += [f"kill {run}: {fault}" for fault in list_faults(path, str(run), said)]
    print(f"{kills} kills, {interrupted} in mid-write, after {saved['value']} values and {saved['import']} imports")
    print("\n".join(found) or "nothing lost, no half import")
    return int(bool(found))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        work(*sys.argv[1:])
    raise SystemExit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
