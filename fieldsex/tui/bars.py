"""The strips of text around a screen: its title, what it last said, and its keys."""

from textual import events
from textual.content import Content
from textual.widget import Widget

from fieldsex.tui.text import key_name, line, stacked


class Words(Widget):
    """Wrapped text of at least `least` lines. Unlike a Static, it lays the screen out only if its height changes."""

    DEFAULT_CSS = "Words { height: auto; padding: 0 1; }"

    def __init__(self, least: int = 1, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.least, self.content = least, Content()

    def show(self, *lines: Content) -> None:
        old, self.content = self.content, stacked(list(lines))
        if not old.is_same(self.content):
            self.refresh(layout=self.lines_at(self.size.width) != self.size.height)

    def lines_at(self, width: int) -> int:
        return max(self.least, self.content.get_height({}, width) if width and self.content else 0)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return self.lines_at(width)

    def render(self) -> Content:
        return self.content


class Title(Widget):
    DEFAULT_CSS = "Title { height: 1; padding: 0 1; background: $panel; }"

    def __init__(self) -> None:
        super().__init__()
        self.left = self.right = Content()

    def show(self, left: Content, right: Content) -> None:
        self.left, self.right = left, right
        self.refresh()

    def render(self) -> Content:
        room = max(0, self.size.width - self.right.cell_length - 1)
        return self.left.truncate(room, ellipsis=True, pad=True) + " " + self.right


class Hints(Widget):
    """As many of these keys as fit, or else of all the screen's that are shown. A click does what the key does."""

    DEFAULT_CSS = "Hints { height: 1; padding: 0 1; background: $panel; }"
    ALLOW_SELECT = False

    def __init__(self, keys: str = "") -> None:
        super().__init__()
        self.keys = keys.split()
        self._ends: list[tuple[int, str]] = []

    def render(self) -> Content:
        active = self.screen.active_bindings
        keys = self.keys or sorted((key for key in active if active[key].binding.show), key=lambda key: key == "escape")
        shown = [active[key].binding for key in keys]
        hints, self._ends = Content(), []
        for binding in shown:
            hint = line((key_name(binding.key), "key"), f" {binding.description}")
            if hints.cell_length + hint.cell_length <= self.size.width:
                hints += hint + "  "
                self._ends.append((hints.cell_length, binding.action))
        return hints.rstrip()

    async def on_click(self, event: events.Click) -> None:
        if action := next((action for end, action in self._ends if event.x <= end), None):
            await self.app.run_action(action, self.screen)
