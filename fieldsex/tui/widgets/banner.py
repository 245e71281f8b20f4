"""The banner, which shows one flag or conflict at a time with the keys that settle it."""

from collections.abc import Sequence

from textual.content import Content

from fieldsex.editing.notices import Notice
from fieldsex.tui.styled_text import lay_out_keys, make_line
from fieldsex.tui.widgets.bars import WrappedText

ANSWER_KEYS = ("F5", "F6", "F7", "F8")  # with more answers than keys, the last key lists them all


class Banner(WrappedText):
    DEFAULT_CSS = """
    Banner { border: solid $warning; border-title-style: bold; border-title-color: $text-warning; display: none; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.notices: Sequence[Notice] = ()
        self.index = 0
        self._are_keys_lent = False

    @property
    def notice(self) -> Notice | None:
        """The one that is showing."""
        return self.notices[self.index] if self.notices else None

    def show_notices(self, notices: Sequence[Notice], identity: object = None) -> None:
        """Show the notice with this identity, by default the one that is showing. If it has gone, show the first."""
        if identity is None and self.notice:
            identity = self.notice.identity
        self.notices = notices
        matching = (index for index, notice in enumerate(notices) if identity and notice.identity == identity)
        self.turn_to(next(matching, 0))

    def turn_to(self, index: int) -> None:
        self.index, self.display = index % max(1, len(self.notices)), bool(self.notices)
        if notice := self.notice:
            self.show(make_line(notice.message), *self._lay_out_keys(notice))
            self.border_title = make_line(f"! {notice.title}")
            position = f"{self.index + 1} of {len(self.notices)} · F9 next"
            self.border_subtitle = make_line(position if len(self.notices) > 1 else "")

    def lend_keys(self, are_lent: bool) -> None:
        """Hide the keys while they answer a question about the typed line, so that none is shown with two meanings."""
        if are_lent != self._are_keys_lent:
            self._are_keys_lent = are_lent
            self.turn_to(self.index)

    def _lay_out_keys(self, notice: Notice) -> list[Content]:
        if self._are_keys_lent:
            return [make_line(("This waits until the line below is saved or cleared.", "muted"))]
        labels = [answer.label if answer else "" for answer in notice.answers]
        if len(labels) > len(ANSWER_KEYS):
            labels[len(ANSWER_KEYS) - 1] = "More…"
        width = self.size.width or min(self.app.size.width, 100) - 6  # it has no size until it is first shown
        return lay_out_keys(((key, label) for key, label in zip(ANSWER_KEYS, labels, strict=False) if label), width)
