"""Find whose inventory, teeth and lesions they are. A record that names nobody is the only person's, if any."""

from collections.abc import Iterable
from typing import TypeVar

from fieldsex.anatomy.skeleton import BONES, Bone
from fieldsex.records.burial import FIRST_OF_SECOND, Burial
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion

Owned = TypeVar("Owned", Inventory, Tooth, Lesion)


def list_named_people(burial: Burial) -> list[str]:
    """Return the labels of the individuals on record, and then any others that a record of the burial names."""
    owned: tuple[Inventory | Tooth | Lesion, ...] = (*burial.inventories, *burial.teeth, *burial.lesions)
    labels = [individual.label for individual in burial.individuals if individual.label]
    labels += [one.individual for one in burial.fragments if one.individual and not (one.stray or one.species)]
    return list(dict.fromkeys(labels + [record.individual for record in owned if record.individual]))


def find_default_owner(burial: Burial) -> str:
    """Return who has the records that name nobody. It is blank among several people, and in disarticulated bone."""
    labels = list_named_people(burial) or ["1"]
    if len(labels) > 1 or burial.rite == "disarticulated":
        return ""
    return FIRST_OF_SECOND.get(labels[0], labels[0])


def select_owned(burial: Burial, records: Iterable[Owned], label: str) -> list[Owned]:
    """Return those of a burial's inventories, teeth or lesions that are one person's. A blank label is nobody."""
    unnamed, own = [], []
    for record in records:
        if not record.individual:
            unnamed.append(record)
        elif record.individual == label:
            own.append(record)
    # One with the label comes last, so that it has the last word.
    return unnamed + own if unnamed and find_default_owner(burial) == label else own


def map_ticks(burial: Burial, label: str) -> dict[Bone, str]:
    """Return the state of each bone that is ticked for a person."""
    return {BONES[key]: state for key, state in map_ticks_by_key(burial, label).items()}


def map_ticks_by_key(burial: Burial, label: str) -> dict[str, str]:
    """Return the same by `Bone.key`, which is quicker."""
    ticks: dict[str, str] = {}
    for inventory in select_owned(burial, burial.inventories, label):
        ticks.update(inventory.bones)
    return ticks


def list_teeth(burial: Burial, label: str) -> list[Tooth]:
    """Return a person's teeth and empty places, in the order of their numbers."""
    by_place = {(tooth.number, tooth.copy): tooth for tooth in select_owned(burial, burial.teeth, label)}
    return [by_place[place] for place in sorted(by_place)]


def list_lesions(burial: Burial, label: str) -> list[Lesion]:
    return select_owned(burial, burial.lesions, label)


def find_preservation(burial: Burial, label: str) -> str:
    """Return the grade of a person's bone surfaces, or a blank."""
    grades = [inventory.preservation for inventory in select_owned(burial, burial.inventories, label)]
    return next(filter(None, reversed(grades)), "")
