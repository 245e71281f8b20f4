"""The panel beside a list, which shows as much of a burial's assessment as fits."""

from textual.content import Content
from textual.widget import Widget

from fieldsex.tui.styled_text import join_lines, make_line, wrap_line
from fieldsex.tui.widgets.character_plots import is_plot_line
from fieldsex.tui.widgets.panel_text import PanelText

_SHORT_PANEL = 32  # lines: a panel no taller than this closes its gaps before it leaves anything out
_MIN_WIDTH = 20


class EstimatePanel(Widget):
    DEFAULT_CSS = """
    EstimatePanel {
        width: 2fr; min-width: 38; height: 1fr; padding: 0 1; border-left: solid $rule; text-wrap: nowrap;
    }
    """

    panel_text: PanelText | None = None

    def show(self, panel_text: PanelText | None) -> None:
        self.panel_text = panel_text
        self.refresh()

    def render(self) -> Content:
        width, height = self.size
        if not self.panel_text or width < _MIN_WIDTH:
            return Content()
        lines = self._wrap(self.panel_text, compact=False)
        if len(lines) > height and height <= _SHORT_PANEL:
            lines = self._wrap(self.panel_text, compact=True)
        if len(lines) > height:
            end = height - 1
            while end and is_plot_line(lines[end]):  # half a plot would mislead, so it goes, with its title
                end -= 1
            lines[end:] = [make_line(("… ", "muted"), ("Ctrl+F", "key"), (" shows all", "muted"))]
        return join_lines(lines)

    def _wrap(self, panel_text: PanelText, compact: bool) -> list[Content]:
        """Stop one line past the panel's height, so that what cannot be seen is not worked out."""
        width, height = self.size
        lines: list[Content] = []
        for line in panel_text.write(width, compact):
            lines += wrap_line(line, width)
            if len(lines) > height:
                break
        return lines
