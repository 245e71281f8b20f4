"""Import from within the app: ask which file, preview what it would add, and then import it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from textual.binding import Binding
from textual.content import Content

from fieldsex.anatomy import LONG_BONES
from fieldsex.editing.form_fields import FormField, parse_path
from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count
from fieldsex.importers.inputs import Inputs, read_files
from fieldsex.importers.tables import ConditionNeeded, MappingNeeded
from fieldsex.importers.tables.mapping import ColumnMapping, find_profile_folder
from fieldsex.importers.tables.questions import ColumnQuestion
from fieldsex.parsing.profiles import Profile
from fieldsex.progress import Progress, split_progress
from fieldsex.records.burial import CONDITIONS, Burial
from fieldsex.records.scales import AGE, LABEL, YES_NO, Categories
from fieldsex.storage import ImportSummary, Season
from fieldsex.tui.screens.form_dialog import Question
from fieldsex.tui.screens.mapping_screen import MappingScreen
from fieldsex.tui.screens.progress_dialog import ProgressDialog
from fieldsex.tui.screens.text_page import TextPage
from fieldsex.tui.styled_text import BLANK_LINE, make_line, replace_commands_with_keys

_BURIALS_PREVIEWED = 12


class PlannedImport(NamedTuple):
    """A file that has been read, with what importing it would do."""

    file_name: str
    inputs: Inputs
    burials: list[Burial]
    update: bool
    summary: ImportSummary


class ColumnsInDoubt(NamedTuple):
    """A sheet that cannot be read until the user has said what its columns mean."""

    title: str
    questions: tuple[ColumnQuestion, ...]


class ImportQuestion(Question):
    def __init__(self, site_code: str) -> None:
        super().__init__("Import", {"Site": site_code, "Update": False, "Columns": False})
        self.mapping, self.mapped_file = ColumnMapping(), ""  # the answers so far, and the file that they are about

    def build_fields(self) -> Iterator[FormField]:
        advice = "A table, a scan or a folder of scans. Tab completes a name, or drag the file here."
        yield self.ask_for_path("File", help=advice)
        yield self.ask("Condition", Categories(CONDITIONS), help="Only where the file does not say.")
        yield self.ask("Age", AGE, "adult, child, 30-40", "For people whose age the file does not give.")
        yield self.ask("Site", LABEL, help="For burials whose site the file does not name.")
        advice = "For a scan or its table, in place of what fieldsex recognises."
        yield self.ask("Bone", Categories(LONG_BONES), help=advice)
        yield self.ask("Side", Categories(("left", "right")), help=advice)
        advice = "Yes: where a value differs, the file is right. No: it becomes a conflict."
        yield self.ask("Update", YES_NO, help=advice)
        yield self.ask("Columns", YES_NO, help="Yes shows how each column is read, so that you can change it.")

    def finish(self) -> None:
        if not self.answers["File"]:
            raise FieldsexError("Which file?", "Type its name, or drag it here.")
        if self.mapped_file != self.answers["File"]:
            self.mapping = ColumnMapping(saved_in=find_profile_folder(), asks_everything=True)
            self.mapped_file = self.answers["File"]
        self._read(replace(self.mapping, reviews=bool(self.answers["Columns"])))

    def _read(self, mapping: ColumnMapping) -> None:
        self.mapping = mapping
        self.app.push_screen(ProgressDialog("Reading", self._plan, self._show_preview))

    def _read_with_answers(self, answers: Profile) -> None:
        self.answers["Columns"] = False
        self.update_content()
        self._read(self.mapping.with_answers(answers))

    def _plan(self, season: Season, progress: Progress) -> PlannedImport | ColumnsInDoubt | str:
        """Read the file. If its columns or its condition must be given first, return the questions or the reason."""
        answers, path = self.answers, parse_path(self.answers["File"])
        reading, comparing = split_progress(progress, 1, 1)
        try:
            inputs = read_files(
                [path],
                condition=answers["Condition"],
                age=answers["Age"],
                element=answers["Bone"],
                side=answers["Side"],
                mapping=self.mapping,
                progress=reading,
            )
        except MappingNeeded as need:
            return ColumnsInDoubt(need.title, need.questions)
        except ConditionNeeded as error:
            return error.problem
        burials = [
            replace(burial, site=replace(burial.site, code=burial.site.code or answers["Site"]))
            for burial in inputs.burials
        ]
        update = bool(answers["Update"])
        summary = season.import_burials(burials, update=update, dry_run=True, progress=comparing)
        return PlannedImport(path.absolute().name, inputs, burials, update, summary)

    def _show_preview(self, plan: PlannedImport | ColumnsInDoubt | str) -> None:
        if isinstance(plan, str):
            self.go_to_answer("Condition")
            raise FieldsexError(plan, "Type its condition here.")
        if isinstance(plan, ColumnsInDoubt):
            self.app.push_screen(MappingScreen(plan.title, plan.questions, self._read_with_answers))
        else:
            self.app.push_screen(ImportPreview(plan))


class ImportPreview(TextPage):
    BINDINGS = [Binding("f5", "import", "Import"), Binding("escape", "back", "Cancel")]

    def __init__(self, plan: PlannedImport) -> None:
        super().__init__(f"Import {plan.file_name}?", lambda: list(_write_preview(plan)))
        self.plan = plan

    def action_import(self) -> None:
        self.app.push_screen(ProgressDialog("Importing", self._import, self._show_outcome))

    def _import(self, season: Season, progress: Progress) -> ImportSummary:
        plan = self.plan
        summary = f"Import {plan.file_name}"
        return season.import_burials(plan.burials, update=plan.update, progress=progress, summary=summary)

    def _show_outcome(self, summary: ImportSummary) -> None:
        self.app.pop_screen()  # this preview
        self.app.pop_screen()  # the question
        way_back = " Ctrl+Z undoes it." if summary.changed else ""
        self.services.top_screen.show_status(f"√ {replace_commands_with_keys(summary)}{way_back}")


def _write_preview(plan: PlannedImport) -> Iterator[Content]:
    yield from (make_line((text, "strong")) for text in replace_commands_with_keys(plan.summary).splitlines())
    yield from (make_line((f"× Left out: {failure}", "error")) for failure in plan.inputs.failures)
    yield from map(make_line, plan.inputs.notes)
    yield BLANK_LINE
    for burial in plan.burials[:_BURIALS_PREVIEWED]:
        bones = [replace(fragment, number="", source="").name for fragment in burial.fragments[:2]]
        if len(burial.fragments) > 2:
            bones.append("…")
        contents = f"  {format_count(len(burial.fragments), 'fragment')}: {', '.join(bones)}"
        yield make_line(f"{burial.site.code} {burial.label}".strip(), (contents, "muted"))
    if len(plan.burials) > _BURIALS_PREVIEWED:
        yield make_line((f"and {len(plan.burials) - _BURIALS_PREVIEWED:,} more burials", "muted"))
