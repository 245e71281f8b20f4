"""The questions that start a new season and a new burial."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

from fieldsex.anatomy import REGIONS
from fieldsex.editing import preferences
from fieldsex.editing.form_fields import FormField
from fieldsex.editing.labels import suggest_next_label
from fieldsex.editing.session import EditSession
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import join_with_or
from fieldsex.records.burial import Burial
from fieldsex.records.fields import list_fields
from fieldsex.records.scales import LABEL, Categories
from fieldsex.records.site import Site
from fieldsex.storage import Season
from fieldsex.tui.screens.form_dialog import Question

_REGION = Categories((*REGIONS, "don't know"))
_REGION_QUESTION = "Where are these people from?"
_REGION_ADVICE = (
    f"Type {join_with_or(_REGION.options)}. Modern is for the recently dead; don't know compares worldwide."
)


class NewSeasonQuestion(Question):
    """It creates the season's file, and then calls `begin`."""

    def __init__(self, path: Path, begin: Callable[[], None]) -> None:
        super().__init__("Start a season here?", {"Your name": preferences.recall("recorder")})
        self.path, self.begin = path, begin

    def build_fields(self) -> Iterator[FormField]:
        advice = f"There is no season at {self.path.absolute()}. Enter starts one, and Esc leaves."
        yield self.ask("Site code", LABEL, "the same on every laptop", advice)
        yield self.ask("Region", _REGION, "africa, americas, europe, …", f"{_REGION_QUESTION} {_REGION_ADVICE}")
        yield self.ask("Site name", help=advice)
        yield self.ask("Your name", hint="as the recorder", help=advice)

    def finish(self) -> None:
        answers = self.answers
        if not answers["Region"]:
            self.go_to_answer("Region")
            raise FieldsexError(_REGION_QUESTION, _REGION_ADVICE)
        region = answers["Region"] if answers["Region"] in REGIONS else ""
        with Season.open(self.path, create=True) as season:
            season.recorder = answers["Your name"]
            season.save_site(Site(answers["Site code"], answers["Site name"], region=region))
        preferences.remember("recorder", answers["Your name"])
        self.begin()

    def action_back(self) -> None:
        self.app.exit()


class NameQuestion(Question):
    """It asks under which name this laptop's changes are made from now on."""

    def __init__(self) -> None:
        super().__init__("Who is recording?", {"Your name": preferences.recall("recorder")})

    def build_fields(self) -> Iterator[FormField]:
        yield self.ask("Your name", help="The history shows it, and so does a conflict between two laptops.")

    def finish(self) -> None:
        self.session.season.recorder = self.answers["Your name"]
        preferences.remember("recorder", self.answers["Your name"])
        self.action_back()


class NewBurialQuestion(Question):
    """It offers the site, rite and area of the `model` burial and, with no `label`, the next number at that site."""

    def __init__(self, session: EditSession, model: Burial | None, label: str = "") -> None:
        model = model or next(reversed(session.headers.values()), None)
        model = model or Burial("", site=next(iter(session.sites.values()), Site()))
        labels = (header.label for header in session.headers.values() if header.site.code == model.site.code)
        answers = {
            "Burial": label or suggest_next_label(labels, model.label),
            "Rite": model.rite,
            "Area": model.area,
            "Site": model.site.code,
            "Recorder": preferences.recall("recorder"),
        }
        super().__init__("New burial", answers)
        self.model = model

    @property
    def is_area_copied(self) -> bool:
        return bool(self.model.area) and self.answers["Area"] == self.model.area

    def build_fields(self) -> Iterator[FormField]:
        yield self.ask("Burial", LABEL, "its label")
        advice = "One letter is enough. A cremation's bone counts as calcined. A charnel pit is disarticulated."
        yield self.ask("Rite", list_fields(Burial)["rite"].scale, help=advice)
        area_hint = f"copied from burial {self.model.label}" if self.is_area_copied else "trench or area"
        yield self.ask("Area", hint=area_hint)
        site = self.ask("Site", LABEL, help="A new code starts another site.")
        yield site._replace(complete=lambda _: list(self.session.sites))
        yield self.ask("Recorder")

    def finish(self) -> None:
        answers = self.answers
        if not answers["Burial"]:
            raise FieldsexError("A burial needs a label.", "Type one, such as 112.")
        if not answers["Rite"]:
            self.go_to_answer("Rite")
            raise FieldsexError("Which rite?", "Type c for cremation, i for inhumation or d for disarticulated bone.")
        burial = Burial(
            answers["Burial"],
            site=self.session.sites.get(answers["Site"], Site(answers["Site"])),
            rite=answers["Rite"],
            area=answers["Area"],
            recorder=answers["Recorder"],
            date=date.today().isoformat(),
        )
        if burial.recorder:
            self.session.season.recorder = burial.recorder
        saved = self.session.save(None, burial, f"Add burial {burial.label}")
        preferences.remember("recorder", burial.recorder)
        self.services.open_burial(saved.id)
        if self.is_area_copied:
            notice = f"Area {saved.area} is copied from burial {self.model.label}: Ctrl+B changes it."
            self.services.top_screen.show_status(f"√ Added. {notice}")
