import pytest

from fieldsex.storage import Season


@pytest.fixture
def season(tmp_path):
    with Season.open(tmp_path / "season.db", create=True) as season:
        yield season


@pytest.fixture
def open_on(tmp_path, monkeypatch):
    """Open a season on a laptop of its own."""
    opened = []

    def open_on(name, file="season.db"):
        (tmp_path / name).mkdir(exist_ok=True)
        monkeypatch.setenv("FIELDSEX_HOME", str(tmp_path / name / "home"))
        opened.append(Season.open(tmp_path / name / file, create=True))
        return opened[-1]

    yield open_on
    for season in opened:
        season.close()


@pytest.fixture
def pair(open_on):
    return open_on("a"), open_on("b")
