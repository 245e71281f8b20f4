import asyncio
import inspect
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from textual import events
from textual.widget import Widget

from fieldsex.burial import Burial, Site
from fieldsex.demo import write_demo
from fieldsex.recording.line import read_line
from fieldsex.season import Season
from fieldsex.tui import surveyor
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
        """All at once, as callipers do. A line end is Enter."""
        for char in text:
            self.app.post_message(events.Key("enter" if char == "\n" else "character", char))
        await self.settle()

    async def press(self, keys):
        for key in keys.split():
            self.app.post_message(events.Key(key, None))
            await self.settle()

    async def settle(self):
        """Until no key, redrawing or background work is left."""
        quiet = 0
        while quiet < 2:
            await self.pilot.pause(0.02)
            nodes = [self.app, *self.app.screen.walk_children(Widget, with_self=True)]
            busy = self.app.surveyor.busy or getattr(self.app.screen, "holds_season", False)
            busy = self.app.is_running and (busy or any(node.message_queue_size for node in nodes))
            quiet = 0 if busy else quiet + 1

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
    monkeypatch.setattr(surveyor, "QUIET", 0)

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


@pytest.fixture(scope="session")
def typed():
    def typed(*lines, rite="cremation"):
        """The burial after these entries, with fragments numbered A1, A2, …"""
        burial = Burial("1", rite=rite)
        for line in lines:
            burial = read_line(line, burial).burial
            numbered = (replace(f, number=f.number or f"A{n}") for n, f in enumerate(burial.fragments, 1))
            burial = replace(burial, fragments=tuple(numbered))
        return burial

    return typed
