"""Bad input gets one clear message."""

import contextlib
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldsex import FieldsexError, assess, read_table
from fieldsex.importers.tables import limits
from tests.file_builders import DATA, write_ods, write_xlsx

WORKBOOK = (DATA / "crisp_template_200.xlsx").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b",,\n,,\n", "is empty"),
        ("a.xlsx", WORKBOOK[:5000], "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        ("a.pdf", b"%PDF-1.4 words", "not a table"),
        ("a.db", b"SQLite format 3\0", "not a table"),
        ("a.csv", b"grave,femur_hed_diameter\n1,44", "is probably femur_head_diameter"),
        ("a.csv", b"grave,FHD\n", "no rows"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_file(run, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    done = run("sex", tmp_path / name, "-o", tmp_path / "out.xlsx")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert name in done.err and message in done.err
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_missing_or_locked_file(run, text, monkeypatch):
    path = text("grave,FHD", "1,44")
    assert "Check its name" in run("sex", path.with_name("other.csv")).err

    def locked(self):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "read_bytes", locked)
    done = run("sex", path)
    assert done.status == 2 and "open in Excel" in done.err


def test_limits_on_size(tmp_path, text, monkeypatch):
    with pytest.raises(FieldsexError, match="column 1,002"):
        read_table(text("grave,FHD" + "," * 1000, "1,44"))
    with pytest.raises(FieldsexError, match="line of over 1 MB"):
        read_table(text("grave,FHD" + "," * 2 * 10**6))
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(101 * 10**6)
    with pytest.raises(FieldsexError, match="limit is 100 MB"):
        read_table(tmp_path / "large.csv")
    monkeypatch.setattr(limits, "MAX_VALUES", 3)
    with pytest.raises(FieldsexError, match="2 rows and 4 measurements"):
        read_table(text("grave,FHD,HHD", "1,44,44", "2,44,44"))
    monkeypatch.setattr(limits, "MAX_UNPACKED_MEGABYTES", 1)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/sharedStrings.xml", bytes(2 * 10**6))
    with pytest.raises(FieldsexError, match="unpacks to 2 MB"):
        read_table(tmp_path / "packed.xlsx")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_one_far_cell_is_refused_under_a_memory_cap(tmp_path, kind):
    rows, path = [["grave", "FHD"], [1, 44]], tmp_path / f"far.{kind}"
    if kind == "xlsx":
        write_xlsx(path, S=[*rows, *[[]] * 90_000, {"ZZ": 1}])
    else:
        cell = '<table:table-cell table:number-columns-repeated="900" office:value-type="float" office:value="1"/>'
        write_ods(path, rows, f'<table:table-row table:number-rows-repeated="90000">{cell}</table:table-row>')
    code = "import resource as r, sys; r.setrlimit(r.RLIMIT_AS, (2**29, 2**29)); import fieldsex as f; "
    done = subprocess.run([sys.executable, "-c", code + "f.read_table(sys.argv[1])", path], capture_output=True)
    assert b"FieldsexError" in done.stderr and b"Ctrl+End" in done.stderr


HEADERS = "site grave id Inst individual fragment element side landmarks rite condition age sex spit stray refit"
HEADERS += " weight skull notes sample FHD LFHD BIB patella_width humerus_epicondylar_breadth Area_50 head_diameter x"
WORDS = "1 2 44 17,5 (40) 0 - L R femur axis a_tibia_L head whole cremation disarticulated calcined child M yes Total"
CELLS = st.sampled_from([*WORDS.split(), *[""] * 12, "grave", "cm", "ditto", "1e300", "-5"]) | st.text(max_size=3)


@settings(max_examples=250)
@given(
    headers=st.lists(st.sampled_from(HEADERS.split()), min_size=2, max_size=8),
    rows=st.lists(st.lists(CELLS, min_size=8, max_size=8), max_size=5),
)
def test_any_table_gives_results_or_our_error(read, headers, rows):
    with contextlib.suppress(FieldsexError):
        table = read(*(";".join(row[: len(headers)]) for row in (headers, *rows)), condition="calcined")
        assert all(burial.label for burial in table)
        assert all(0 <= (e.p_male or 0) <= 1 for found in assess(table) for e in found.estimates)


@given(at=st.integers(0, len(WORKBOOK)), noise=st.binary(min_size=1, max_size=40), packed=st.booleans())
def test_any_bytes_give_burials_or_our_error(tmp_path, at, noise, packed):
    (tmp_path / "a.csv").write_bytes(WORKBOOK[:at] + noise + WORKBOOK[at + len(noise) :] if packed else noise)
    with contextlib.suppress(FieldsexError):
        assert len(read_table(tmp_path / "a.csv")) > 0


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_an_xls_file_with_a_far_cell_is_refused_before_it_fills_the_memory(tmp_path):
    data = bytearray((DATA / "two_graves.xls").read_bytes())
    dimensions = data.index(b"\x00\x02\x0e\x00")
    struct.pack_into("<IIHH", data, dimensions + 4, 0, 65_536, 0, 256)
    struct.pack_into("<HH", data, data.rindex(b"\xfd\x00\x0a\x00") + 4, 65_535, 255)  # the last cell of text
    (tmp_path / "far.xls").write_bytes(data)
    code = "import resource; resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2)"
    code += "; import fieldsex; fieldsex.read_table('far.xls')"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert "reaches row 65,536 and column 256" in done.stderr
