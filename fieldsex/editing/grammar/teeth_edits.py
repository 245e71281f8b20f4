"""Chart what a statement says of teeth, asking first about what it leaves open: how, after `36 missing`."""

from functools import partial
from typing import NamedTuple

from fieldsex.anatomy.teeth import TEETH
from fieldsex.editing.charting import update_teeth
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_field
from fieldsex.editing.grammar.note_edits import add_note, ask, ask_or_note
from fieldsex.editing.grammar.statements import Action
from fieldsex.editing.grammar.tooth_findings import ANY_GRADE, TOOTH_FIELDS, Details, Findings
from fieldsex.editing.grammar.tooth_names import NamedTeeth
from fieldsex.editing.ownership import advise_on_owner
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial
from fieldsex.records.dentition import ABSENT_STATES, FORMATION_STAGES
from fieldsex.records.owners import find_default_owner, select_owned

_GRADE_NAMES = {"1": "1 slight", "2": "2 moderate", "3": "3 heavy"}
_MOST_TEETH_IMPLIED = 6  # a finding on so few, such as the lower incisors, shows that they are there


class ToothEntry(NamedTuple):
    """A statement about teeth."""

    teeth: NamedTeeth
    findings: Findings
    exceptions: dict[str, Findings]  # by the tooth's number
    typed: str
    individual: str
    is_new: bool  # it is a second tooth of the same place
    is_meant_of_all: bool  # a finding is on every tooth that fits, and not just on some of them

    @property
    def action(self) -> Action:
        return partial(_record, self)

    def with_teeth(self, teeth: NamedTeeth) -> "ToothEntry":
        return self._replace(teeth=teeth, is_meant_of_all=True)

    def with_loss(self, state: str) -> "ToothEntry":
        """Give this state to the teeth that are said to be missing."""

        def fill(one: Findings) -> Findings:
            return one._replace(details=one.details | {"state": state}, is_lost=False) if one.is_lost else one

        exceptions = {number: fill(one) for number, one in self.exceptions.items()}
        return self._replace(findings=fill(self.findings), exceptions=exceptions)


def _record(entry: ToothEntry, burial: Burial) -> Edit:
    teeth, findings, details = entry.teeth, entry.findings, entry.findings.details
    if not (teeth.is_listed or teeth.is_plural):
        choices = [("all of that kind", entry.with_teeth(teeth._replace(is_plural=True)).action)]
        choices += [(TEETH[one].name, entry.with_teeth(NamedTeeth([one], True)).action) for one in teeth.numbers]
        return ask("Which tooth?", choices, burial)
    if any(one.is_lost for one in (findings, *entry.exceptions.values())):
        choices = [(state, entry.with_loss(state).action) for state in (*ABSENT_STATES, "unerupted")]
        return ask("How was it lost?", choices, burial)
    if not teeth.is_listed and details and not (findings.is_present or details.keys() & {"state", "formation"}):
        return _record_on_charted_teeth(entry, burial)
    if name := next((name for name, value in details.items() if value == ANY_GRADE), ""):
        options = FORMATION_STAGES if name == "formation" else TOOTH_FIELDS[name].scale.options
        labels = _GRADE_NAMES if "0" in options else {option: option for option in options}
        graded = {n: entry._replace(findings=findings._replace(details=details | {name: n})) for n in labels}
        choices = [(labels[n], one.action) for n, one in graded.items()]
        return ask(f"What grade of {TOOTH_FIELDS[name].label.lower()}?", choices, burial)
    if not details and findings.is_present and teeth.is_listed and burial.rite == "inhumation":
        details = {"state": "in jaw"}
    changes = {number: details for number in teeth.numbers if number not in entry.exceptions}
    changes |= {number: one.details for number, one in entry.exceptions.items() if one.details}
    blank, remark = [number for number, one in entry.exceptions.items() if not one.details], ""
    if blank and details in ({}, {"state": "in jaw"}):
        remark = f"{', '.join(blank)} not recorded: add lost in life, lost after death, …"
    return chart_teeth(changes, entry.is_new, teeth.is_set, remark, entry.individual, burial)


