import asyncio
import inspect
import re
from contextlib import asynccontextmanager

import pytest
from textual import events
from textual.widget import Widget

from fieldsex.demo import write_demo
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.storage import Season
from fieldsex.tui import background_assessor
from fieldsex.tui.app import FieldApp


def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
    return True


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def type(self, text):
        """All at once, as callipers do. A line end is Enter, and <f2> a key."""
        for key, char in re.findall(r"<([a-z0-9+]+)>|(.)", text.replace("\n", "<enter>")):
            self.app.post_message(events.Key(key or "character", char or None))
        await self.settle()

    async def press(self, keys):
        for key in keys.split():
            await self.type(f"<{key}>")

    async def settle(self):
        """Until no key, redrawing or background work is left, however long that takes."""
        quiet = 0
        while quiet < 3 and self.app.is_running:
            reached = asyncio.Event()
            self.app.call_later(reached.set)
            while not reached.is_set() and self.app.is_running:
                await asyncio.sleep(0.001)
            quiet = 0 if self.app.is_running and self._is_busy() else quiet + 1

    def _is_busy(self):
        app, screen = self.app, self.app.screen
        nodes = screen.walk_children(Widget, with_self=True)
        drawing = screen._callbacks or screen._dirty_widgets or screen._layout_required or screen._repaint_required
        waiting = any(node.message_queue_size or node._next_callbacks or not node._is_mounted for node in nodes)
        return (
            app.message_queue_size
            or (app.has_season and app.assessor.is_busy)
            or screen.is_working_on_season
            or drawing
            or waiting
        )

    @property
    def sees(self):
        """The screen's text, with borders and runs of spaces as one space."""
        drawn = " ".join(strip.text for strip in self.app.screen._compositor.render_strips())
        return " ".join(drawn.replace("│", " ").split())


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "season.db"


@pytest.fixture
def using(path, monkeypatch):
    monkeypatch.setattr(background_assessor, "IDLE_SECONDS", 0)
    monkeypatch.setattr(background_assessor, "IDLE_SECONDS_PER_BURIAL", 0)
    monkeypatch.setattr("fieldsex.tui.app.WATCH_SECONDS", 1e6)

    @asynccontextmanager
    async def using(size=(80, 24)):
        async with FieldApp(path).run_test(size=size) as pilot:
            user = User(pilot)
            await user.settle()
            yield user

    return using


@pytest.fixture
def urn(path):
    """A season with one empty cremation."""
    with Season.open(path, create=True) as season:
        season.save(None, Burial("112", site=Site("NAR"), rite="cremation"), "Add")


@pytest.fixture
def demo(path):
    write_demo(path)


@pytest.fixture
def stored(path):
    def stored(label="112"):
        with Season.open(path) as season:
            return next(burial for burial in season.burials() if burial.label == label)

    return stored
