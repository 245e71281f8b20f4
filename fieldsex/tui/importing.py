"""Import from within the app: which file, a preview, then the import itself."""

from collections.abc import Iterator
from dataclasses import replace

from textual.binding import Binding
from textual.content import Content

from fieldsex.anatomy import LONG_BONES
from fieldsex.burial import Burial, Site
from fieldsex.errors import FieldsexError
from fieldsex.inputs import Inputs, read_files
from fieldsex.recording.blanks import Blank, paths_beside, typed_path
from fieldsex.recording.values import CONDITIONS
from fieldsex.reports.wording import counted
from fieldsex.season import ImportSummary, Season
from fieldsex.tui.form import Question
from fieldsex.tui.page import Page
from fieldsex.tui.questions import Answers
from fieldsex.tui.text import line
from fieldsex.tui.view import View
from fieldsex.tui.working import Progress, Working

_SHOWN = 12  # burials in the preview


def ask_for_import(view: View, site: Site) -> None:
    answers = Answers(File="", Site=site.code, Condition="", Bone="", Side="", Update=False)

    def blanks() -> Iterator[Blank]:
        advice = "A table, a scan or a folder of scans. Tab completes a name, or drag the file here."
        yield answers.blank("File", help=advice)._replace(options=paths_beside)
        yield answers.blank("Site", help="For burials whose site the file does not name.")
        yield answers.blank("Condition", CONDITIONS, help="Only where the file does not say.")
        yield answers.blank("Bone", LONG_BONES, help="For a scan or its table, in place of what fieldsex recognises.")
        yield answers.blank("Side", ("left", "right"), help="For a scan, in place of what fieldsex recognises.")
        yield answers.blank("Update", help="Yes: where a value differs, the file is right. No: it becomes a conflict.")

    def rehearse(season: Season, progress: Progress) -> tuple[str, Inputs, list[Burial], ImportSummary]:
        path = typed_path(answers["File"])
        told = {"condition": answers["Condition"], "element": answers["Bone"], "side": answers["Side"]}
        inputs = read_files([path], **told, progress=progress)
        sited = [
            one if one.site.code else replace(one, site=replace(one.site, code=answers["Site"]))
            for one in inputs.burials
        ]
        summary = season.import_burials(sited, update=answers["Update"], dry_run=True, progress=progress)
        return path.absolute().name, inputs, sited, summary

    def finish() -> None:
        if not answers["File"]:
            raise FieldsexError("Which file?", "Type its name, or drag it here.")
        view.app.push_screen(
            Working("Reading", rehearse, lambda found: view.app.push_screen(Preview(*found, answers["Update"])))
        )

    view.app.push_screen(Question("Import", blanks, finish))


class Preview(Page):
    BINDINGS = [Binding("f5", "import", "Import"), Binding("escape", "back", "Cancel")]

    def __init__(self, file: str, inputs: Inputs, burials: list[Burial], summary: ImportSummary, update: bool) -> None:
        super().__init__(f"Import {file}?", lambda: list(_preview(inputs, burials, summary)))
        self.file, self.burials, self.updating = file, burials, update

    def action_import(self) -> None:
        def work(season: Season, progress: Progress) -> ImportSummary:
            return season.import_burials(
                self.burials, update=self.updating, progress=progress, summary=f"Import {self.file}"
            )

        def done(summary: ImportSummary) -> None:
            self.app.pop_screen()
            self.app.pop_screen()
            self.app.view.say(f"✓ {summary}" + " Ctrl+Z undoes it." * summary.changed)

        self.app.push_screen(Working("Importing", work, done))


def _preview(inputs: Inputs, burials: list[Burial], summary: ImportSummary) -> Iterator[Content]:
    yield from (line((text, "strong")) for text in str(summary).splitlines())
    yield from (line((f"✗ Left out: {failure}", "error")) for failure in inputs.failures)
    yield from map(line, inputs.notes)
    yield line()
    for burial in burials[:_SHOWN]:
        bones = ", ".join(replace(f, number="", source="").name for f in burial.fragments[:2])
        held = f"  {counted(len(burial.fragments), 'fragment')}: {bones}" + ", …" * (len(burial.fragments) > 2)
        yield line(f"{burial.site.code} {burial.label}".strip(), (held, "muted"))
    yield from [line((f"and {len(burials) - _SHOWN:,} more burials", "muted"))] * (len(burials) > _SHOWN)