def _record_on_charted_teeth(entry: ToothEntry, burial: Burial) -> Edit:
    """A finding such as `teeth calculus 1` must not add teeth that nobody has seen."""
    own = select_owned(burial, burial.teeth, entry.individual or find_default_owner(burial))
    charted = [tooth.number for tooth in own if tooth.is_present and tooth.number in entry.teeth.numbers]
    numbers = charted or entry.teeth.numbers
    record = entry.with_teeth(entry.teeth._replace(numbers=numbers, is_listed=True)).action
    if not charted and entry.teeth.is_set:
        return add_note(entry.typed, burial, remark="no teeth are charted yet; after teeth all, this goes on the chart")
    if not charted and len(numbers) > _MOST_TEETH_IMPLIED:
        choices = [(f"chart {_list_numbers(numbers)} as there", record)]
        return ask_or_note("These teeth are not charted yet.", choices, entry.typed, burial)
    if (
        entry.is_meant_of_all
        or len(entry.teeth.numbers) <= 2
        or set(entry.findings.details.values()) <= {"absent", "0"}
    ):
        return record(burial)
    return ask_or_note("On which teeth?", [(f"on all of {_list_numbers(numbers)}", record)], entry.typed, burial)


def _list_numbers(numbers: list[str]) -> str:
    return f"teeth {', '.join(numbers)}" if len(numbers) < 9 else f"{len(numbers)} teeth"


def chart_teeth(
    changes: dict[str, Details], is_new: bool, is_set: bool, remark: str, label: str, burial: Burial
) -> Edit:
    """Change the teeth, adding those that are not charted. Loose teeth in a pit may be anyone's, so each is new."""
    owner = label or find_default_owner(burial)
    is_pooled = burial.rite == "disarticulated" and not owner
    own = select_owned(burial, burial.teeth, owner)
    updates: dict[tuple[str, int], Details] = {}
    is_all_present = is_set and next(iter(changes.values()), {}) in ({}, {"state": "in jaw"})
    for number, details in changes.items():
        copies = {tooth.copy: tooth for tooth in own if tooth.number == number}
        copy = details.get("copy") or (max(copies, default=0) + 1 if is_new or is_pooled else 1)
        old = copies.get(copy)
        is_of_the_set = is_set and details is next(iter(changes.values()))
        if old and is_of_the_set and ((is_all_present and old.state) or not old.is_present):
            continue  # a word for all the teeth leaves the exceptions that were charted before
        if old and not old.is_present and "state" not in details and set(details) - {"periapical", "periodontal"}:
            raise FieldsexError(f"Tooth {number} is charted as {old.state}.", "If it is there, add in jaw or loose.")
        state = "in jaw" if burial.rite == "inhumation" and not (old and old.state) and not details else ""
        updates[number, copy] = {"state": state} if state else details
    after, has_copies = update_teeth(burial, owner, updates), any(copy > 1 for _, copy in updates)
    if after.teeth == burial.teeth:
        remark = "charted already; for a second tooth of the same place, add the word new"
    remarks = [remark, "another tooth of this place" if has_copies else "", advise_on_owner(burial, owner)]
    return Edit(after, _summarise(changes, label), "; ".join(filter(None, remarks)))


def _summarise(changes: dict[str, Details], label: str) -> str:
    by_words: dict[str, list[str]] = {}
    for number, details in changes.items():
        values = [describe_field(TOOTH_FIELDS[name], value).removeprefix("state ") for name, value in details.items()]
        by_words.setdefault(", ".join(values) or "present", []).append(number)
    parts = []
    for words, numbers in by_words.items():
        if len(numbers) == 1:
            parts.append(f"tooth {numbers[0]} ({TEETH[numbers[0]].name}): {words}")
        else:
            parts.append(f"{_list_numbers(numbers)}: {words}")
    return "; ".join(parts) + (f", individual {label}" if label else "")
