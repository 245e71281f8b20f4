"""The base of every screen that has a banner: the keys that settle a flag or a conflict."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from textual.binding import Binding

from fieldsex.editing import edits, preferences
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_fragment
from fieldsex.editing.form_fields import FormField
from fieldsex.editing.notices import (
    Notice,
    NoticeAnswer,
    Step,
    find_flagged_individual,
    list_notices,
    list_suspects,
    sort_into_individuals,
)
from fieldsex.formatting import capitalise
from fieldsex.progress import Progress, report_at_checkpoints
from fieldsex.records.burial import Burial, Fragment
from fieldsex.reports.phrases import format_sex_result
from fieldsex.results import Flag
from fieldsex.storage import Season
from fieldsex.tui.screens.base_screen import BaseScreen
from fieldsex.tui.screens.form_dialog import Question
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.screens.progress_dialog import ProgressDialog
from fieldsex.tui.screens.record_forms import FragmentForm, make_details_form, make_individuals_form
from fieldsex.tui.screens.text_page import TextPage
from fieldsex.tui.styled_text import BLANK_LINE, make_line
from fieldsex.tui.widgets.banner import ANSWER_KEYS, Banner

_MOST_SORTED_AT_ONCE = 40  # fragments of two people; more are sorted behind a progress bar


class BannerScreen(BaseScreen):
    BINDINGS = [
        *(Binding(key.lower(), f"answer({index})", show=False) for index, key in enumerate(ANSWER_KEYS)),
        Binding("f9", "next_notice", show=False, tooltip="Show the next flag"),
    ]

    banner: Banner
    latest_fragment_id = ""  # of the fragment that was just entered

    @property
    def burial(self) -> Burial:
        return self.session.assess(self.burial_id).burial

    @property
    def selected_fragment_id(self) -> str:
        """The id of the fragment that an answer such as Edit applies to, where a flag blames several."""
        return self.latest_fragment_id

    def find_fragment(self, fragment_id: str) -> Fragment | None:
        return next((fragment for fragment in self.burial.fragments if fragment.id == fragment_id), None)

    def find_notices(self) -> list[Notice]:
        assessment, latest = self.session.assess(self.burial_id), self.find_fragment(self.latest_fragment_id)
        return list_notices(assessment, self.session.conflicts[self.burial_id], latest)

    def update_banner(self, identity: object = None) -> None:
        """List the burial's notices, and show the one with this identity if one is given."""
        self.banner.show_notices(self.find_notices(), identity)

    def save_edit(self, edit: Edit, before: Burial | None = None) -> str:
        """Save, and return a confirmation. `before` is the burial that was edited, by default the current one."""
        saved = self.session.save(before or self.burial, edit.burial, edit.summary)
        self.banner.notices = ()  # so that the banner starts again from the most urgent
        if not edit.fragment:
            self.latest_fragment_id = ""
            return f"√ Saved. {capitalise(edit.summary)}. {capitalise(edit.remark)}"
        # A new fragment had no id, and was added last.
        fragment = next((one for one in saved.fragments if one.id == edit.fragment.id), saved.fragments[-1])
        self.latest_fragment_id = fragment.id
        remark = f" · {edit.remark}" if edit.remark else ""
        return f"√ Saved {fragment.number}: {edit.summary}{remark}"

    def describe_latest_estimate(self) -> str:
        """Give the estimate of the latest fragment's owner, for a dialog that covers the panel."""
        for estimate in self.session.assess(self.burial_id).estimates:
            if estimate.individual and any(fragment.id == self.latest_fragment_id for fragment in estimate.fragments):
                provisional = ", provisional" if self.session.is_provisional(self.burial.site) else ""
                return f" · bones: {format_sex_result(estimate.sex, estimate.p_male)}{provisional}"
        return ""

    def apply_edit(self, edit: Edit, before: Burial | None = None) -> None:
        """Save, redraw, and say how to undo."""
        confirmation = self.save_edit(edit, before)
        self.services.update_screens()
        self.show_status(f"{confirmation.rstrip()} Ctrl+Z undoes it.")

    def action_next_notice(self) -> None:
        self.banner.turn_to(self.banner.index + 1)

    def action_answer(self, index: int) -> None:
        if not (notice := self.banner.notice) or index >= len(notice.answers):
            return
        if index == len(ANSWER_KEYS) - 1 and len(notice.answers) > len(ANSWER_KEYS):
            items = [PickerItem([one.label], partial(self._settle, notice, one)) for one in notice.answers if one]
            self.app.push_screen(Picker(notice.title, items))
        elif answer := notice.answers[index]:
            self._settle(notice, answer)

    def _settle(self, notice: Notice, answer: NoticeAnswer) -> None:
        action, conflict = answer.action, notice.conflict
        if callable(action):
            self.apply_edit(action())
        elif isinstance(action, int) and conflict:
            self.services.apply_change(lambda season: season.settle(conflict, action))
        elif isinstance(action, Step) and notice.flag:
            self._take_step(action, notice.flag)

    def _take_step(self, step: Step, flag: Flag) -> None:
        if step is Step.SORT:
            self.sort_fragments()
        elif step is Step.DISMISS:
            self.app.push_screen(DismissalQuestion(self.burial, flag, self.apply_edit))
        elif step is Step.EDIT_RITE:
            self.app.push_screen(make_details_form(self.burial, "Rite"))
        elif step is Step.EDIT_INDIVIDUAL:
            individual = find_flagged_individual(self.session.assess(self.burial_id), flag)
            self.app.push_screen(make_individuals_form(self.burial, individual))
        else:
            suspects = list_suspects(flag)
            fragment = next((one for one in suspects if one.id == self.selected_fragment_id), suspects[0])
            if step is Step.ASSIGN_FRAGMENT:
                self.ask_for_owner(fragment)
            else:
                self.app.push_screen(FragmentForm(self.burial, fragment))

    def sort_fragments(self) -> None:
        burial = self.burial

        def preview(edit: Edit) -> None:
            self.app.push_screen(SortPreview(edit, partial(self.apply_edit, edit, burial)))

        def sort_until_stopped(_: Season, progress: Progress) -> Edit:
            with report_at_checkpoints(progress):
                return sort_into_individuals(burial)

        if len(burial.fragments) <= _MOST_SORTED_AT_ONCE and self.session.assess(self.burial_id).mni <= 2:
            preview(sort_into_individuals(burial))
        else:
            self.app.push_screen(ProgressDialog("Sorting", sort_until_stopped, preview))

    def ask_for_owner(self, fragment: Fragment) -> None:
        def assign(label: str, stray: bool = False) -> None:
            if current := self.find_fragment(fragment.id):  # the burial may have been read again meanwhile
                self.apply_edit(edits.assign_fragment(self.burial, current, label, stray))

        labels = [person.label for person in edits.list_individuals(self.burial)]
        new_label = next(label for label in map(str, count(1)) if label not in labels)
        items = [
            *(PickerItem([f"Individual {label}"], partial(assign, label)) for label in labels),
            PickerItem([f"New individual {new_label}"], partial(assign, new_label)),
            PickerItem(["Stray: it counts toward MNI only"], partial(assign, "", stray=True)),
            PickerItem(["Unassigned"], partial(assign, "")),
        ]
        self.app.push_screen(Picker(f"Whose is the {fragment.name}?", items))


