import pytest

from fieldsex import read_table


@pytest.fixture
def text(tmp_path):
    """Save lines as a text file."""

    def text(*lines, name="graves.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes("\n".join(lines).encode(encoding))
        return tmp_path / name

    return text


@pytest.fixture
def read(text):
    return lambda *lines, **options: read_table(text(*lines), **options)
