"""The short questions: a new season, a new burial, and the reason for dismissing a flag."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

from fieldsex.anatomy import REGIONS
from fieldsex.editing import edits, preferences
from fieldsex.editing.form_fields import FormField, make_form_field
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.parsing.bones import join_with_or
from fieldsex.records.burial import RITES, Burial
from fieldsex.records.site import Site
from fieldsex.reports.phrases import flag_name
from fieldsex.results import Flag
from fieldsex.storage import Season
from fieldsex.tui.form import Question

if TYPE_CHECKING:
    from fieldsex.tui.app import FieldApp
    from fieldsex.tui.banner import Settling
    from fieldsex.tui.season_screen import SeasonScreen

_REGION_ANSWERS = (*REGIONS, "don't know")
_REGION_QUESTION = "Where are these people from?"
_REGION_ADVICE = f"Type {join_with_or(_REGION_ANSWERS)}. With don't know, they are compared with people worldwide."


class Answers(dict[str, Any]):
    """A question's answers, by their labels."""

    def blank(self, label: str, read: Callable[[str], Any] | Sequence[str] = str.strip, **named: str) -> FormField:
        return make_form_field(label, self[label], partial(self.__setitem__, label), read, **named)


class Start(Question):
    def __init__(self, app: "FieldApp") -> None:
        super().__init__("Start a season here?", self._blanks, self._start)
        self.answers = Answers({"Site code": "", "Region": "", "Site name": ""})
        self.answers["Your name"] = preferences.recall("recorder")
        self.advice = f"There is no season at {app.path.absolute()}. Enter starts one, and Esc leaves."

    def _blanks(self) -> Iterator[FormField]:
        yield self.answers.blank("Site code", clean_label, hint="the same on every laptop", help=self.advice)
        advice = f"{_REGION_QUESTION} {_REGION_ADVICE}"
        yield self.answers.blank("Region", _REGION_ANSWERS, hint="such as europe, or don't know", help=advice)
        yield self.answers.blank("Site name", help=self.advice)
        yield self.answers.blank("Your name", hint="as the recorder", help=self.advice)

    def _start(self) -> None:
        if not self.answers["Region"]:
            self.action_move(1 - self.rows.cursor)
            raise FieldsexError(_REGION_QUESTION, _REGION_ADVICE)
        region = self.answers["Region"] if self.answers["Region"] in REGIONS else ""
        with Season.open(self.app.path, create=True) as season:
            season.save_site(Site(self.answers["Site code"], self.answers["Site name"], region=region))
        preferences.remember("recorder", self.answers["Your name"])
        self.app.begin(Season.open(self.app.path))

    def action_back(self) -> None:
        self.app.exit()


def ask_for_burial(season: "SeasonScreen", like: Burial | None, label: str = "") -> None:
    """It is offered the next number, and the site, rite and area of the burial that it is `like`."""
    notebook = season.notebook
    like = like or Burial("", site=next(iter(notebook.sites.values()), Site()), rite="cremation")
    labels = (header.label for header in notebook.headers.values() if header.site.code == like.site.code)
    label = label or str(1 + max((int(one) for one in labels if re.fullmatch("[0-9]{1,9}", one)), default=0))
    answers = Answers(Burial=label, Rite=like.rite, Area=like.area, Site=like.site.code)
    answers["Recorder"] = preferences.recall("recorder")

    def blanks() -> Iterator[FormField]:
        yield answers.blank("Burial", clean_label, hint="its label")
        yield answers.blank("Rite", RITES, help="One letter is enough. A cremation's bone counts as calcined.")
        yield answers.blank("Area", hint="trench or area")
        yield answers.blank("Site", clean_label, help="A new code starts another site.")._replace(
            options=lambda _: list(notebook.sites)
        )
        yield answers.blank("Recorder")

    def finish() -> None:
        if not answers["Burial"]:
            raise FieldsexError("A burial needs a label.", "Type one, such as 112.")
        site = notebook.sites.get(answers["Site"], Site(answers["Site"]))
        details = {"area": answers["Area"], "recorder": answers["Recorder"], "date": date.today().isoformat()}
        burial = Burial(answers["Burial"], site=site, rite=answers["Rite"], **details)
        saved = notebook.save(None, burial, f"Add burial {burial.label}")
        preferences.remember("recorder", burial.recorder)
        season.open_burial(saved.id)

    season.app.push_screen(Question("New burial", blanks, finish))


def ask_reason(view: "Settling", flag: Flag) -> None:
    answers = Answers(Reason="", By=preferences.recall("recorder") or view.burial.recorder)

    def finish() -> None:
        view.apply(edits.dismissed(view.burial, flag, answers["By"], answers["Reason"]))
        question.action_back()

    advice = "The catalogue prints it. The flag returns if its evidence changes."
    question = Question(
        f"Dismiss: {flag_name(flag)}", lambda: [answers.blank(label, help=advice) for label in answers], finish
    )
    view.app.push_screen(question)
