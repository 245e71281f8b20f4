"""Keep words such as `tibia L bowed` as a note, and raise the questions that readers ask."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fieldsex.anatomy import ELEMENTS
from fieldsex.editing.choices import Choice, ChoiceNeeded, continue_after
from fieldsex.editing.edits import Edit, replace_fragment
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, apply_in_turn, join_remarks
from fieldsex.records.burial import Burial, Fragment


def add_note(text: str, burial: Burial, subject: Subject = Subject(), remark: str = "") -> Edit:  # noqa: B008
    """The note goes on the subject's fragment if there is just one that it can be."""
    if fragment := _find_only_fragment(burial, subject):
        after = replace_fragment(burial, fragment, replace(fragment, note=f"{fragment.note}\n{text}".strip()))
        return Edit(
            after, f"Note on the {fragment.side} {ELEMENTS[fragment.element].name}: {text}".replace("  ", " "), remark
        )
    return Edit(replace(burial, notes=f"{burial.notes}\n{text}".strip()), f"Note on the burial: {text}", remark)


def _find_only_fragment(burial: Burial, subject: Subject) -> Fragment | None:
    same_bone = [one for one in burial.fragments if one.element == subject.element and subject.side in ("", one.side)]
    if burial.rite in ("disarticulated", "cremation"):  # only one that this very line has added
        same_bone = [one for one in same_bone if not (one.id or one.number)]
    elif subject.element and ELEMENTS[subject.element].paired and not subject.side:
        return None
    return same_bone[0] if len(same_bone) == 1 else None


def make_note(text: str, remark: str = "") -> Statement:
    """Return a statement that only keeps the text as a note on the burial."""
    return Statement(partial(add_note, text, remark=remark))


def with_note(action: Action, text: str) -> Action:
    """Follow an action with a note, for words that say more than the record holds."""
    return partial(apply_in_turn, [action, partial(add_note, text)])


def with_remark(action: Action, remark: str) -> Action:
    """Tell the user something more once the action's questions are answered."""

    def tell(edit: Edit) -> Edit:
        return edit._replace(remark=join_remarks([remark, edit.remark]))

    return lambda burial: continue_after(partial(action, burial), tell)


def ask_or_note(problem: str, choices: Sequence[tuple[str, Action]], text: str, burial: Burial) -> Edit:
    """Raise a question whose plainest answer is to keep the text as a note."""
    keep = Choice("keep it as a note", partial(add_note, text, burial))
    raise ChoiceNeeded(problem, [Choice(label, partial(action, burial)) for label, action in choices], keep)


def ask(problem: str, choices: Sequence[tuple[str, Action]], burial: Burial) -> Edit:
    """Raise a question, each of whose answers is an action."""
    raise ChoiceNeeded(problem, [Choice(label, partial(action, burial)) for label, action in choices])


def label_text(text: str, context: Context) -> str:
    """Put the individual and the spit before a note, unless it names them."""
    labels = {"individual": context.individual, "spit": context.spit}
    missing = [f"{name} {label}" for name, label in labels.items() if label and label not in text and name not in text]
    return f"{', '.join(missing)}: {text}" if missing else text
