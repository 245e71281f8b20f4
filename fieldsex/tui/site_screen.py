"""A site: its settings, and its people against the reference."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from fieldsex.assessment.sites import MIN_PEOPLE_TO_EXAMINE, ONE_SEX_CAVEAT
from fieldsex.editing.forms import site_form
from fieldsex.editing.notices import conflict_notice
from fieldsex.formatting import format_count
from fieldsex.records.site import Site
from fieldsex.reports.phrases import format_reference_name, format_site_name
from fieldsex.results import SiteSize
from fieldsex.tui import plots
from fieldsex.tui.banner import Banner, Settling
from fieldsex.tui.bars import Hints, Title, Words
from fieldsex.tui.form import Form
from fieldsex.tui.page import SCROLLS, Scroller
from fieldsex.tui.text import line


class SiteScreen(Settling):
    BINDINGS = [
        *SCROLLS,
        Binding("f3", "settings", "Change the settings"),
        Binding("ctrl+z", "app.undo", "Undo"),
        Binding("ctrl+y", "app.redo", show=False),
    ]

    def __init__(self, code: str) -> None:
        super().__init__()
        self.code, self.heading, self.words, self.banner = code, Title(), Words(), Banner()
        self.scroller = Scroller(self.words)
        self.status.least = 0

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.scroller, self.banner, self.status, Hints())

    @property
    def site(self) -> Site:
        return self.notebook.sites.get(self.code, Site(self.code))

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        site = self.site
        self.heading.show(
            line((format_site_name(site), "strong")), line((f"{site.season}  {site.period}".strip(), "muted"))
        )
        self.banner.list([conflict_notice(one) for one in self.notebook.conflicts[""] if one.site == self.code])
        self.words.show(*self._lines(site))

    def _lines(self, site: Site) -> Iterator[Content]:
        settings = [(f"{blank.label} ", f"{blank.text or 'none'}   ") for blank in list(site_form(site))[3:]]
        for some in (settings[:3], settings[3:]):
            yield line(*(part for label, text in some for part in ((label, "muted"), (text, "strong"))))
        yield line()
        fit, advice = self.notebook.fits.get(self.code), self.notebook.advice(self.code)
        if advice and self.notebook.is_fitted and self.code not in self.notebook.faults:
            yield from (line((f"! {advice}", "warning")), line())
        if fault := self.notebook.faults.get(self.code):
            yield line((f"Nobody can be estimated. {fault}", "error"))
        elif not self.notebook.is_fitted:
            yield line(("Comparing the site's people with the reference …", "muted"))
        elif fit and fit.sizes:
            yield line(fit.used)
            for size in fit.sizes:
                yield from (line(), _caption(size))
                yield from plots.site_against_reference(size, min(self.size.width - 3, 90), 1 + (self.size.height > 30))
        else:
            yield line(
                f"A comparison with the reference needs {MIN_PEOPLE_TO_EXAMINE} measured adults who have no open flag."
            )
            yield from [line(ONE_SEX_CAVEAT)] * site.calibrated

    def action_move(self, step: int, pages: bool = False) -> None:
        self.scroller.move(step, pages)

    def action_settings(self) -> None:
        def save(site: Site) -> str:
            self.notebook.save_site(site)
            return "✓ Saved the site's settings."

        self.app.push_screen(Form(f"Settings of {format_site_name(self.site)}", lambda: site_form(self.site), save))


def _caption(size: SiteSize) -> Content:
    people = f"{format_count(size.people, 'person', 'people')}, {size.anchors} of known sex"
    facts = f"  {people}; size {size.percent:+.1f}% (SD {size.percent_sd:.1f}); about {size.male_share:.0%} men"
    return line((format_reference_name(size.reference), "strong"), (facts, "muted"))
