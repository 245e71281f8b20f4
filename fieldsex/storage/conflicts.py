"""Put conflicts to the user as questions with choices, and draft the answers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from fieldsex.storage.descriptions import describe_conflicts, describe_record, describe_value
from fieldsex.storage.drafts import Draft
from fieldsex.storage.ids import generate_measurement_ids, make_id, make_table_number
from fieldsex.storage.laptop import laptop_prefix
from fieldsex.storage.loading import label_individuals
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.possible_repeats import POSSIBLE_REPEAT, find_possible_repeats
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import BURIAL, make_record_key

KEEP, DELETE = "Keep it", "Delete it"
ANOTHER_BONE, SECOND_TAKE, BOTH = "Both: another bone", "Both: a second take", "Both"
_SHARED_WITH_ANOTHER_BONE = ("is", "element", "side", "condition", "implied_condition", "species", "spit")


@dataclass(frozen=True, slots=True)
class Conflict:
    """A question for the user. `burial_id` and `burial` are blank where it is about a site's settings."""

    burial_id: str
    site: str
    burial: str
    message: str
    choices: tuple[str, ...]
    record: str
    field: str


def find_conflicts(state: MergedState, burial_id: str, site: str, label: str) -> Iterator[Conflict]:
    """Yield the conflicts of one burial or site."""
    for record, name, message in describe_conflicts(state):
        yield Conflict(burial_id, site, label, message, tuple(_list_choices(state, record, name)), record, name)


def _list_choices(state: MergedState, record: str, name: str) -> Iterator[str]:
    if name == POSSIBLE_REPEAT:
        yield from (f"The same as {describe_record(state, other)}" for other in find_possible_repeats(state)[record])
        yield "Another person" if state.records[record]["is"] == "individual" else "Another bone"
    elif name == "deleted" or len(versions := state.conflicts[record][name]) == 1:
        yield from (KEEP, DELETE)
    else:
        for revision, value in versions:
            how = "imported" if revision.action == "import" else "typed"
            origin = f"by {revision.recorder}" if revision.recorder else f"on {laptop_prefix(revision.laptop)}"
            yield f"{describe_value(state, record, name, value)} ({how} {origin})"
        if name == "reading":
            yield from (ANOTHER_BONE, SECOND_TAKE)
        elif name in state.kind_of(record).joinable:
            yield BOTH


def draft_answer(draft: Draft, conflict: Conflict, choice: int) -> None:
    """Draft the answer that has this place among the conflict's choices."""
    record, name, answer = conflict.record, conflict.field, conflict.choices[choice]
    if name == POSSIBLE_REPEAT:
        _answer_twin(draft, record, choice)
    elif answer == DELETE:
        draft.delete(record)
    elif name == "deleted":
        draft.keep(record)
        if record == BURIAL and conflict.burial != draft.state.records[BURIAL]["label"]:
            draft.overwrite(BURIAL, {"label": conflict.burial})  # its own has gone to a burial that it must not join
    else:
        _answer_values(draft, record, name, choice, answer)


def _answer_values(draft: Draft, record: str, name: str, choice: int, answer: str) -> None:
    values = [value for _, value in draft.state.conflicts[record][name]]
    if answer == KEEP:
        size, _, text = values[0]
        draft.overwrite(record, {name: [size, "unreadable" if size is None else "exact", text]})
    elif choice < len(values):
        draft.overwrite(record, {name: values[choice]})
    elif answer == BOTH:
        draft.overwrite(record, {name: "\n".join(filter(None, values))})
    elif answer == SECOND_TAKE:
        draft.overwrite(record, {name: values[0]})
        fields = draft.state.records[record]
        for reading in values[1:]:
            _add_take(draft, fields["fragment"], fields["key"], reading)
    else:
        _split_into_bones(draft, record)


def _answer_twin(draft: Draft, record: str, choice: int) -> None:
    """Two bones that are one become pieces that refit, and keep their bags. Two people become one with all they had."""
    state, others = draft.state, find_possible_repeats(draft.state)[record]
    other = others[choice] if choice < len(others) else ""
    if state.records[record]["is"] == "fragment":
        draft.overwrite(record, {"refit": state.records[other]["number"]} if other else {"separate": True})
    elif not other:
        draft.overwrite(record, {"unnamed": False, "label": label_individuals(state)[record]})
    else:
        left_out = {"label", "deleted", *state.kind_of(record).quiet}
        draft.add(other, {n: value for n, value in state.records[record].items() if value and n not in left_out})
        for child in filter(state.exists, state.children.get(record, ())):
            moved = state.records[child] | {"individual": other}
            if key := make_record_key(moved):  # such as a tooth, whose key holds its individual
                draft.add(key, moved)
                draft.delete(child)
            else:
                draft.overwrite(child, {"individual": other})
        draft.delete(record)


def _add_take(draft: Draft, fragment: str, key: str, reading: list) -> None:
    ids = generate_measurement_ids(fragment, key)
    record = next(one for one in ids if one not in draft.state.records and one not in draft.records)
    draft.add(record, {"key": key, "is": "measurement", "reading": reading, "fragment": fragment})


def _split_into_bones(draft: Draft, take: str) -> None:
    """Move each later value of a take to a new fragment, with all else that the same change said of the bone."""
    state = draft.state
    fragment = state.records[take]["fragment"]
    later_changes = [revision.change for revision, _ in state.conflicts[take]["reading"][1:]]
    readings: dict[str, list[tuple[str, list]]] = defaultdict(list)  # by change
    details: dict[str, StoredFields] = defaultdict(dict)  # by change
    for record in filter(state.exists, state.list_with_descendants(fragment)):
        for name, versions in state.conflicts.get(record, {}).items():
            moving = [(revision.change, value) for revision, value in versions[1:] if revision.change in later_changes]
            if len(moving) == len(versions) - 1 and name not in ("key", "element"):
                draft.overwrite(record, {name: versions[0][1]})
                for change, value in moving:
                    if name == "reading":
                        readings[change].append((state.records[record]["key"], value))
                    else:
                        details[change][name] = value
        edits, fields = state.edits.get(record, ()), state.records[record]
        if record != fragment and len(edits) == 1 and edits[0][0].change in later_changes:
            draft.delete(record)
            readings[edits[0][0].change].append((fields["key"], fields["reading"]))
    shared = {name: value for name, value in state.records[fragment].items() if name in _SHARED_WITH_ANOTHER_BONE}
    for change, moved in readings.items():
        # The id comes from the values, so that two laptops which both give this answer make one bone.
        new_fragment = make_id(fragment, repr(sorted(map(repr, moved))))
        draft.add(new_fragment, shared | details[change] | {"number": make_table_number(new_fragment)})
        for key, reading in moved:
            _add_take(draft, new_fragment, key, reading)
