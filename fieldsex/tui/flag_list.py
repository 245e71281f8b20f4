"""Every open flag and conflict of the season, each leading to its burial."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from fieldsex.reports.phrases import flag_name
from fieldsex.tui.picker import Item, Picker
from fieldsex.tui.rows import Column

if TYPE_CHECKING:
    from fieldsex.tui.season_screen import SeasonScreen


def flag_list(season: "SeasonScreen") -> Picker:
    notebook = season.notebook

    def items() -> Iterator[Item]:
        for conflict in notebook.conflicts[""]:
            cells = [conflict.site, "conflict", conflict.message]
            yield Item(cells, partial(season.open_site, conflict.site), conflict.message)
        for burial_id, header in notebook.headers.items():
            if assessment := notebook.assessed.get(burial_id):
                found = [("conflict", conflict.message) for conflict in notebook.conflicts[burial_id]]
                label = f"{header.label} {header.site.code}" if len(notebook.sites) > 1 else header.label
                for kind, message in found + [(flag_name(flag), flag.message) for flag in assessment.open_flags]:
                    yield Item([label, kind, message], partial(season.open_burial, burial_id, message), message)
        if waiting := len(notebook.headers) - len(notebook.assessed):
            yield Item(["…", "", f"{waiting:,} burials are still being checked."], lambda: None)

    columns = Column("Burial", 14), Column("Flag", 18), Column("", 20, grows=True)
    return Picker("Open flags and conflicts", columns, lambda: list(items()), "There are none.")
