"""Export and sync from within the app."""

import re
from collections.abc import Iterator
from pathlib import Path

from textual.content import Content

from fieldsex.editing import preferences
from fieldsex.editing.form_fields import FormField, complete_path, parse_path
from fieldsex.errors import FieldsexError
from fieldsex.progress import Progress
from fieldsex.records.burial import Burial
from fieldsex.reports import export
from fieldsex.reports.overwriting import may_replace
from fieldsex.reports.selection import assess_selection, check_output
from fieldsex.storage import Season
from fieldsex.sync import SyncSummary, sync
from fieldsex.tui.form import Question
from fieldsex.tui.page import Page
from fieldsex.tui.picker import ONE_COLUMN, Item, Picker
from fieldsex.tui.questions import Answers
from fieldsex.tui.text import in_keys, line
from fieldsex.tui.view import View
from fieldsex.tui.working import Working


def ask_for_export(view: View, burial: Burial | None) -> None:
    """From a burial's screen, its sheet; from the season's, the catalogue."""
    one = burial if view.burial_id else None
    name = "burial-" + re.sub(r"[^\w.-]+", "_", one.label)[:60] if one else "catalogue"
    answers = Answers(File=f"{name}.pdf", Paper=preferences.recall("paper") or "A4")
    agreed: set[Path] = set()  # files of the user's own that they chose to replace

    def blanks() -> Iterator[FormField]:
        advice = "End the name in .pdf to print, .xlsx for Excel, or .csv for the archive."
        yield answers.blank("File", help=advice)._replace(options=complete_path)
        yield answers.blank("Paper", ("A4", "Letter"))

    def work(season: Season, progress: Progress) -> list[Content]:
        path = parse_path(answers["File"])
        findings = assess_selection(season.burials(), *((one.label, one.site.code) if one else (None, None)))
        warnings = export(
            findings, path, burial_sheet=bool(one), paper=answers["Paper"], progress=progress, force=path in agreed
        )
        return [line((f"✓ Wrote {path.absolute()}", "good")), *(line((f"! {text}", "warning")) for text in warnings)]

    def finish() -> None:
        path = parse_path(answers["File"])
        check_output(path, view.app.path, answers["Paper"])
        if may_replace(path):
            start()
            return
        why = f"fieldsex did not write {path}, or it has been changed since. If you replace it, its contents are lost."
        keep = Item(["Keep it, and choose another name"], lambda: None, why)
        items = [keep, Item(["Replace it"], lambda: replace_own(path), why)]
        view.app.push_screen(Picker(f"Replace {path.name}?", ONE_COLUMN, lambda: items))

    def replace_own(path: Path) -> None:
        agreed.add(path)
        start()

    def start() -> None:
        preferences.remember("paper", answers["Paper"])
        view.app.push_screen(
            Working("Exporting", work, lambda lines: view.app.switch_screen(Page("Export", lambda: lines)))
        )

    view.app.push_screen(
        Question(f"Export the sheet of burial {one.label}" if one else "Export the catalogue", blanks, finish)
    )


def ask_for_sync(view: View) -> None:
    if view.app.demo:
        raise FieldsexError("The demo does not sync.", "Its simulated burials would enter the crew's season.")
    answers = Answers({"Folder": preferences.recall("sync folder"), "Only preview": False})

    def blanks() -> Iterator[FormField]:
        advice = "A stick or any shared folder. Other laptops' work is merged from it, and this one's is left on it."
        yield answers.blank("Folder", hint="such as E:\\", help=advice)._replace(options=complete_path)
        yield answers.blank("Only preview", help="Yes says what would come in, and changes nothing.")

    def work(season: Season, progress: Progress) -> SyncSummary:
        return sync(season, parse_path(answers["Folder"]), answers["Only preview"], progress)

    def done(summary: SyncSummary) -> None:
        preferences.remember("sync folder", answers["Folder"])
        lines = [line(text) for text in in_keys(summary.outcome()).splitlines()]
        lines += [line((f"! {text}", "warning")) for text in summary.warnings]
        view.app.switch_screen(Page("Sync", lambda: lines))

    def finish() -> None:
        if not answers["Folder"]:
            raise FieldsexError("Which folder?", "Type its path, or drag it here.")
        view.app.push_screen(Working("Syncing", work, done))

    view.app.push_screen(Question("Sync", blanks, finish))
