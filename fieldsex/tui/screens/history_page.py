"""Show what happened to a burial or a fragment, and bring back what was deleted."""

from collections.abc import Iterator
from functools import partial
from textwrap import shorten

from textual.binding import Binding
from textual.content import Content

from fieldsex.records.burial import Burial, Fragment
from fieldsex.storage import Season
from fieldsex.tui.screens.base_screen import AppServices
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.screens.text_page import TextPage
from fieldsex.tui.styled_text import BLANK_LINE, make_line
from fieldsex.tui.widgets.row_list import ListColumn

_MOST_EVENTS = 200  # of one record


class HistoryPage(TextPage):
    """The history of the fragment, if one is given, and then that of the whole burial."""

    BINDINGS = [Binding("ctrl+r", "restore", "Restore something deleted")]

    def __init__(self, season: Season, burial: Burial, fragment: Fragment | None) -> None:
        lines = []
        if fragment:
            lines += [*_write_events(season, f"The {fragment.name}", fragment.id, in_detail=True), BLANK_LINE]
        lines += _write_events(season, "The whole burial", burial.id, in_detail=False)
        super().__init__(f"History of burial {burial.label}", lambda: lines, burial.id)

    def action_restore(self) -> None:
        self.action_back()
        self.app.push_screen(make_restore_picker(self.services, self.burial_id))


def _write_events(season: Season, title: str, record_id: str, in_detail: bool) -> Iterator[Content]:
    events = season.history(record_id)
    yield make_line((f"{title}, the last {_MOST_EVENTS} changes" if len(events) > _MOST_EVENTS else title, "strong"))
    for event in events[:_MOST_EVENTS]:
        undone = " (undone)" if event.undone else ""
        yield make_line((f"{event.when} {event.laptop} ", "muted"), event.summary, (undone, "warning"))
        if in_detail or len(event.details) > 2:
            details = shorten("; ".join(event.details[:12]), 600 if in_detail else 140, placeholder=" …")
            yield make_line((f"    {details}", "muted"))


def make_restore_picker(services: AppServices, burial_id: str | None) -> Picker:
    """List what was deleted from this burial or, with None, from the whole season."""

    def restore(record_id: str) -> None:
        services.apply_change(lambda season: season.restore(record_id))

    deleted = services.session.season.deleted(burial_id)
    items = [PickerItem([record.when, record.name], partial(restore, record.id)) for record in deleted]
    columns = ListColumn("Deleted", 17), ListColumn("What", 20, grows=True)
    return Picker("Restore", items, columns, "Nothing has been deleted.")
