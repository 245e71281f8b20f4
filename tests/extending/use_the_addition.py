"""Use a copy of fieldsex as a crew would, and print as JSON what comes out. `test_to_add` runs this.

The arguments are a table's text, and the lines to type. One laptop types, another imports, and they merge.
"""

import json
import os
import sys
from pathlib import Path

from pypdf import PdfReader

from fieldsex import Burial, FieldsexError, Season, assess, read_table
from fieldsex.editing.entry_line import parse_line
from fieldsex.reports import export
from fieldsex.storage.snapshot_merge import merge


def open_laptop(name):
    os.environ["FIELDSEX_HOME"] = str(Path(name).absolute())
    return Season.open(f"{name}.db", create=True)


table, *lines = sys.argv[1:]
Path("stick").mkdir()
Path("table.csv").write_text(table, "utf-8")
first, second, refused = open_laptop("first"), open_laptop("second"), []
burial = first.save(None, Burial("typed", rite="inhumation"), "Add")
for line in lines:
    try:
        burial = first.save(burial, parse_line(line, burial).burial, line)
    except FieldsexError:
        refused.append(line)
second.import_burials(read_table("table.csv"))
for season in (first, second, first):
    assert merge(season, "stick").warnings == []
burials = first.burials()
assert burials == second.burials()
findings = assess(burials)
for name in ("catalogue.pdf", "catalogue.xlsx", "catalogue.csv"):
    export(findings, name)
assert list(read_table("catalogue.xlsx")) == list(read_table("catalogue.csv")) == burials
pdf = " ".join(" ".join(page.extract_text() for page in PdfReader("catalogue.pdf").pages).split())
records = {burial.label: repr(burial) for burial in burials}
print(json.dumps({"refused": refused, "records": records, "pdf": pdf, "csv": Path("catalogue.csv").read_text("utf-8")}))
