"""List every open flag and conflict of the season. Choosing one opens its burial or its site."""

from collections.abc import Iterator
from functools import partial

from fieldsex.editing.notices import identify
from fieldsex.results import Flag
from fieldsex.storage import Conflict
from fieldsex.tui.screens.base_screen import AppServices
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.widgets.row_list import ListColumn


def make_flag_picker(services: AppServices) -> Picker:
    columns = ListColumn("Burial", 14), ListColumn("Flag", 18), ListColumn("", 20, grows=True)
    return Picker("Open flags and conflicts", lambda: list(_list_items(services)), columns, "There are none.")


def _list_items(services: AppServices) -> Iterator[PickerItem]:
    def open_burial(burial_id: str, problem: Flag | Conflict) -> None:
        services.open_burial(burial_id, identify(problem))

    session = services.session
    for conflict in session.site_conflicts:
        cells = [conflict.site, "conflict", conflict.message]
        yield PickerItem(cells, partial(services.open_site, conflict.site), conflict.message)
    for burial_id, header in session.headers.items():
        if assessment := session.assessments.get(burial_id):
            label = f"{header.label} {header.site.code}" if len(session.sites) > 1 else header.label
            problems: list[Flag | Conflict] = [*session.conflicts[burial_id], *assessment.open_flags]
            for problem in problems:
                kind = problem.kind.label if isinstance(problem, Flag) else "conflict"
                yield PickerItem(
                    [label, kind, problem.message], partial(open_burial, burial_id, problem), problem.message
                )
    if unread := len(session.headers) - len(session.assessments):
        yield PickerItem(["…", "", f"{unread:,} burials are still being checked."], lambda: None)
