"""The season: its burials, narrowed as one types, and the totals."""

from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content

from fieldsex.editing.entry_text import final_sex_with_basis
from fieldsex.editing.search import search_burials
from fieldsex.formatting import clean_label, format_count
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.reports.phrases import format_sex_result, format_site_name
from fieldsex.reports.tally import SEX_GROUPS, count_people
from fieldsex.results import NOT_ASSESSABLE, Assessment, Estimate
from fieldsex.tui.bars import Hints, Title, Words
from fieldsex.tui.line import Line
from fieldsex.tui.main_screen import MainScreen, command
from fieldsex.tui.panel import Account, Panel
from fieldsex.tui.picker import ONE_COLUMN, Item, Picker
from fieldsex.tui.rows import MOVES, Column, Rows
from fieldsex.tui.text import Toned, line, sex_tone

_HINTS = "f1 ctrl+n ctrl+g ctrl+p f2 f4 ctrl+q ctrl+o ctrl+e ctrl+z"


class SeasonScreen(MainScreen):
    BINDINGS = [
        *MOVES,
        Binding("escape", "back", show=False),
        Binding("enter", "open", show=False),
        command("f2", "site", "Site", "Site: its settings, and its people against the reference"),
        command("f3", "details", "", "Edit the details of the burial under the cursor"),
        command("f4", "sync", "Sync", "Sync with other laptops through a stick or folder"),
        command("ctrl+d", "delete", "", "Delete the burial under the cursor"),
        command("ctrl+r", "restore", "", "Restore something that was deleted"),
    ]
    DEFAULT_CSS = """
    SeasonScreen Rows { width: 3fr; }
    SeasonScreen.-narrow Panel { display: none; }
    SeasonScreen .totals { border-top: solid $rule; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.heading, self.panel, self.totals = Title(), Panel(), Words(1, "totals")
        self.rows = Rows(self._moved)
        self.entry = Line(self._typed, "Search: a label, an area, cremation, female, flagged, …")
        self.listed: list[str] = []
        self.status.least = 0

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.entry)
        yield Horizontal(self.rows, self.panel, classes="body")
        yield from (self.totals, self.status, Hints(_HINTS))

    def on_mount(self) -> None:
        self.watch(self.rows, "scroll_y", self._moved, init=False)

    @property
    def current(self) -> Burial | None:
        return self.notebook.headers.get(self.listed[self.rows.cursor]) if self.listed else None

    @property
    def site(self) -> Site:
        return self.current.site if self.current else next(iter(self.notebook.sites.values()), Site())

    @property
    def wanted_label(self) -> str:
        """What was searched for and not found."""
        text = clean_label(self.entry.value)
        known = any(self.notebook.headers[burial_id].label == text for burial_id in self.listed)
        return text if not self.listed or (not known and any(map(str.isdigit, text))) else ""

    def account(self) -> Account:
        return Account(self.notebook, self.notebook.assessment(self.needed().id))

    def show(self) -> None:
        self._list(self.listed[self.rows.cursor] if self.listed else "")
        sites = list(self.notebook.sites.values())
        name = format_site_name(sites[0]) if len(sites) == 1 else format_count(len(sites), "site")
        file = ("simulated data: nothing is kept", "warning") if self.app.demo else (self.app.path.name, "muted")
        self.heading.show(line(("fieldsex", "key"), (f"  {name}", "strong")), line(file))

    def _typed(self) -> None:
        self.rows.cursor = 0
        text = clean_label(self.entry.value)
        self._list(next((i for i, header in self.notebook.headers.items() if header.label == text), ""))
        self.say(f"Ctrl+N adds burial {self.wanted_label}." if self.wanted_label else "", "")

    def _list(self, pointed_id: str) -> None:
        notebook = self.notebook
        self.listed = search_burials(notebook, self.entry.value)
        headers = notebook.headers.values()
        self.rows.empty = (
            "No burial matches." if headers else "No burials. Ctrl+N adds one, and Ctrl+O imports a table."
        )
        columns = (
            Column("Site", min(12, max(4, *map(len, notebook.sites))) if len(notebook.sites) > 1 else 0),
            Column("Burial", min(16, max([6, *(len(header.label) for header in headers)]))),
            Column("Rite", max([4, *(len(header.rite) for header in headers)])),
            Column("Area", 9, optional=True),
            Column("Bones", 5, right=True, optional=True),
            Column("MNI", 3, right=True),
            Column(" Sex", 33, grows=True),
            Column("Flags", 5),
        )
        self.rows.cursor = self.listed.index(pointed_id) if pointed_id in self.listed else self.rows.cursor
        self.rows.fill(columns, len(self.listed), self._row)
        self.totals.show(*self._totals())
        self._moved()

    def _row(self, place: int) -> list[Toned]:
        header = self.notebook.headers.get(self.listed[place])
        if not header:
            return []
        cells: list[Toned] = [header.site.code, (header.label, "strong"), header.rite, (header.area, "muted")]
        if not (found := self.notebook.assessed.get(header.id)):
            return [*cells, "", "", (" …", "muted")]
        sex, flags = _sex(found), self.notebook.unsettled(header.id)
        waiting = "… " if self.notebook.is_provisional(header.site) else ""
        cells += [(str(len(found.burial.fragments)), "muted"), (str(found.mni), "warning" * (found.mni > 1))]
        return [*cells, (f" {waiting}{sex}", sex_tone(sex)), (f"! {flags}" * bool(flags), "warning")]

    def _totals(self) -> list[Content]:
        notebook = self.notebook
        if len(notebook.assessed) < len(notebook.headers):
            done = f"{len(notebook.assessed):,} of {len(notebook.headers):,}"
            return [line((f"Checking burials: {done}. Estimates marked … are provisional.", "muted"))]
        total = count_people(map(notebook.assessed.__getitem__, self.listed))
        burials = format_count(total.burials, "burial") + f" of {len(notebook.headers):,}" * bool(self.entry.value)
        sexes = [
            (f" · {total.count(*SEX_GROUPS[name]):,} {name}", name if name != "unsexed" else "") for name in SEX_GROUPS
        ]
        flags = sum(map(notebook.unsettled, self.listed)) + len(notebook.conflicts[""])
        lines = [line(f"{burials} · MNI {total.mni:,}", *sexes, (f" · ! {flags:,} to settle" * bool(flags), "warning"))]
        if total.bases["estimate"] < total.count():
            lines.append(line((total.basis, "muted")))
        if any(map(notebook.is_provisional, notebook.sites.values())):
            lines.append(line(("Calibrating: estimates marked … and the totals are provisional.", "warning")))
        advised = [code for code in notebook.sites if notebook.advice(code)]
        if advised:
            names = ", ".join(filter(None, advised[:4])) + " …" * (len(advised) > 4)
            lines.append(
                line(
                    (f"! There is advice on {f'site {names}' if names else 'the site'}", "warning"),
                    ": ",
                    ("F2", "key"),
                    " shows it.",
                )
            )
        return lines

    def _moved(self) -> None:
        self.call_after_refresh(self._look)

    def _look(self) -> None:
        """Assess what is in view, once the list itself is on the screen."""
        if self.is_active:
            with self.app.reporting():
                self.notebook.look_at(self.listed[place] for place in self.rows.in_view)
                self.rows.refresh()
                self.panel.show(self.account() if self.current and self.panel.display else None)

    def action_move(self, step: int, pages: bool = False) -> None:
        self.rows.move(step, pages)

    def action_back(self) -> None:
        pointed = self.current
        self.entry.put("")
        self._list(pointed.id if pointed else "")

    def action_open(self) -> None:
        if self.current:
            self.open_burial(self.current.id)

    def open_burial(self, burial_id: str, notice: str | None = None) -> None:
        from fieldsex.tui.burial_screen import BurialScreen

        self.notebook.assessment(burial_id)
        if burial_id not in self.listed:
            self.entry.put("")
        self._list(burial_id)
        self.app.over_home(BurialScreen(burial_id, notice))

    def open_site(self, code: str) -> None:
        from fieldsex.tui.site_screen import SiteScreen

        self.app.over_home(SiteScreen(code))

    def action_site(self) -> None:
        def item(site: Site) -> Item:
            advice = self.notebook.advice(site.code)
            return Item([format_site_name(site), "! advice" * bool(advice)], partial(self.open_site, site.code), advice)

        if len(self.notebook.sites) > 1:
            columns = *ONE_COLUMN, Column("", 9)
            self.app.push_screen(Picker("Sites", columns, lambda: list(map(item, self.notebook.sites.values()))))
        else:
            self.open_site(self.site.code)

    def action_sync(self) -> None:
        from fieldsex.tui.exporting import ask_for_sync

        ask_for_sync(self)

    def action_delete(self) -> None:
        burial = self.notebook.assessment(self.needed().id).burial
        delete = partial(self.app.change, "Saved", lambda season: season.delete(burial))
        question = f"Delete burial {burial.label}, with its {format_count(len(burial.fragments), 'fragment')}?"
        items = [Item(["Keep it"], lambda: None), Item(["Delete it. Ctrl+R can restore it"], delete)]
        self.app.push_screen(Picker(question, ONE_COLUMN, lambda: items))

    def action_restore(self) -> None:
        from fieldsex.tui.history import open_deleted

        open_deleted(self, None)


def _brief_sex(estimate: Estimate) -> str:
    if estimate.final_sex_basis != "estimate":
        return final_sex_with_basis(estimate)
    return "–" if estimate.sex == NOT_ASSESSABLE else estimate.sex


def _sex(assessment: Assessment) -> str:
    people = [estimate for estimate in assessment.estimates if estimate.individual]
    if len(people) != 1:
        return ", ".join(map(_brief_sex, people)) or "no individuals"
    if people[0].final_sex_basis != "estimate":
        bones = "" if people[0].sex == NOT_ASSESSABLE else f" · bones {people[0].sex}"
        return final_sex_with_basis(people[0]) + bones
    if people[0].sex == NOT_ASSESSABLE and people[0].age not in ("", "adult"):
        return f"not scored: {people[0].age}"
    return format_sex_result(people[0].sex, people[0].p_male)
