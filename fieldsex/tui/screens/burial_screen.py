"""The screen of one burial: its fragments, the entry line, its people's estimates, and a banner of flags."""

import re
from collections.abc import Callable
from functools import partial
from textwrap import shorten

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from fieldsex.crash import log_crash
from fieldsex.editing import edits
from fieldsex.editing.choices import ChoiceNeeded
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_line import complete_line, keep_as_note, parse_bone_to_measure, parse_line
from fieldsex.editing.grids import list_labels
from fieldsex.editing.measuring import BoneToMeasure
from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.weight_sums import compute_total_weight
from fieldsex.reports.phrases import format_site_name
from fieldsex.tui.screens.banner_screen import BannerScreen
from fieldsex.tui.screens.base_screen import CURSOR_KEYS
from fieldsex.tui.screens.grid_screens import SkeletonScreen, TeethScreen
from fieldsex.tui.screens.history_page import HistoryPage
from fieldsex.tui.screens.main_screen import MainScreen, bind_command
from fieldsex.tui.screens.measuring_form import ask_for_condition, open_measuring_form
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.screens.record_forms import FragmentForm, LesionsForm, make_individuals_form, make_weights_form
from fieldsex.tui.screens.score_sheet import choose_score_sheet
from fieldsex.tui.styled_text import lay_out_keys, make_line
from fieldsex.tui.widgets.banner import ANSWER_KEYS, Banner
from fieldsex.tui.widgets.bars import KeyHints, TitleBar
from fieldsex.tui.widgets.estimate_panel import EstimatePanel
from fieldsex.tui.widgets.fragment_list import FragmentList
from fieldsex.tui.widgets.panel_text import PanelText
from fieldsex.tui.widgets.person_summary import count_bones
from fieldsex.tui.widgets.text_line import TextLine

_HINTED_KEYS = (
    *("f1", "ctrl+p", "escape", "f2", "ctrl+w", "ctrl+b"),
    *("f3", "f4", "ctrl+z", "ctrl+n", "ctrl+d", "ctrl+a"),
)
_HINTED_KEYS_OF_INHUMATION = (
    *("f1", "ctrl+p", "escape", "ctrl+s", "ctrl+t", "ctrl+x"),
    *("f2", "ctrl+l", "ctrl+b", "ctrl+z", "ctrl+n", "f3", "f4"),
)
_EMPTY_INHUMATION_HELP = """Type below, then Enter:

all except hands   the inventory
femur L length 445 a measurement
sciatic notch L 4  a score
teeth all present  the teeth
age 30-40          or: child

Or use a sheet:

Ctrl+S skeleton    Ctrl+T teeth
Ctrl+X scores      F2 measurements
Ctrl+L lesions     Ctrl+B position"""
_EMPTY_PIT_HELP = """Type below, then Enter:

femur L whole x5   five of a bone
femur R distal x3  by landmark
temporal L infant  with an age
hum L head 45 unburnt  measured

Each line is another bone."""
_EMPTY_HELP_OF_RITE = {"inhumation": _EMPTY_INHUMATION_HELP, "disarticulated": _EMPTY_PIT_HELP}
_PROMPT = "Type an entry, such as:  rad head L 19,8"
_PROMPT_OF_RITE = {
    "inhumation": "Type an entry, such as:  femur L length 445",
    "disarticulated": "Type an entry, such as:  femur L whole x5.  Each line adds more bones",
}
_EMPTY_BURIAL_HELP = """Type below, then Enter:

rad head L 19,8    a measurement
temporal R petrous unmeasured
sieve 512 300 88   grams by sieve
age 30-40          or: child
conclusion F?      your own

Or F2 for a form, bone by bone."""


