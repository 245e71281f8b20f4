"""The panel beside a list, which shows as much of a burial's assessment as fits."""

from textual.content import Content
from textual.widget import Widget

from fieldsex.tui.styled_text import join_lines, make_line, wrap_line
from fieldsex.tui.widgets.character_plots import is_plot_line
from fieldsex.tui.widgets.panel_text import PanelText

_SHORT_PANEL = 32  # lines: a panel no taller than this closes its gaps before it leaves anything out
_MIN_WIDTH = 20
_LEAST_EXPLANATION = 4  # lines: with fewer to spare, the curves and what to measure next are left to Ctrl+F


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
        lines, is_whole = self._lay_out(self.panel_text, compact=False)
        if not is_whole and height <= _SHORT_PANEL:
            lines, is_whole = self._lay_out(self.panel_text, compact=True)
        if not is_whole:
            end = min(len(lines), height - 1)
            while 0 < end < len(lines) and is_plot_line(lines[end]):  # half a plot would mislead, so it goes
                end -= 1
            lines[end:] = [make_line(("… ", "muted"), ("Ctrl+F", "key"), (" shows all", "muted"))]
        return join_lines(lines)

    def _lay_out(self, panel_text: PanelText, compact: bool) -> tuple[list[Content], bool]:
        """Return the lines, and whether they all fit. What cannot be seen is not worked out."""
        width, height = self.size
        lines: list[Content] = []
        for write, spare_lines in ((panel_text.write, _LEAST_EXPLANATION), (panel_text.explain_selected, 0)):
            for line in write(width, compact):
                lines += wrap_line(line, width)
                if len(lines) > height:
                    break
            if len(lines) + spare_lines > height:
                return lines, False
        return lines, True
