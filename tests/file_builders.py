"""Writing the files that tests read, and listing what was read from them."""

import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl

DATA = Path(__file__).parent / "data"


def write_xlsx(path, merge=(), **sheets):
    """Write a workbook with a sheet for each keyword, and return its path."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merge:
            sheet.merge_cells(cells)
    book.save(path)
    return path


def write_ods(path, rows, tail=""):
    """Write a one-sheet OpenDocument file, with `tail` as raw XML after its rows, and return its path."""

    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows) + tail
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as packed:
        packed.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        packed.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        packed.writestr(
            "content.xml",
            f'<office:document-content {names}><office:body><office:spreadsheet><table:table table:name="S">{body}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def list_values(table):
    """Return each burial's label with its sorted (key, side, value)."""
    return {
        burial.label: sorted(
            (measurement.key, fragment.side, measurement.value)
            for fragment in burial.fragments
            for measurement in fragment.measurements
        )
        for burial in table
    }
