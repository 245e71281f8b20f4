"""Import from within the app: which file, a preview, then the import itself."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from textual.binding import Binding
from textual.content import Content

from fieldsex.anatomy import LONG_BONES
from fieldsex.editing.form_fields import FormField, complete_path, parse_path
from fieldsex.editing.typed_values import read_age
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label, format_count
from fieldsex.importers.inputs import Inputs, read_files
from fieldsex.importers.tables import ConditionNeeded
from fieldsex.progress import Progress
from fieldsex.records.burial import CONDITIONS, Burial
from fieldsex.records.site import Site
from fieldsex.storage import ImportSummary, Season
from fieldsex.tui.form import Question
from fieldsex.tui.page import Page
from fieldsex.tui.questions import Answers
from fieldsex.tui.text import in_keys, line
from fieldsex.tui.working import Working

_SHOWN = 12  # burials in the preview


class Rehearsal(NamedTuple):
    file: str
    inputs: Inputs
    burials: list[Burial]
    update: bool
    summary: ImportSummary


class ImportQuestion(Question):
    def __init__(self, site: Site) -> None:
        super().__init__("Import", self._blanks, self._read)
        self.answers = Answers(File="", Condition="", Age="", Site=site.code, Bone="", Side="", Update=False)

    def _blanks(self) -> Iterator[FormField]:
        blank, scans = self.answers.blank, "For a scan or its table, in place of what fieldsex recognises."
        advice = "A table, a scan or a folder of scans. Tab completes a name, or drag the file here."
        yield blank("File", help=advice)._replace(options=complete_path)
        yield blank("Condition", CONDITIONS, help="Only where the file does not say.")
        yield blank("Age", read_age, hint="adult, child, 30-40", help="For people whose age the file does not give.")
        yield blank("Site", clean_label, help="For burials whose site the file does not name.")
        yield blank("Bone", LONG_BONES, help=scans)
        yield blank("Side", ("left", "right"), help=scans)
        yield blank("Update", help="Yes: where a value differs, the file is right. No: it becomes a conflict.")

    def _read(self) -> None:
        if not self.answers["File"]:
            raise FieldsexError("Which file?", "Type its name, or drag it here.")
        self.app.push_screen(Working("Reading", self._rehearse, self._preview))

    def _rehearse(self, season: Season, progress: Progress) -> Rehearsal | str:
        """Or why the condition must be given."""
        answers, path = self.answers, parse_path(self.answers["File"])
        told = {"condition": answers["Condition"], "element": answers["Bone"], "side": answers["Side"]}
        try:
            inputs = read_files([path], **told, age=answers["Age"], progress=progress)
        except ConditionNeeded as need:
            return need.problem
        burials = [
            replace(one, site=replace(one.site, code=one.site.code or answers["Site"])) for one in inputs.burials
        ]
        summary = season.import_burials(burials, update=answers["Update"], dry_run=True, progress=progress)
        return Rehearsal(path.absolute().name, inputs, burials, answers["Update"], summary)

    def _preview(self, found: Rehearsal | str) -> None:
        if isinstance(found, str):
            self.action_move(1 - self.rows.cursor)
            raise FieldsexError(found, "Type its condition here.")
        self.app.push_screen(Preview(found))


class Preview(Page):
    BINDINGS = [Binding("f5", "import", "Import"), Binding("escape", "back", "Cancel")]

    def __init__(self, found: Rehearsal) -> None:
        super().__init__(f"Import {found.file}?", lambda: list(_preview(found.inputs, found.burials, found.summary)))
        self.found = found

    def action_import(self) -> None:
        self.app.push_screen(Working("Importing", self._import, self._done))

    def _import(self, season: Season, progress: Progress) -> ImportSummary:
        file, _, burials, update, _ = self.found
        return season.import_burials(burials, update=update, progress=progress, summary=f"Import {file}")

    def _done(self, summary: ImportSummary) -> None:
        self.app.pop_screen()
        self.app.pop_screen()
        self.app.view.say(f"✓ {in_keys(summary)}" + " Ctrl+Z undoes it." * summary.changed)


def _preview(inputs: Inputs, burials: list[Burial], summary: ImportSummary) -> Iterator[Content]:
    yield from (line((text, "strong")) for text in in_keys(summary).splitlines())
    yield from (line((f"✗ Left out: {failure}", "error")) for failure in inputs.failures)
    yield from map(line, inputs.notes)
    yield line()
    for burial in burials[:_SHOWN]:
        bones = ", ".join(replace(f, number="", source="").name for f in burial.fragments[:2])
        held = f"  {format_count(len(burial.fragments), 'fragment')}: {bones}" + ", …" * (len(burial.fragments) > 2)
        yield line(f"{burial.site.code} {burial.label}".strip(), (held, "muted"))
    yield from [line((f"and {len(burials) - _SHOWN:,} more burials", "muted"))] * (len(burials) > _SHOWN)
