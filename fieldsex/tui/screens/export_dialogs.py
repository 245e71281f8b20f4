"""The questions that export a report and sync with other laptops."""

import re
from collections.abc import Iterator
from functools import partial

from textual.content import Content

from fieldsex.editing import preferences
from fieldsex.editing.form_fields import FormField, parse_path
from fieldsex.editing.places import suggest_sync_folder
from fieldsex.errors import FieldsexError
from fieldsex.folders import list_drives
from fieldsex.progress import Progress, split_progress
from fieldsex.records.burial import Burial
from fieldsex.records.scales import YES_NO, Categories
from fieldsex.reports import export
from fieldsex.reports.overwriting import may_replace
from fieldsex.reports.selection import assess_selection, check_output
from fieldsex.storage import Season
from fieldsex.sync import SyncSummary, sync
from fieldsex.tui.screens.form_dialog import Question
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.screens.progress_dialog import ProgressDialog
from fieldsex.tui.screens.text_page import TextPage
from fieldsex.tui.styled_text import make_line, replace_commands_with_keys


class ExportQuestion(Question):
    """It exports one burial's sheet or, with no burial, the catalogue."""

    def __init__(self, burial: Burial | None) -> None:
        title = f"Export the sheet of burial {burial.label}" if burial else "Export the catalogue"
        name = "burial-" + re.sub(r"[^\w.-]+", "_", burial.label)[:60] if burial else "catalogue"
        super().__init__(title, {"File": f"{name}.pdf", "Paper": preferences.recall("paper") or "A4"})
        self.burial = burial

    def build_fields(self) -> Iterator[FormField]:
        yield self.ask_for_path("File", help="End it in .pdf to print, .xlsx for Excel, .csv to archive, or .sqlite.")
        yield self.ask("Paper", Categories(("A4", "Letter")))

    def finish(self) -> None:
        path = parse_path(self.answers["File"])
        check_output(path, self.services.path, self.answers["Paper"])
        if may_replace(path):
            self._start_export(force=False)
            return
        why = f"fieldsex did not write {path}, or it has been changed since. If you replace it, its contents are lost."
        items = [
            PickerItem(["Keep it, and choose another name"], lambda: None, why),
            PickerItem(["Replace it"], partial(self._start_export, force=True), why),
        ]
        self.app.push_screen(Picker(f"Replace {path.name}?", items))

    def _start_export(self, force: bool) -> None:
        preferences.remember("paper", self.answers["Paper"])
        self.app.push_screen(ProgressDialog("Exporting", partial(self._export, force), self._show_outcome))

    def _export(self, force: bool, season: Season, progress: Progress) -> list[Content]:
        path, paper, burial = parse_path(self.answers["File"]), self.answers["Paper"], self.burial
        label, site = (burial.label, burial.site.code) if burial else (None, None)
        reading, assessing, writing = split_progress(progress, 10, 10, 1 if burial else 150)
        findings = assess_selection(season.burials(progress=reading), label, site, progress=assessing)
        warnings = export(findings, path, burial_sheet=bool(burial), paper=paper, progress=writing, force=force)
        lines = [make_line((f"√ Wrote {path.absolute()}", "good"))]
        return lines + [make_line((f"! {warning}", "warning")) for warning in warnings]

    def _show_outcome(self, lines: list[Content]) -> None:
        self.app.switch_screen(TextPage("Export", lambda: lines))


class SyncQuestion(Question):
    def __init__(self) -> None:
        super().__init__("Sync", {"Folder": suggest_sync_folder(), "Only preview": False})
        self.drives = list_drives()

    def build_fields(self) -> Iterator[FormField]:
        advice = "A stick or any shared folder. Other laptops' work is merged from it, and this one's is left on it."
        if self.drives:
            advice += f" Drives: {', '.join(map(str, self.drives))}"
        yield self.ask_for_path("Folder", "such as E:\\", advice)
        yield self.ask("Only preview", YES_NO, help="Yes says what would come in, and changes nothing.")

    def finish(self) -> None:
        if not self.answers["Folder"]:
            raise FieldsexError("Which folder?", "Type its path, or drag it here.")
        self.progress_dialog = ProgressDialog("Syncing", self._sync, self._show_outcome)
        self.app.push_screen(self.progress_dialog)

    def _sync(self, season: Season, progress: Progress) -> SyncSummary:
        def say_records_are_safe(_: SyncSummary) -> None:
            self.progress_dialog.remark = "√ The records are safe in the folder. Writing its catalogue: Esc skips that."

        folder, is_preview = parse_path(self.answers["Folder"]), bool(self.answers["Only preview"])
        return sync(season, folder, is_preview, progress, say_records_are_safe)

    def _show_outcome(self, summary: SyncSummary) -> None:
        preferences.remember("sync folder", self.answers["Folder"])
        lines = [make_line(text) for text in replace_commands_with_keys(summary.outcome()).splitlines()]
        lines += [make_line((f"! {warning}", "warning")) for warning in summary.warnings]
        self.app.switch_screen(TextPage("Sync", lambda: lines))
