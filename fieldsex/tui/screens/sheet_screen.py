"""The base of the skeleton's grid, the dental chart and the score sheets, in which one key records one thing."""

from fieldsex.editing.notices import Notice
from fieldsex.tui.screens.banner_screen import BannerScreen
from fieldsex.tui.screens.base_screen import Dialog
from fieldsex.tui.widgets.banner import Banner


class SheetScreen(Dialog, BannerScreen):
    """A sheet needs its room, so its banner leaves out the notices from before it was opened."""

    BINDINGS = [*BannerScreen.BINDINGS]
    DEFAULT_CSS = "SheetScreen { background: $background; }"
    shows_screen_beneath = False  # drawing that too would double the time of a key

    def __init__(self, title: str, burial_id: str) -> None:
        super().__init__(title)
        self.burial_id, self.banner = burial_id, Banner()
        self._earlier_topics: list[object] | None = None

    def find_notices(self) -> list[Notice]:
        notices = super().find_notices()
        if self._earlier_topics is None:
            self._earlier_topics = [_find_topic(notice) for notice in notices]
        return [notice for notice in notices if _find_topic(notice) not in self._earlier_topics]


def _find_topic(notice: Notice) -> object:
    """Unlike a notice's identity, its topic stays the same while values are added to the flag's fragments."""
    return (notice.flag.kind, notice.flag.subject) if notice.flag else notice.identity
