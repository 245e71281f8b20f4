"""What a double-click opens: the choice of a season, and the list of a season's backups."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Protocol, cast

from textual.binding import Binding

from fieldsex.editing.form_fields import FormField, parse_path
from fieldsex.editing.places import SEASON_FILE, list_seasons, make_season_folder, name_season
from fieldsex.errors import FieldsexError
from fieldsex.storage import backups
from fieldsex.tui.screens.form_dialog import Question
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.widgets.row_list import ListColumn


class StartServices(Protocol):
    """What the start screen asks of the app."""

    def open_season(self, path: Path) -> None:
        """Open the season or, if there is none at this path, ask about its site and start it."""

    def open_demo(self) -> None: ...


class StartScreen(Picker):
    """It stays open beneath whatever it leads to, so that Esc or an error comes back to it."""

    BINDINGS = [Binding("escape", "app.quit", "Quit")]

    def __init__(self, seasons_folder: Path) -> None:
        super().__init__("fieldsex: which season?", self._list_choices)
        self.seasons_folder = seasons_folder

    def _list_choices(self) -> list[PickerItem]:
        app, folder = cast(StartServices, self.app), self.seasons_folder
        seasons = [
            PickerItem([f"Open {name_season(path)}"], partial(app.open_season, path), str(path))
            for path in list_seasons(folder)
        ]
        return [
            *seasons,
            PickerItem(
                ["Start a new season"],
                lambda: self.app.push_screen(_SeasonNameQuestion(folder)),
                f"It is kept in {folder}.",
            ),
            PickerItem(["Try the demo"], app.open_demo, "A simulated cemetery. Nothing that you type there is kept."),
            PickerItem(["Find a season that is somewhere else"], lambda: self.app.push_screen(_SeasonFileQuestion())),
        ]

    def action_open(self) -> None:
        if self.matches:
            self.matches[self.rows.cursor].pick()


class _SeasonNameQuestion(Question):
    def __init__(self, seasons_folder: Path) -> None:
        super().__init__("Start a new season", {"Name": f"Season {date.today().year}"})
        self.seasons_folder = seasons_folder

    def build_fields(self) -> Iterator[FormField]:
        yield self.ask("Name", help=f"The season and its reports get a folder of this name in {self.seasons_folder}.")

    def finish(self) -> None:
        path = make_season_folder(self.seasons_folder, self.answers["Name"].strip())
        self.action_back()
        cast(StartServices, self.app).open_season(path)


class _SeasonFileQuestion(Question):
    def __init__(self) -> None:
        super().__init__("Find a season")

    def build_fields(self) -> Iterator[FormField]:
        yield self.ask_for_path("File", f"such as {SEASON_FILE}", "Type its path, or drag the file here.")

    def finish(self) -> None:
        path = parse_path(self.answers["File"])
        path = path / SEASON_FILE if path.is_dir() else path
        if not path.is_file():
            raise FieldsexError(f"There is no season at {path}.", "Check the path, or drag the file here.")
        cast(StartServices, self.app).open_season(path)


def make_backup_picker(season: Path, restore: Callable[[int], None], problem: str = "") -> Picker:
    """List the season's backups, and call `restore` with the number of one that is chosen and confirmed."""

    def confirm(backup: backups.Backup) -> None:
        detail = "Later work leaves the season. The season as it is now becomes a backup, so you can come back to it."
        choices = [
            PickerItem(["Keep the season as it is"], lambda: None, detail),
            PickerItem(["Go back to this backup"], partial(restore, backup.number), detail),
        ]
        picker.app.push_screen(Picker(f"Go back to {backup.day} {backup.time}?", choices))

    items = [
        PickerItem(
            [f"{backup.day} {backup.time}", backup.occasion, backups.read_last_change(backup.path)],
            partial(confirm, backup),
            problem,
        )
        for backup in backups.list_backups(season)
    ]
    columns = ListColumn("Made", 16), ListColumn("When", 14), ListColumn("Last change", 20, grows=True)
    title = "This season cannot be opened. Restore a backup?" if problem else "Restore a backup"
    picker = Picker(title, items, columns, "There is no backup yet. One is made whenever you close the season.")
    return picker
