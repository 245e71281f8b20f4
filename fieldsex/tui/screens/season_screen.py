"""The screen of the season: its burials, narrowed as the user types, and the totals."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content

from fieldsex.age_classes import classify_person
from fieldsex.editing.entry_text import format_short_final_sex
from fieldsex.editing.labels import extract_label
from fieldsex.editing.search import search_burials
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label, format_count
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.reports.phrases import format_sex_result, format_site_name
from fieldsex.reports.tally import SEX_GROUPS, count_people
from fieldsex.results import NOT_ASSESSABLE, Assessment, Estimate
from fieldsex.tui.screens.base_screen import CURSOR_KEYS
from fieldsex.tui.screens.history_page import make_restore_picker
from fieldsex.tui.screens.main_screen import MainScreen, bind_command
from fieldsex.tui.screens.picker import ONE_COLUMN, Picker, PickerItem
from fieldsex.tui.styled_text import TONES, TonedText, choose_sex_tone, make_line
from fieldsex.tui.widgets.bars import KeyHints, TitleBar, WrappedText
from fieldsex.tui.widgets.estimate_panel import EstimatePanel
from fieldsex.tui.widgets.person_summary import count_bones, is_child
from fieldsex.tui.widgets.row_list import ListColumn, RowList
from fieldsex.tui.widgets.text_line import TextLine

_HINTED_KEYS = ("f1", "ctrl+p", "ctrl+q", "ctrl+n", "ctrl+g", "f2", "f4", "ctrl+o", "ctrl+e", "ctrl+z", "ctrl+f")
_MOST_SITES_NAMED = 4


class SeasonScreen(MainScreen):
    BINDINGS = [
        *CURSOR_KEYS,
        Binding("escape", "back", show=False),
        Binding("enter", "open", show=False),
        bind_command("f2", "open_site", "Site", "Site: its settings, and its people against the reference"),
        bind_command("f3", "edit_details", "", "Edit the details of the burial under the cursor"),
        bind_command("f4", "sync", "Sync", "Sync with other laptops through a stick or folder"),
        bind_command("f10", "ask_name", "", "Your name, which the history and conflicts show"),
        Binding("ctrl+s", "explain_saving", show=False),
        bind_command("ctrl+d", "delete", "", "Delete the burial under the cursor"),
        bind_command("ctrl+r", "restore", "", "Restore something that was deleted"),
        bind_command("ctrl+b", "app.offer_backups", "", "Restore a backup of the whole season"),
    ]
    DEFAULT_CSS = """
    SeasonScreen RowList { width: 1fr; }
    SeasonScreen EstimatePanel { width: 36%; }
    SeasonScreen.-narrow EstimatePanel { display: none; }
    SeasonScreen .totals { border-top: solid $rule; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.title_bar, self.rows, self.panel = TitleBar(), RowList(), EstimatePanel()
        self.totals = WrappedText(1, "totals")
        self.text_line = TextLine("Search: a label, an area, cremation, female, flagged, …")
        self.listed_ids: list[str] = []
        self.status.min_lines = 0

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.text_line)
        yield Horizontal(self.rows, self.panel, classes="body")
        yield from (self.totals, self.status, KeyHints(*_HINTED_KEYS))

    @property
    def selected_id(self) -> str:
        return self.listed_ids[self.rows.cursor] if self.listed_ids else ""

    @property
    def current_burial(self) -> Burial | None:
        return self.session.headers.get(self.selected_id)

    @property
    def new_burial_label(self) -> str:
        """What was searched for and not found."""
        text = extract_label(clean_label(self.text_line.value))
        exists = any(self.session.headers[burial_id].label == text for burial_id in self.listed_ids)
        return text if not self.listed_ids or (not exists and any(map(str.isdigit, text))) else ""

    def update_content(self) -> None:
        self._list_burials(self.selected_id)
        sites = list(self.session.sites.values())
        name = format_site_name(sites[0]) if len(sites) == 1 else format_count(len(sites), "site")
        file = (
            ("simulated data: nothing is kept", "warning")
            if self.services.is_demo
            else (self.services.path.name, "muted")
        )
        self.title_bar.show(make_line(("fieldsex", "key"), (f"  {name}", "strong")), make_line(file))

    def respond_to_typing(self) -> None:
        self.rows.cursor = 0
        text = extract_label(clean_label(self.text_line.value))
        self._list_burials(next((header.id for header in self.session.headers.values() if header.label == text), ""))
        label = self.new_burial_label
        advice = f"Ctrl+N adds burial {label}." if label else ""
        self.show_status(f"Enter: {text}" if self.typed_command else advice, "")

    def select_burial(self, burial_id: str) -> None:
        """Put the cursor on the burial, clearing the search if that hides it."""
        if burial_id not in self.listed_ids:
            self.text_line.set_text("")
        self._list_burials(burial_id)

    def _list_burials(self, selected_id: str) -> None:
        sites, headers = self.session.sites, self.session.headers.values()
        self.listed_ids = search_burials(self.session, extract_label(self.text_line.value.strip()))
        self.rows.empty_text = (
            "No burial matches." if headers else "No burials. Ctrl+N adds one, and Ctrl+O imports a table."
        )
        columns = (
            ListColumn("Site", min(12, max(4, *map(len, sites))) if len(sites) > 1 else 0),
            ListColumn("Burial", min(16, max([6, *(len(header.label) for header in headers)]))),
            ListColumn("Rite", max([4, *(len(header.rite) for header in headers)])),
            ListColumn("MNI", 3, align_right=True),
            ListColumn(" Sex", 26, grows=True),
            ListColumn("Age", 12, grows=True, optional=True),
            ListColumn("Flags", 5),
            ListColumn("Area", min(16, max([4, *(len(header.area) for header in headers)])), optional=True),
            ListColumn("Bones", 5, align_right=True, optional=True),
        )
        if selected_id in self.listed_ids:
            self.rows.cursor = self.listed_ids.index(selected_id)
        self.rows.fill(columns, len(self.listed_ids), self._make_row)
        if len(self.session.assessments) < len(self.session.headers):
            self.show_progress()
        else:
            self.totals.show(*self._write_totals())
        self.call_after_refresh(self._assess_visible_burials)

    def _make_row(self, index: int) -> list[TonedText]:
        if not (header := self.session.headers.get(self.listed_ids[index])):
            return []
        cells: list[TonedText] = [header.site.code, (header.label, "strong"), header.rite]
        if not (assessment := self.session.assessments.get(header.id)):
            return [*cells, "", (" …", "muted"), "", "", (header.area, "muted")]
        sex, unsettled = _summarise_sex(assessment), self.session.count_unsettled(header.id)
        return [
            *cells,
            (str(assessment.mni), "warning" if assessment.mni > 1 else ""),
            (f" … {sex}" if self.session.is_provisional(header.site) else f" {sex}", choose_sex_tone(sex)),
            (_summarise_age(assessment), "muted"),
            (f"! {unsettled}" if unsettled else "", "warning"),
            (header.area, "muted"),
            (str(count_bones(assessment.burial)), "muted"),
        ]

    def show_progress(self) -> None:
        """Say how far the background has come, in place of the totals."""
        done, total = max(len(self.session.assessments), self.session.burials_read), len(self.session.headers)
        self.totals.show(
            make_line((f"Checking burials: {done:,} of {total:,}. Estimates marked … are provisional.", "muted"))
        )

    def _write_totals(self) -> Iterator[Content]:
        session = self.session
        total = count_people(session.assessments[burial_id] for burial_id in self.listed_ids)
        burials = format_count(total.burials, "burial")
        if self.text_line.value:
            burials += f" of {len(session.headers):,}"
        sexes = [
            (f" · {total.count(*words):,} {name}", name if name in TONES else "") for name, words in SEX_GROUPS.items()
        ]
        unsettled = sum(map(session.count_unsettled, self.listed_ids)) + len(session.site_conflicts)
        warning = f" · ! {unsettled:,} to settle" if unsettled else ""
        yield make_line(f"{burials} · MNI {total.mni:,}", *sexes, (warning, "warning"))
        if total.bases["estimate"] < total.count():
            yield make_line((total.basis, "muted"))
        if session.headers and any(map(session.is_provisional, session.sites.values())):
            yield make_line(("Calibrating: estimates marked … and the totals are provisional.", "warning"))
        if advised := [code for code in session.sites if session.advise_on_site(code)]:
            codes = ", ".join(filter(None, advised[:_MOST_SITES_NAMED]))
            if len(advised) > _MOST_SITES_NAMED:
                codes += " …"
            warning = f"! There is advice on site {codes}" if codes else "! There is advice on the site"
            yield make_line((warning, "warning"), ": ", ("F2", "key"), " shows it.")

    def on_row_list_scrolled(self) -> None:
        self.call_after_refresh(self._assess_visible_burials)

    def _assess_visible_burials(self) -> None:
        """Call this after a refresh, so that the list itself is on the screen first."""
        if self.is_active:
            with self.services.showing_errors():
                self.session.assess_missing(self.listed_ids[index] for index in self.rows.visible_rows)
                self.rows.refresh()
                self.panel.show(self.make_panel_text() if self.current_burial and self.panel.display else None)

    def action_move(self, step: int, by_pages: bool = False) -> None:
        self.rows.move_cursor_by(step, by_pages)
        self.call_after_refresh(self._assess_visible_burials)

    def action_back(self) -> None:
        """Clear the search, and stay on the same burial."""
        self.text_line.set_text("")
        self.show_status("")
        self._list_burials(self.selected_id)

    def action_open(self) -> None:
        if not self.run_typed_command() and self.current_burial:
            self.services.open_burial(self.selected_id)

    def action_open_site(self) -> None:
        def make_item(site: Site) -> PickerItem:
            advice = self.session.advise_on_site(site.code)
            cells = [format_site_name(site), "! advice" if advice else ""]
            return PickerItem(cells, partial(self.services.open_site, site.code), advice)

        if len(self.session.sites) > 1:
            columns = *ONE_COLUMN, ListColumn("", 9)
            self.app.push_screen(Picker("Sites", lambda: list(map(make_item, self.session.sites.values())), columns))
        else:
            self.services.open_site(self.current_site.code)

    def action_sync(self) -> None:
        from fieldsex.tui.screens.export_dialogs import SyncQuestion

        if self.services.is_demo:
            raise FieldsexError("The demo does not sync.", "Its simulated burials would enter the crew's season.")
        self.app.push_screen(SyncQuestion())

    def action_delete(self) -> None:
        burial = self.session.assess(self.require_burial().id).burial
        question = f"Delete burial {burial.label}, with its {format_count(len(burial.fragments), 'fragment')}?"
        delete = partial(self.services.apply_change, lambda season: season.delete(burial))
        items = [PickerItem(["Keep it"], lambda: None), PickerItem(["Delete it. Ctrl+R can restore it"], delete)]
        self.app.push_screen(Picker(question, items))

    def action_ask_name(self) -> None:
        from fieldsex.tui.screens.questions import NameQuestion

        self.app.push_screen(NameQuestion())

    def action_explain_saving(self) -> None:
        self.show_status("There is nothing to save: Enter saves each entry at once.")

    def action_restore(self) -> None:
        self.app.push_screen(make_restore_picker(self.services, None))


