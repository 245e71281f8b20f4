"""What happened to a burial or a fragment, and bringing back what was deleted."""

from collections.abc import Iterator
from textwrap import shorten

from textual.binding import Binding
from textual.content import Content

from fieldsex.records.burial import Burial, Fragment
from fieldsex.storage import Deleted
from fieldsex.tui.page import Page
from fieldsex.tui.picker import Item, Picker
from fieldsex.tui.rows import Column
from fieldsex.tui.text import line
from fieldsex.tui.view import View

_MOST = 200  # events of one record


class History(Page):
    BINDINGS = [Binding("ctrl+r", "restore", "Restore something deleted")]

    def action_restore(self) -> None:
        self.action_back()
        open_deleted(self.app.view, self.burial_id)


def open_history(view: View, burial: Burial, fragment: Fragment | None) -> None:
    def events(title: str, record_id: str) -> Iterator[Content]:
        found = view.notebook.season.history(record_id)
        yield line((title + f", the last {_MOST} changes" * (len(found) > _MOST), "strong"))
        for event in found[:_MOST]:
            yield line(
                (f"{event.when} {event.laptop} ", "muted"), event.summary, (" (undone)" * event.undone, "warning")
            )
            if record_id != burial.id or len(event.details) > 2:
                said = shorten("; ".join(event.details[:12]), 140 if record_id == burial.id else 600, placeholder=" …")
                yield line((f"    {said}", "muted"))

    lines = [*events(f"The {fragment.name}", fragment.id), line()] if fragment else []
    lines += events("The whole burial", burial.id)
    page = History(f"History of burial {burial.label}", lambda: lines)
    page.burial_id = burial.id
    view.app.push_screen(page)


def open_deleted(view: View, burial_id: str | None) -> None:
    def item(record: Deleted) -> Item:
        return Item([record.when, record.name], lambda: view.app.change("Saved", lambda s: s.restore(record.id)))

    items = list(map(item, view.notebook.season.deleted(burial_id)))
    columns = Column("Deleted", 17), Column("What", 20, grows=True)
    view.app.push_screen(Picker("Restore", columns, lambda: items, "Nothing has been deleted."))
