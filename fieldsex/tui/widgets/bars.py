"""The strips of text around a screen: its title, its messages and its keys."""

from textual import events
from textual.content import Content
from textual.geometry import Offset
from textual.message import Message
from textual.widget import Widget

from fieldsex.tui.styled_text import format_key, join_lines, make_line


class WrappedText(Widget):
    """Text of at least `min_lines` lines. Unlike a Static, it lays the screen out again only if its height changes."""

    DEFAULT_CSS = "WrappedText { height: auto; padding: 0 1; }"

    def __init__(self, min_lines: int = 1, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.min_lines, self.content = min_lines, Content()

    def show(self, *lines: Content) -> None:
        before, self.content = self.content, join_lines(lines)
        if not before.is_same(self.content):
            self.refresh(layout=self.count_lines(self.size.width) != self.size.height)

    def count_lines(self, width: int) -> int:
        return max(self.min_lines, self.content.get_height({}, width) if width and self.content else 0)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return self.count_lines(width)

    def render(self) -> Content:
        return self.content


class TitleBar(Widget):
    """One line with text at both ends. The left text is cut short if both do not fit."""

    DEFAULT_CSS = "TitleBar { height: 1; padding: 0 1; background: $panel; }"

    def __init__(self) -> None:
        super().__init__()
        self.left = self.right = Content()

    def show(self, left: Content, right: Content) -> None:
        self.left, self.right = left, right
        self.refresh()

    def render(self) -> Content:
        left_width = max(0, self.size.width - self.right.cell_length - 1)
        return self.left.truncate(left_width, ellipsis=True, pad=True) + " " + self.right


class KeyHints(Widget):
    """As many of the given keys as fit, with what they do. By default, the keys that the screen marks as shown."""

    DEFAULT_CSS = "KeyHints { height: 1; padding: 0 1; background: $panel; }"
    ALLOW_SELECT = False

    class Clicked(Message):
        """The user has clicked the hint for this action."""

        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    def __init__(self, *keys: str) -> None:
        super().__init__()
        self.keys = keys
        self._hint_ends: list[tuple[Offset, str]] = []  # where each hint ends, and its action

    def show(self, keys: tuple[str, ...]) -> None:
        if keys != self.keys:
            self.keys = keys
            self.refresh()

    def render(self) -> Content:
        active = self.screen.active_bindings
        shown = sorted((key for key in active if active[key].binding.show), key=lambda key: key == "escape")
        lines, self._hint_ends = [Content()] * self.size.height, []
        for key in self.keys or shown:
            binding = active[key].binding
            hint = make_line((format_key(key), "key"), f" {binding.description}")
            for y, line in enumerate(lines):
                if line.cell_length + hint.cell_length <= self.size.width:
                    lines[y] += hint + "  "
                    self._hint_ends.append((Offset(lines[y].cell_length, y), binding.action))
                    break
        return join_lines(line.rstrip() for line in lines)

    def on_click(self, event: events.Click) -> None:
        if action := next((action for end, action in self._hint_ends if event.y == end.y and event.x <= end.x), None):
            self.post_message(self.Clicked(action))