class SortPreview(TextPage):
    """It shows who would get which fragments. Nothing is saved until F5."""

    BINDINGS = [Binding("f5", "accept", "Save this sorting"), Binding("escape", "back", "Cancel")]

    def __init__(self, edit: Edit, save: Callable[[], None]) -> None:
        by_owner: dict[str, list[Fragment]] = {}
        for fragment in edit.burial.fragments:
            by_owner.setdefault(fragment.individual, []).append(fragment)
        lines = [make_line(edit.remark), BLANK_LINE] if edit.remark else []
        for label in sorted(by_owner, key=lambda label: (not label, label)):
            lines.append(make_line((f"Individual {label}" if label else "Unassigned", "strong")))
            lines += [
                make_line((f" {one.number} ", "muted"), describe_fragment(replace(one, individual="")))
                for one in by_owner[label]
            ]
        super().__init__(f"{edit.summary}?", lambda: lines, edit.burial.id)
        self.save = save

    def action_accept(self) -> None:
        self.action_back()
        self.save()


class DismissalQuestion(Question):
    """It asks why a flag is dismissed, and by whom."""

    def __init__(self, burial: Burial, flag: Flag, apply_edit: Callable[[Edit], None]) -> None:
        super().__init__(f"Dismiss: {flag.kind.label}", {"By": preferences.recall("recorder") or burial.recorder})
        self.burial_id, self.flag, self.apply_edit = burial.id, flag, apply_edit

    def build_fields(self) -> Iterator[FormField]:
        for label in ("Reason", "By"):
            yield self.ask(label, help="The catalogue prints it. The flag returns if its evidence changes.")

    def finish(self) -> None:
        burial = self.session.assess(self.burial_id).burial
        self.apply_edit(edits.dismiss_flag(burial, self.flag, self.answers["By"], self.answers["Reason"]))
        self.action_back()
