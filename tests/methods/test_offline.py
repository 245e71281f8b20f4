import json
import os
import shutil
import subprocess
import sys

import pytest

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.published import section_values as sections
from fieldsex.methods.registry import list_headline_names

# The import is stopped at the door, so that the real library never loads without the setting.
STOPPED_IMPORT = """
import os, sys
class Door:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            sys.exit(f"imported with {os.environ.get('ORT_DISABLE_TELEMETRY')}")
sys.meta_path.insert(0, Door())
from tests.builders import bone, grave, only, urn
only(urn(bone("patella_height", 36), bone("patella_width", 36)))
only(grave(bone("patella_height", 40), bone("femur_area_50", 500)))
print("not yet")
from fieldsex.methods import onnx_runtime as runtime
runtime.load_graph(b"")
"""


def test_onnxruntime_is_imported_only_when_needed_and_with_telemetry_off(request):
    unset = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    line = [sys.executable, "-c", STOPPED_IMPORT]
    done = subprocess.run(line, env=unset, cwd=request.config.rootpath, capture_output=True, encoding="utf-8")
    assert (done.stdout.strip(), done.stderr.strip()) == ("not yet", "imported with 1")


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_a_run_with_every_model_opens_no_socket(tmp_path):
    values = {"patella_height": 39, "patella_width": 40, "patella_thickness": 18}
    values |= dict.fromkeys(("ventral_arc", "subpubic_contour", "ischiopubic_ramus", "sciatic_notch"), 3)
    values |= {"glabella": 3, "mental_eminence": 3, "composite_arch": "m", "ferembach_glabella": 1}
    for fences in map(sections.load_fences, LONG_BONES):
        values |= dict(zip(fences.names, fences.numbers("mean")[0], strict=True))
    table, trace = tmp_path / "all.csv", tmp_path / "trace"
    rows = [["burial", "condition", *values], [1, "unburnt", *values.values()], [2, "calcined", 36, 36, 16]]
    table.write_text("\n".join(",".join(map(str, row)) for row in rows))
    line = [
        "strace",
        "-f",
        "-e",
        "trace=network",
        "-o",
        trace,
        sys.executable,
        "-m",
        "fieldsex",
        "sex",
        table,
        "--json",
    ]
    unburnt, calcined = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
    assert {*unburnt["published"], *calcined["published"]} == set(list_headline_names()[1:])
    assert len(unburnt["published"]["longbone_ensemble"]["bones"]) == 4
    assert "exited with 0" in trace.read_text() and "socket(" not in trace.read_text()
