"""The banner for flags and conflicts, which stays until they are settled, and the keys that settle them."""

from collections.abc import Sequence
from functools import partial

from textual.binding import Binding

from fieldsex.editing import edits
from fieldsex.editing.edits import Edit
from fieldsex.editing.notices import AMONG_EQUALS, Choice, Notice, list_notices, sorted_out
from fieldsex.records.burial import Burial, Fragment
from fieldsex.results import Flag
from fieldsex.tui.bars import Words
from fieldsex.tui.picker import ONE_COLUMN, Item, Picker
from fieldsex.tui.questions import ask_reason
from fieldsex.tui.text import line
from fieldsex.tui.view import View
from fieldsex.tui.working import Working

_KEYS = ("F5", "F6", "F7", "F8")
_SORTED_AT_ONCE = 40  # fragments; more are sorted behind a progress bar


class Banner(Words):
    DEFAULT_CSS = """
    Banner { border: round $warning; border-title-style: bold; border-title-color: $text-warning; display: none; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.notices: Sequence[Notice] = ()
        self.place = 0

    @property
    def notice(self) -> Notice | None:
        return self.notices[self.place] if self.notices else None

    def list(self, found: Sequence[Notice], wanted: str | None = None) -> None:
        """Stay on the notice with the `wanted` message, by default the one that is showing; else show the first."""
        wanted = self.notice.message if wanted is None and self.notice else wanted
        self.notices = found
        self.turn_to(next((place for place, notice in enumerate(found) if notice.message == wanted), 0))

    def turn_to(self, place: int) -> None:
        self.place, self.display = place % max(1, len(self.notices)), bool(self.notices)
        if not (notice := self.notice):
            return
        labels = [choice and choice.label for choice in notice.choices]
        labels[3:] = ["More…"] if len(labels) > len(_KEYS) else labels[3:]
        keys = [line((key, "key"), f" {label}") for key, label in zip(_KEYS, labels, strict=False) if label]
        rows = keys[:1]
        for key in keys[1:]:  # a key stays on one row with its words
            fits = len(rows[-1]) + 3 + len(key) <= (self.size.width or min(self.app.size.width, 100) - 6)
            rows[-1:] = [rows[-1] + "   " + key] if fits else [rows[-1], key]
        self.show(line(notice.message), *rows)
        self.border_title = line(f"! {notice.title}")
        self.border_subtitle = line(f"{self.place + 1} of {len(self.notices)} · F9 next" * (len(self.notices) > 1))


class Settling(View):
    """A screen with a banner."""

    BINDINGS = [
        *(Binding(key.lower(), f"choose({place})", show=False) for place, key in enumerate(_KEYS)),
        Binding("f9", "next_notice", show=False, tooltip="Show the next flag"),
    ]

    banner: Banner
    latest_id = ""  # the fragment that was just entered

    @property
    def burial(self) -> Burial:
        return self.notebook.assessment(self.burial_id).burial

    def pointed_id(self) -> str:
        """The fragment that the user has in mind."""
        return self.latest_id

    def show_notices(self, wanted: str | None = None) -> None:
        assessment = self.notebook.assessment(self.burial_id)
        latest = next((f for f in assessment.burial.fragments if f.id == self.latest_id), None)
        self.banner.list(list_notices(assessment, self.notebook.conflicts[self.burial_id], latest), wanted)

    def store(self, edit: Edit, before: Burial | None = None) -> str:
        """Save, and say so in words."""
        saved = self.notebook.save(before or self.burial, edit.burial, edit.summary)
        fragment = None
        if edit.entered:  # a new fragment has no id yet, and goes last
            fragment = next((own for own in saved.fragments if own.id == edit.entered.id), saved.fragments[-1])
        self.latest_id = fragment.id if fragment else ""
        self.banner.notices = ()
        if fragment:
            return f"✓ Saved {fragment.number}: {edit.summary}"
        return f"✓ Saved. {edit.summary}. {edit.remark}"

    def apply(self, edit: Edit, before: Burial | None = None) -> None:
        said = self.store(edit, before)
        self.app.changed()
        self.say(f"{said.rstrip()} Ctrl+Z undoes it.")

    def action_next_notice(self) -> None:
        self.banner.turn_to(self.banner.place + 1)

    def action_choose(self, place: int) -> None:
        if not (notice := self.banner.notice) or place >= len(notice.choices):
            return
        if place == 3 and len(notice.choices) > len(_KEYS):
            items = [Item([one.label], partial(self._answer, notice, one)) for one in notice.choices if one]
            self.app.push_screen(Picker(notice.title, ONE_COLUMN, lambda: items))
        elif choice := notice.choices[place]:
            self._answer(notice, choice)

    def _answer(self, notice: Notice, choice: Choice) -> None:
        answer, conflict = choice.answer, notice.conflict
        if callable(answer):
            self.apply(answer())
        elif isinstance(answer, int) and conflict:
            self.app.change("Saved", lambda season: season.settle(conflict, answer))
        elif answer == "sort":
            self.sort()
        elif answer == "people":
            self.open_people(notice.flag)
        elif answer == "rite":
            self.open_rite()
        elif answer == "dismiss" and notice.flag:
            ask_reason(self, notice.flag)
        elif notice.fragment:
            peers = notice.flag.fragments if notice.flag and notice.flag.kind in AMONG_EQUALS else ()
            fragment = next((peer for peer in peers if peer.id == self.pointed_id()), notice.fragment)
            (self.assign if answer == "assign" else self.edit)(fragment)

    def sort(self) -> None:
        burial = self.burial
        if len(burial.fragments) <= _SORTED_AT_ONCE:
            self.apply(sorted_out(burial))
        else:
            self.app.push_screen(
                Working("Sorting", lambda *_: sorted_out(burial), lambda edit: self.apply(edit, burial))
            )

    def edit(self, fragment: Fragment) -> None:
        from fieldsex.tui.burial_forms import FragmentForm

        self.app.push_screen(FragmentForm(self.burial_id, fragment))

    def open_people(self, flag: Flag | None = None) -> None:
        """The individuals' form, at the one whom the flag is about."""
        from fieldsex.tui.burial_forms import PeopleForm

        estimates = self.notebook.assessment(self.burial_id).estimates
        self.app.push_screen(PeopleForm(self.burial, next((e.individual for e in estimates if flag in e.flags), "")))

    def open_rite(self) -> None:
        from fieldsex.editing.forms import burial_form
        from fieldsex.tui.burial_forms import BurialForm

        form = BurialForm(f"Burial {self.burial.label}", self.burial_id, burial_form)
        form.rows.cursor = [blank.label for blank in burial_form(self.burial)].index("Rite")
        self.app.push_screen(form)

    def assign(self, fragment: Fragment) -> None:
        def item(name: str, label: str, stray: bool = False) -> Item:
            def pick() -> None:
                now = next(f for f in self.burial.fragments if f.id == fragment.id)
                self.apply(edits.assigned(self.burial, now, label, stray))

            return Item([name], pick)

        labels = [person.label for person in edits.people_of(self.burial)]
        fresh = next(label for label in map(str, range(1, len(labels) + 2)) if label not in labels)
        items = [item(f"Individual {label}", label) for label in labels] + [item(f"New individual {fresh}", fresh)]
        items += [item("Stray: it counts toward MNI only", "", True), item("Unassigned", "")]
        self.app.push_screen(Picker(f"Whose is the {fragment.name}?", ONE_COLUMN, lambda: items))
