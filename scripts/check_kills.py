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

from fieldsex.records.burial import Burial, Fragment, Measurement
from fieldsex.records.site import Site
from fieldsex.storage import Season

IMPORTED = 150  # burials in each import
ROUNDS_A_FILE = 10


def bone(value: float) -> Fragment:
    return Fragment("radius", "left", (Measurement("radius_head_max", value),))


def work(path: str, run: str) -> None:
    """Type values and import tables until killed, saying after each that it is saved."""
    with Season.open(path, create=True) as season:
        burial = season.save(None, Burial(run, site=Site("typed")), "Add a burial")
        print("ready", flush=True)
        for n in count(1):
            burial = season.save(burial, replace(burial, fragments=(*burial.fragments, bone(n))), "Add a bone")
            print("value", n, flush=True)
            if n % 5 == 0:
                site = Site(f"{run}/{n}")
                season.import_burials(Burial(str(b), (bone(20), bone(16)), site) for b in range(IMPORTED))
                print("import", site.code, flush=True)


def faults(path: Path, run: str, said: list[list[str]]) -> list[str]:
    with Season.open(path) as season:
        burials = season.burials()
        intact = season.log.database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    (typed,) = (burial for burial in burials if (burial.site.code, burial.label) == ("typed", run))
    values = [take.value for fragment in typed.fragments for take in fragment.measurements]
    sizes = Counter(b.site.code for b in burials for f in b.fragments for _ in f.measurements if b.site.code != "typed")
    numbers = [fragment.number for burial in burials for fragment in burial.fragments]
    return [
        *(["a damaged file"] * (not intact)),
        *(["a fragment without its value"] * (len(values) != len(typed.fragments))),
        *(["a number given twice"] * (len(numbers) != len(set(numbers)))),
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
            found += [f"kill {run}: {fault}" for fault in faults(path, str(run), said)]
    print(f"{kills} kills, {interrupted} in mid-write, after {saved['value']} values and {saved['import']} imports")
    print("\n".join(found) or "nothing lost, no half import")
    return int(bool(found))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        work(*sys.argv[1:])
    raise SystemExit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