class BurialScreen(MainScreen, BannerScreen):
    """Shows and edits one burial. The banner starts at the notice with this identity, or at the most urgent one."""

    BINDINGS = [
        *CURSOR_KEYS,
        Binding("enter", "save_entry", show=False),
        Binding("tab", "complete_or_save", show=False),
        bind_command("f2", "open_measuring_form", "Measure", "Measure a bone in a form, with definitions"),
        bind_command("f3", "open", "Edit", "Edit the fragment under the cursor"),
        bind_command("f4", "edit_individuals", "People", "Individuals: age, other evidence, conclusion"),
        bind_command("ctrl+s", "open_skeleton", "Skeleton", "Skeleton: tick the bones that are there"),
        bind_command("ctrl+t", "open_teeth", "Teeth", "Teeth: the dental chart"),
        bind_command("ctrl+x", "open_scores", "Scores", "Scores of the pelvis and skull, age phases and fusion"),
        bind_command("ctrl+l", "edit_lesions", "Lesions", "Lesions: pathology and trauma"),
        bind_command("f10", "keep_as_note", "", "Keep what is typed as a note on the burial"),
        bind_command("ctrl+w", "edit_weights", "Weights", "Sieve weights, by spit"),
        bind_command(
            "ctrl+b", "edit_details", "Burial", "Burial details: rite, context, position, burning, goods, notes"
        ),
        bind_command("ctrl+a", "assign", "Assign", "Assign the fragment to an individual, or as a stray"),
        bind_command("ctrl+k", "sort_into_individuals", "", "Sort the fragments into individuals"),
        bind_command("ctrl+d", "delete", "Delete", "Delete the measurement or fragment under the cursor"),
        bind_command("ctrl+r", "show_history", "", "History of this burial, and restore what was deleted"),
    ]
    # A line that Enter did not save stands out, so that the next one is not typed onto its end.
    DEFAULT_CSS = "BurialScreen > TextLine.-unsaved { background: $warning 45% !important; }"

    def __init__(self, burial_id: str, notice_identity: object = None) -> None:
        super().__init__()
        self.burial_id, self._notice_identity = burial_id, notice_identity
        self.title_bar, self.panel, self.banner = TitleBar(), EstimatePanel(), Banner()
        self.fragment_list = FragmentList()
        self.hints = KeyHints(*_HINTED_KEYS)
        self.text_line = TextLine(completer=complete_line)
        self._question: ChoiceNeeded | None = None  # about the line as it is typed now
        self._asked_about: Burial | None = None
        self._is_question_entered = False  # whether a key has been pressed to save the line since it was typed
        self._is_first_update = True
        self._last_auto_selected_id = ""  # the cursor goes to the latest fragment once, and is then left to the user

    def compose(self) -> ComposeResult:
        yield self.title_bar
        yield Horizontal(self.fragment_list, self.panel, classes="body")
        yield from (self.banner, self.text_line, self.status, self.hints)

    @property
    def unsaved_text(self) -> str:
        return self.text_line.value

    @property
    def current_burial(self) -> Burial:
        return self.burial

    @property
    def selected_fragment_id(self) -> str:
        return self._require_fragment().id

    def _require_fragment(self) -> Fragment:
        if not (fragment := self.fragment_list.selected[0]):
            raise FieldsexError("There is no fragment yet.", "Type one, such as: rad head L 19.8")
        return fragment

    def make_panel_text(self, in_full: bool = False) -> PanelText:
        return PanelText(self.session, self.burial_id, *self.fragment_list.selected, in_full=in_full)

    def update_content(self) -> None:
        if self._question and self._asked_about != self.burial:  # its answers would edit the burial as it was
            self._set_question(None)
        self.update_banner(self._notice_identity if self._is_first_update else None)
        is_inhumation = self.burial.rite == "inhumation"
        self.fragment_list.empty_text = _EMPTY_HELP_OF_RITE.get(self.burial.rite, _EMPTY_BURIAL_HELP)
        self.text_line.placeholder = _PROMPT_OF_RITE.get(self.burial.rite, _PROMPT)
        self.hints.show(_HINTED_KEYS_OF_INHUMATION if is_inhumation else _HINTED_KEYS)
        self.fragment_list.show(self.session.assess(self.burial_id))
        if self._is_first_update:
            self.fragment_list.move_cursor_to(self.fragment_list.row_count)
            self._select_flagged_fragment()
        elif self.latest_fragment_id != self._last_auto_selected_id:
            self.fragment_list.select(self.find_fragment(self.latest_fragment_id))
        self._is_first_update, self._last_auto_selected_id = False, self.latest_fragment_id
        self._update_title()
        self.panel.show(self.make_panel_text())

    def _select_flagged_fragment(self) -> None:
        if self.banner.notice:
            self.fragment_list.select(self.banner.notice.fragment)

    def _update_title(self) -> None:
        burial, unsettled = self.burial, self.session.count_unsettled(self.burial_id)
        noun = "bone" if burial.inventories else "fragment"
        facts = [burial.rite or "no rite", format_count(count_bones(burial), noun)]
        grams, is_complete = compute_total_weight(burial.weights)
        if grams:
            facts.append(f"{grams:.0f} g" if is_complete else f"at least {grams:.0f} g")
        warning = f"! {unsettled} to settle  " if unsettled else ""
        site = (
            "" if warning and self.app.size.width < 100 else shorten(format_site_name(burial.site), 40, placeholder="…")
        )
        self.title_bar.show(
            make_line((f"Burial {burial.label}", "strong"), *(f" · {fact}" for fact in facts)),
            make_line((warning, "warning"), (site, "muted")),
        )

    def respond_to_typing(self) -> None:
        """Show how the line is read, or why it cannot be yet."""
        self._set_question(None)
        if not self.text_line.value.strip():
            self.text_line.remove_class("-unsaved")
            self.show_status("")
            return
        if self.typed_command:
            self.show_status(f"Enter: {self.text_line.value.strip()}", "")
            return
        try:
            edit = _read_line(partial(parse_line, self.text_line.value, self.burial), is_entered=False)
        except ChoiceNeeded as question:
            self._ask(question, is_entered=False)
        except FieldsexError as error:
            self.status.show(make_line(f"{error.problem} ", (error.remedy, "muted")))
        else:
            remark = f" · {edit.remark}" if edit.remark else ""
            self.status.show(make_line(("Enter saves: ", "muted"), (edit.summary, "strong"), (remark, "muted")))

    def _set_question(self, question: ChoiceNeeded | None) -> None:
        self._question = question
        self.banner.lend_keys(question is not None)

    def _ask(self, question: ChoiceNeeded, is_entered: bool) -> None:
        """Show a question about the line, with the key for each answer."""
        self._set_question(question)
        self._asked_about, self._is_question_entered = self.burial, is_entered
        labels = [choice.label for choice in question.choices]
        if len(labels) > len(ANSWER_KEYS):
            labels[len(ANSWER_KEYS) - 1] = "more…"
        keys = list(zip(ANSWER_KEYS, labels, strict=False))
        if question.on_enter:
            keys.insert(0, ("Enter again" if is_entered else "Enter twice", question.on_enter.label))
        else:
            keys.append(("F10", "keep as a note"))
        problem = (f"Not saved yet. {question.problem}", "warning") if is_entered else question.problem
        self.status.show(make_line(problem), *lay_out_keys(keys, self.size.width - 2))

    def action_save_entry(self) -> None:
        if self._question and self._is_question_entered:
            if self._question.on_enter:
                self._save_line(self._question.on_enter.apply)
            else:  # reading the line again would drop the answers that led to this question
                self.app.bell()
        elif self.text_line.value.strip() and not self.run_typed_command():
            self._save_line(partial(parse_line, self.text_line.value, self.burial))

    def action_answer(self, index: int) -> None:
        """While a question about the line is shown, the banner's keys answer that."""
        if self.text_line.value and not self._question:
            self.respond_to_typing()
        if not self._question:
            super().action_answer(index)
            return
        choices = self._question.choices
        if index == len(ANSWER_KEYS) - 1 and len(choices) > len(ANSWER_KEYS):
            items = [PickerItem([choice.label], partial(self._save_line, choice.apply)) for choice in choices]
            self.app.push_screen(Picker(self._question.problem, items))
        elif index < len(choices):
            self._save_line(choices[index].apply)

    def action_keep_as_note(self) -> None:
        self._save_line(partial(keep_as_note, self.text_line.value, self.burial))

    def _save_line(self, make_edit: Callable[[], Edit]) -> None:
        try:
            edit = _read_line(make_edit, is_entered=True)
        except ChoiceNeeded as question:
            self.text_line.add_class("-unsaved")
            self._ask(question, is_entered=True)
            self.app.bell()
            return
        except FieldsexError as error:
            self.text_line.set_class(bool(self.text_line.value), "-unsaved")
            remedy = f"{error.remedy.rstrip('.')}. " if error.remedy else ""
            raise FieldsexError(error.problem, f"{remedy}F10 keeps it as a note.") from error
        confirmation = self.save_edit(edit)
        self._set_question(None)
        self.text_line.set_text("")
        self.text_line.remove_class("-unsaved")
        self._last_auto_selected_id = ""
        self.show_status(confirmation)
        self.services.update_screens()

    def action_complete_or_save(self) -> None:
        """Complete the word, or save if the line ends in a calliper reading such as 19.80."""
        if re.search(r"\d[.,]\d\d$", self.text_line.value):
            self.action_save_entry()
        elif self.text_line.complete():
            self.respond_to_typing()

    def action_move(self, step: int, by_pages: bool = False) -> None:
        self.fragment_list.move_cursor_by(step, by_pages)
        self.panel.show(self.make_panel_text())

    def action_back(self) -> None:
        if self.text_line.value:
            self.discard_typing()
        else:
            super().action_back()

    def action_next_notice(self) -> None:
        super().action_next_notice()
        self._select_flagged_fragment()
        self.panel.show(self.make_panel_text())

    def action_open(self) -> None:
        self.app.push_screen(FragmentForm(self.burial, self._require_fragment()))

    def action_assign(self) -> None:
        self.refuse_if_text_is_unsaved()
        self.ask_for_owner(self._require_fragment())

    def action_sort_into_individuals(self) -> None:
        self.refuse_if_text_is_unsaved()
        self.sort_fragments()

    def action_delete(self) -> None:
        """Delete the selected measurement, or the whole fragment if it has no other."""
        self.refuse_if_text_is_unsaved()
        fragment, take = self._require_fragment(), self.fragment_list.selected[1]
        if take and len(fragment.measurements) > 1:
            self.apply_edit(edits.delete_measurement(self.burial, take))
        else:
            self.apply_edit(edits.delete_fragment(self.burial, fragment))

    def action_open_measuring_form(self) -> None:
        if not (bone := parse_bone_to_measure(self.text_line.value)):
            self.refuse_if_text_is_unsaved()
        self.discard_typing()
        open_measuring_form(self, self.burial, bone or BoneToMeasure())

    def _choose_individual(self, then: Callable[[str], object]) -> None:
        """Call `then` with the only person's label, or ask whose record is meant."""
        labels = list_labels(self.burial)
        if len(labels) == 1:
            then(labels[0])
        else:
            items = [PickerItem([f"Individual {label}"], partial(then, label)) for label in labels]
            self.app.push_screen(Picker("Whose?", items))

    def action_open_skeleton(self) -> None:
        self._choose_individual(lambda label: self.app.push_screen(SkeletonScreen(self.burial_id, label)))

    def action_open_teeth(self) -> None:
        self._choose_individual(lambda label: self.app.push_screen(TeethScreen(self.burial_id, label)))

    def action_open_scores(self) -> None:
        def choose_sheet(label: str) -> None:
            # The only person's bones need no label, and loose bones are nobody's.
            template = Fragment("", individual=label if len(list_labels(burial)) > 1 else "")
            ask_for_condition(self, burial, template, partial(choose_score_sheet, self, burial))

        burial = self.burial
        self._choose_individual(choose_sheet)

    def action_edit_lesions(self) -> None:
        def offer_to_mark(fragment: Fragment) -> None:
            self.latest_fragment_id = fragment.id  # the banner makes the offer for the latest fragment

        self.app.push_screen(LesionsForm(self.burial, offer_to_mark))

    def action_edit_individuals(self) -> None:
        self.app.push_screen(make_individuals_form(self.burial))

    def action_edit_weights(self) -> None:
        self.app.push_screen(make_weights_form(self.burial))

    def action_show_history(self) -> None:
        self.app.push_screen(HistoryPage(self.session.season, self.burial, self.fragment_list.selected[0]))


def _read_line(make_edit: Callable[[], Edit], is_entered: bool) -> Edit:
    """Turn a fault of the parser into a refusal. Reading a line changes nothing, so the app can safely go on."""
    try:
        return make_edit()
    except FieldsexError:
        raise
    except Exception as error:
        remedy = log_crash(error) if is_entered else "Try other words."
        raise FieldsexError("A fault in fieldsex stops it from reading this line.", remedy) from error
