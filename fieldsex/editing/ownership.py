"""Decide whose an entry is, and keep bones with their owners when an edit names another person."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from fieldsex.commingling.adult_size import CHILD, find_outgrown_values
from fieldsex.commingling.individuals import Person, assign_individuals
from fieldsex.commingling.mni import Piece
from fieldsex.parsing.ages import age_span
from fieldsex.parsing.bones import join_with_or
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.fields import list_child_types, list_fields
from fieldsex.records.owners import find_default_owner, list_named_people

# The burial's lists, other than its fragments, whose records name an individual.
_OWNED_LISTS = [
    name
    for name, kind in list_child_types(Burial).items()
    if "individual" in list_fields(kind) and kind is not Fragment
]


def advise_on_owner(burial: Burial, label: str) -> str:
    """Return a remark on a record that goes to nobody, or to someone new. Otherwise it is blank."""
    people = list_named_people(burial)
    if not label and len(people) > 1:
        return f"unassigned; or add {join_with_or([f'ind {person}' for person in people], 3)}"
    return "a new individual" if label and label not in (*people, find_default_owner(burial)) else ""


def label_fragments(burial: Burial, chosen: Sequence[Fragment], label: str) -> Burial:
    """Assign these very fragments to an individual."""
    fragments = (
        replace(fragment, individual=label) if any(fragment is other for other in chosen) else fragment
        for fragment in burial.fragments
    )
    return replace(burial, fragments=tuple(fragments))


def relabel_owned_records(burial: Burial, old: str, new: str) -> Burial:
    """Give one person's inventory, teeth and lesions another label. A record stays if its new key would be taken."""
    for name in _OWNED_LISTS:
        records = list(getattr(burial, name))
        for index, record in enumerate(records):
            if record.individual == old:
                moved, key = replace(record, individual=new), record.KIND.key
                if not (key and attrgetter(*key)(moved) in map(attrgetter(*key), records)):
                    records[index] = replace(moved, id="") if key else moved  # a keyed record's id follows its key
        burial = replace(burial, **{name: tuple(records)})  # type: ignore[arg-type]
    return burial


def label_implicit_owners(before: Burial, after: Burial) -> Burial:
    """Keep records with their owner when an edit adds a second person.

    In a burial with one person, unlabelled bones count as that person's. If the edit names another, the first one's
    label is written on them. A bone that is too large for a child is not written down as the child's.
    """
    labels, earlier = set(list_named_people(after)), set(list_named_people(before))
    if len(labels) < 2 or labels <= earlier:
        return after
    new_ages = {person.label: age_span(person.age) for person in after.individuals if person.age}
    for person in assign_individuals(before).people:
        if person.label and not person.mixed:
            person = person._replace(age=new_ages.get(person.label) or person.age)
            own = [piece for piece in person.pieces if not _is_too_old_for(before, piece, person)]
            after = label_fragments(after, [fragment for piece in own for fragment in piece.fragments], person.label)
    return relabel_owned_records(after, "", owner) if (owner := find_default_owner(before)) else after


def find_implied_owner(burial: Burial, entry: Fragment) -> str:
    """Return whose a new, unlabelled fragment would be by its age or size. It is blank if it would be nobody's."""
    people = assign_individuals(replace(burial, fragments=(*burial.fragments, entry))).people
    return next((person.label for person in people if any(one is entry for one in person.fragments)), "")


def _is_too_old_for(burial: Burial, piece: Piece, person: Person) -> bool:
    """Say whether the person is a child, and a piece with no age of its own is too large to be theirs."""
    oldest = person.age[1]
    if oldest > CHILD or any(fragment.age for fragment in piece.fragments):
        return False
    return any(find_outgrown_values(burial, piece, oldest))
