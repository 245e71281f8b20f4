"""Each row of the "To add" table in docs/architecture.md: make that one change to a copy of fieldsex, and use it."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TABLE = "burial,rite,age,femur_head_diameter{}\nimported,inhumation,adult,48{}\n"


class Copy:
    """A copy of the package in a scratch folder."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "fieldsex"
        shutil.copytree(ROOT / "fieldsex", self.package)
        for name in ("models_onnx", "migrations"):
            shutil.copytree(ROOT / name, folder / name)

    def append(self, file, text):
        with (self.package / file).open("a", encoding="utf-8") as opened:
            opened.write(text)

    def insert_before(self, file, marker, text):
        source = (self.package / file).read_text("utf-8")
        assert source.count(marker) == 1
        (self.package / file).write_text(source.replace(marker, text + marker), "utf-8")

    def run(self, *arguments):
        environment = os.environ | {"PYTHONPATH": str(self.folder)}
        done = subprocess.run([sys.executable, *arguments], cwd=self.folder, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def use(self, table, *lines):
        return json.loads(self.run(Path(__file__).with_name("use_the_addition.py"), table, *lines))


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path)


def test_a_measurement_a_score_or_a_yes_or_no_takes_one_row(copy):
    rows = [
        {"key": "femur_bow_depth", "name": "bow depth", "scale": "millimetres"},
        {"key": "femur_pilaster", "name": "pilaster", "scale": "grades", "levels": "1=Flat|2|3|4=Sharp"},
        {"key": "femur_plaque", "name": "plaque", "scale": "categories", "levels": "absent/no|present/yes"},
    ]
    with (copy.package / "anatomy" / "measurements.csv").open("r+", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, csv.DictReader(file).fieldnames)
        file.seek(0, os.SEEK_END)
        writer.writerows({"element": "femur", "landmarks": "midshaft", "definition": "Invented"} | row for row in rows)
    table = TABLE.format(",femur_bow_depth,femur_pilaster,femur_plaque", ",9.5,2,no")
    lines = "femur L bow depth 12.5", "femur L pilaster 7.5", "femur L pilaster 3", "femur L plaque yes"
    used = copy.use(table, *lines)
    assert used["refused"] == ["femur L pilaster 7.5"]
    assert "key='femur_pilaster', value=3.0" in used["records"]["typed"]
    assert "key='femur_plaque', value=0.0" in used["records"]["imported"]
    assert all(
        words in used["pdf"] for words in ("12.5", "9.5", "pilaster 3", "plaque present", "plaque, unsided absent")
    )
    assert "pilaster 3 mm" not in used["pdf"]


def test_a_field_takes_one_declaration(copy):
    imports = "from fieldsex.records import scales\n"
    copy.insert_before("records/burial.py", "from fieldsex.records.site import", imports)
    copy.insert_before(
        "records/burial.py",
        "    unsettled: tuple",
        '    nails: Annotated[int | None, Field(scales.WholeNumber(), headers=("coffin nails",))] = None\n'
        "    samples: Annotated[tuple[str, ...], Field(scales.ListOf(TEXT))] = ()\n",
    )
    used = copy.use(TABLE.format(",coffin nails,samples", ',17,"soil, pollen"'), "nails: 23", "nails: 2.5")
    assert used["refused"] == ["nails: 2.5"]
    assert "nails=23" in used["records"]["typed"]
    assert "nails=17, samples=('soil', 'pollen')" in used["records"]["imported"]
    assert all(words in used["pdf"] for words in ("23", "17", "soil, pollen"))
    released = ROOT / "tests" / "storage" / "formats" / "0001" / "catalogue.xlsx"
    program = "import sys, fieldsex; print({burial.nails for burial in fieldsex.read_table(sys.argv[1])})"
    assert copy.run("-c", program, released).strip() == "{None}"


def test_a_method_takes_one_module(copy):
    copy.append(
        "methods/sex/head_rule.py",
        """
from fieldsex.methods.method import Method
from fieldsex.results import MethodResult

def score(readings, thresholds):
    for person, (head,) in enumerate(readings.table(["femur_head_diameter"]).tolist()):
        if head > 0:
            yield person, MethodResult("M" if head > 45 else "F", None, {"warnings": ["rough"]})

METHOD = Method(
    "head_rule", "Rule of thumb", "sex", ("unburnt",), score,
    describe=lambda result: "only a rough guide", detail_columns=("warnings",), source="Invented for a test",
)
""",
    )
    used = copy.use(TABLE.format("", ""), "femur L head 40")
    assert all(words in used["pdf"] for words in ("Rule of thumb: F", "Rule of thumb: M", "only a rough guide"))
    assert "Invented for a test" in used["pdf"]
    assert "head_rule" in used["csv"]
    [person] = json.loads(copy.run("-m", "fieldsex", "sex", "table.csv", "--method", "head_rule", "--json"))
    assert (person["sex"], person["published"]["head_rule"]["warnings"]) == ("M", ["rough"])


def test_a_layout_takes_one_profile(copy):
    copy.append(
        "parsing/layouts/invented.toml",
        'condition = "unburnt"\nrecognised_by = ["Qgrav", "Qcaput"]\n\n[columns]\n"Qgrav" = "burial"\n'
        '"Qcaput" = "femur_head_diameter"\n"Qsex" = "sex"\n\n[codes.sex]\n7 = "M"\n8 = "F"\n',
    )
    used = copy.use("Qgrav,Qcaput,Qsex\nimported,41.7,8\n")
    assert "key='femur_head_diameter', value=41.7" in used["records"]["imported"]
    assert "sex='F'" in used["records"]["imported"]
    assert "41.7" in used["pdf"]


def test_a_flag_takes_one_sentence(copy):
    copy.append("messages/flag_kinds.py", '\nSTAINED = FlagKind("stained")\n')
    copy.append(
        "messages/flag_sentences.py", '\n@message\ndef stained(bone):\n    return f"The {bone} is stained green."\n'
    )
    copy.append(  # the rule that raises it
        "assessment/sex_conflict.py",
        """
from fieldsex.messages import flag_kinds, flag_sentences

def flag_sex_conflict(estimate, *_):
    green = [fragment for fragment in estimate.fragments if "green" in fragment.note]
    return [Flag(flag_kinds.STAINED, flag_sentences.stained(one.name), (one,)) for one in green]
""",
    )
    used = copy.use(TABLE.format("", ""), "femur L whole note green patch")
    assert "is stained green." in used["pdf"]
    assert "is stained green." in used["csv"]
    people = json.loads(copy.run("-m", "fieldsex", "sex", "--db", "second.db", "--json"))
    assert [flag["kind"] for person in people for flag in person["flags"]] == ["stained"]
