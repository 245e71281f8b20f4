"""Put conflicts to the user as questions with choices, and draft the answers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from fieldsex.storage.descriptions import describe_conflicts, describe_record, describe_value
from fieldsex.storage.drafts import Draft
from fieldsex.storage.ids import generate_measurement_ids, make_id, make_table_number
from fieldsex.storage.laptop import find_bag_prefix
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
    for record_id, name, message in describe_conflicts(state):
        yield Conflict(burial_id, site, label, message, tuple(_list_choices(state, record_id, name)), record_id, name)


def _list_choices(state: MergedState, record_id: str, name: str) -> Iterator[str]:
    """Yield the answers that a conflict offers, in the order in which `draft_answer` counts them."""
    if name == POSSIBLE_REPEAT:
        yield from (f"The same as {describe_record(state, other)}" for other in find_possible_repeats(state)[record_id])
        yield "Another person" if state.records[record_id]["is"] == "individual" else "Another bone"
    elif name == "deleted" or len(versions := state.conflicts[record_id][name]) == 1:
        yield from (KEEP, DELETE)
    else:
        for revision, value in versions:
            how = "imported" if revision.action == "import" else "typed"
            origin = f"by {revision.recorder}" if revision.recorder else f"on {find_bag_prefix(revision.laptop)}"
            yield f"{describe_value(state, record_id, name, value)} ({how} {origin})"
        if name == "reading":
            yield from (ANOTHER_BONE, SECOND_TAKE)
        elif name in state.kind_of(record_id).joinable:
            yield BOTH


def draft_answer(draft: Draft, conflict: Conflict, choice: int) -> None:
    """Draft the answer that has this place among the conflict's choices."""
    record_id, name, answer = conflict.record, conflict.field, conflict.choices[choice]
    if name == POSSIBLE_REPEAT:
        _answer_possible_repeat(draft, record_id, choice)
    elif answer == DELETE:
        draft.delete(record_id)
    elif name == "deleted":
        draft.keep(record_id)
        if record_id == BURIAL and conflict.burial != draft.state.records[BURIAL]["label"]:
            draft.overwrite(BURIAL, {"label": conflict.burial})  # its own has gone to a burial that it must not join
    else:
        _answer_values(draft, record_id, name, choice, answer)


def _answer_values(draft: Draft, record_id: str, name: str, choice: int, answer: str) -> None:
    """Draft the answer to a conflict between the values of one field."""
    values = [value for _, value in draft.state.conflicts[record_id][name]]
    if answer == KEEP:
        size, _, text = values[0]
        draft.overwrite(record_id, {name: [size, "unreadable" if size is None else "exact", text]})
    elif choice < len(values):
        draft.overwrite(record_id, {name: values[choice]})
    elif answer == BOTH:
        draft.overwrite(record_id, {name: "\n".join(filter(None, values))})
    elif answer == SECOND_TAKE:
        draft.overwrite(record_id, {name: values[0]})
        fields = draft.state.records[record_id]
        for reading in values[1:]:
            _add_measurement(draft, fields["fragment"], fields["key"], reading)
    else:
        _split_into_bones(draft, record_id)


def _answer_possible_repeat(draft: Draft, record_id: str, choice: int) -> None:
    """Draft the answer to whether two records are the same bone or the same person.

    Two bones that are one become pieces that refit, and keep their bags. Two people become one with all they had.
    """
    state, other_ids = draft.state, find_possible_repeats(draft.state)[record_id]
    other_id = other_ids[choice] if choice < len(other_ids) else ""
    if state.records[record_id]["is"] == "fragment":
        draft.overwrite(record_id, {"refit": state.records[other_id]["number"]} if other_id else {"separate": True})
    elif not other_id:
        draft.overwrite(record_id, {"unnamed": False, "label": label_individuals(state)[record_id]})
    else:
        left_out = {"label", "deleted", *state.kind_of(record_id).quiet}
        draft.add(other_id, {n: value for n, value in state.records[record_id].items() if value and n not in left_out})
        for child_id in filter(state.exists, state.children.get(record_id, ())):
            moved = state.records[child_id] | {"individual": other_id}
            if key := make_record_key(moved):  # such as a tooth, whose key holds its individual
                draft.add(key, moved)
                draft.delete(child_id)
            else:
                draft.overwrite(child_id, {"individual": other_id})
        draft.delete(record_id)


def _add_measurement(draft: Draft, fragment_id: str, key: str, reading: list) -> None:
    ids = generate_measurement_ids(fragment_id, key)
    record_id = next(one for one in ids if one not in draft.state.records and one not in draft.records)
    draft.add(record_id, {"key": key, "is": "measurement", "reading": reading, "fragment": fragment_id})


def _split_into_bones(draft: Draft, measurement_id: str) -> None:
    """Move each later value of a measurement to a new fragment, with all else that its change said of the bone."""
    state = draft.state
    fragment_id = state.records[measurement_id]["fragment"]
    later_changes = [revision.change for revision, _ in state.conflicts[measurement_id]["reading"][1:]]
    readings: dict[str, list[tuple[str, list]]] = defaultdict(list)  # by change
    details: dict[str, StoredFields] = defaultdict(dict)  # by change
    for record_id in filter(state.exists, state.list_with_descendants(fragment_id)):
        for name, versions in state.conflicts.get(record_id, {}).items():
            moving = [(revision.change, value) for revision, value in versions[1:] if revision.change in later_changes]
            if len(moving) == len(versions) - 1 and name not in ("key", "element"):
                draft.overwrite(record_id, {name: versions[0][1]})
                for change, value in moving:
                    if name == "reading":
                        readings[change].append((state.records[record_id]["key"], value))
                    else:
                        details[change][name] = value
        edits, fields = state.edits.get(record_id, ()), state.records[record_id]
        if record_id != fragment_id and len(edits) == 1 and edits[0][0].change in later_changes:
            draft.delete(record_id)
            readings[edits[0][0].change].append((fields["key"], fields["reading"]))
    shared = {name: value for name, value in state.records[fragment_id].items() if name in _SHARED_WITH_ANOTHER_BONE}
    for change, moved in readings.items():
        # The id comes from the values, so that two laptops which both give this answer make one bone.
        new_fragment_id = make_id(fragment_id, repr(sorted(map(repr, moved))))
        draft.add(new_fragment_id, shared | details[change] | {"number": make_table_number(new_fragment_id)})
        for key, reading in moved:
            _add_measurement(draft, new_fragment_id, key, reading)