def _summarise_age(assessment: Assessment) -> str:
    """Write the Age column: each person's class, such as "middle adult", as the catalogue counts it."""
    people = [estimate for estimate in assessment.estimates if estimate.individual and estimate.age]
    return ", ".join(dict.fromkeys(classify_person(one, assessment.burial.site.age_classes) for one in people))


def _summarise_sex(assessment: Assessment) -> str:
    """Write the Sex column: one person's result in full, or a word for each of several."""
    people = [estimate for estimate in assessment.estimates if estimate.individual]
    if len(people) != 1:
        counts = Counter(map(_format_brief_sex, people))
        return ", ".join(word if count == 1 else f"{count} {word}" for word, count in counts.items()) or "loose bone"
    [person] = people
    if person.final_sex_basis != "estimate":
        from_bones = "" if person.sex == NOT_ASSESSABLE else f" · bones {person.sex}"
        return format_short_final_sex(person) + from_bones
    if person.sex == NOT_ASSESSABLE and is_child(person):
        return "too young to sex"
    return format_sex_result(person.sex, person.p_male)


def _format_brief_sex(estimate: Estimate) -> str:
    if estimate.final_sex_basis != "estimate":
        return format_short_final_sex(estimate)
    return "not sexed" if estimate.sex == NOT_ASSESSABLE else estimate.sex
