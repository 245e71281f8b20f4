import re

import pytest
from pypdf import PdfReader

from fieldsex.reports.content import TextColumn, TextTable
from fieldsex.reports.pdf.document import Document
from fieldsex.reports.pdf.table_layout import lay_out_table


@pytest.mark.parametrize("words", [1, 60, 4000])
def test_a_long_table_has_each_row_once_and_its_header_on_each_page(tmp_path, words):
    rows = [[f"row{number}", "word " * (words if number in (1, 70, 84, 220, 398) else 1)] for number in range(400)]
    table = TextTable([TextColumn("Name"), TextColumn("Remark")], rows, [["All", "total"]], caption="Everyone")
    document = Document("Table", "A4")
    document.write(tmp_path / "table.pdf", [lay_out_table(table, document.width)])
    pages = [page.extract_text() for page in PdfReader(tmp_path / "table.pdf", strict=True).pages]
    text = " ".join(pages)
    assert re.findall(r"row\d+", text) == [name for name, _ in rows]
    assert text.count("word") == sum(remark.count("word") for _, remark in rows)
    assert all("Remark" in page for page in pages if "word" in page)
    assert text.count("total") == pages[-1].count("total") == 1
