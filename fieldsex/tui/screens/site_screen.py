"""The screen of a site: its settings, and its people against the reference."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from fieldsex.editing.notices import make_conflict_notice
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.formatting import format_count
from fieldsex.messages.site_sentences import one_sex_caveat
from fieldsex.records.site import Site
from fieldsex.reports.phrases import format_reference_name, format_site_name
from fieldsex.results import MIN_PEOPLE_TO_EXAMINE, SiteSize
from fieldsex.tui.screens.banner_screen import BannerScreen
from fieldsex.tui.screens.record_forms import SiteForm
from fieldsex.tui.screens.text_page import SCROLL_KEYS, Scroller
from fieldsex.tui.styled_text import BLANK_LINE, make_line
from fieldsex.tui.widgets.banner import Banner
from fieldsex.tui.widgets.bars import KeyHints, TitleBar, WrappedText
from fieldsex.tui.widgets.character_plots import plot_site_against_reference

_FIELDS_IN_TITLE = ("code", "name", "season", "period")
_SETTINGS_IN_A_LINE = 3


class SiteScreen(BannerScreen):
    """Its banner shows the conflicts over the site's settings."""

    BINDINGS = [
        *SCROLL_KEYS,
        Binding("f3", "edit_settings", "Change the settings"),
        Binding("ctrl+z", "app.undo", "Undo"),
        Binding("ctrl+y", "app.redo", show=False),
    ]

    def __init__(self, code: str) -> None:
        super().__init__()
        self.code, self.title_bar, self.body, self.banner = code, TitleBar(), WrappedText(), Banner()
        self.scroller = Scroller(self.body)
        self.status.min_lines = 0

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.scroller, self.banner, self.status, KeyHints())

    @property
    def site(self) -> Site:
        return self.session.sites.get(self.code, Site(self.code))

    def on_resize(self) -> None:
        self.update_content()

    def update_content(self) -> None:
        site = self.site
        dates = f"{site.season}  {site.period}".strip()
        self.title_bar.show(make_line((format_site_name(site), "strong")), make_line((dates, "muted")))
        conflicts = (conflict for conflict in self.session.site_conflicts if conflict.site == self.code)
        self.banner.show_notices(list(map(make_conflict_notice, conflicts)))
        self.body.show(*_write_settings(site), BLANK_LINE, *self._write_comparison(site))

    def _write_comparison(self, site: Site) -> Iterator[Content]:
        if error := self.session.site_errors.get(self.code):
            yield make_line((f"Nobody can be estimated. {error}", "error"))
            return
        if not self.session.is_fitted:
            yield make_line(("Comparing the site's people with the reference …", "muted"))
            return
        if advice := self.session.advise_on_site(self.code):
            yield from (make_line((f"! {advice}", "warning")), BLANK_LINE)
        fit = self.session.fits.get(self.code)
        if fit and fit.sizes:
            yield make_line(fit.used)
            for size in fit.sizes:
                yield from (BLANK_LINE, _write_caption(size))
                yield from plot_site_against_reference(
                    size, min(self.size.width - 3, 90), 2 if self.size.height > 30 else 1
                )
        else:
            needed = f"{MIN_PEOPLE_TO_EXAMINE} measured adults who have no open flag"
            yield make_line(f"A comparison with the reference needs {needed}.")
            if site.calibrated:
                yield make_line(one_sex_caveat())

    def action_move(self, step: int, by_pages: bool = False) -> None:
        self.scroller.scroll_by(step, by_pages)

    def action_edit_settings(self) -> None:
        self.app.push_screen(SiteForm(self.site))


def _write_settings(site: Site) -> Iterator[Content]:
    blanks = {"stature_equations": "default"}
    settings = [
        make_line(
            (f"{field.label} ", "muted"), (field.format(getattr(site, name)) or blanks.get(name, "none"), "strong")
        )
        for name, field in list_editable_fields(Site).items()
        if name not in _FIELDS_IN_TITLE
    ]
    for start in range(0, len(settings), _SETTINGS_IN_A_LINE):
        yield Content("   ").join(settings[start : start + _SETTINGS_IN_A_LINE])


def _write_caption(size: SiteSize) -> Content:
    people = f"{format_count(size.people, 'person', 'people')}, {size.anchors} of known sex"
    facts = f"  {people}; size {size.percent:+.1f}% (SD {size.percent_sd:.1f}); about {size.male_share:.0%} men"
    return make_line((format_reference_name(size.reference), "strong"), (facts, "muted"))
