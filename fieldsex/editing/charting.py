"""Change a person's inventory and teeth. The entry line, the grids and the forms all do it through these functions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fieldsex.anatomy.skeleton import Bone
from fieldsex.editing.edits import replace_or_add
from fieldsex.editing.ownership import label_implicit_owners
from fieldsex.records.burial import Burial
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.owners import list_teeth, select_owned


def find_inventory(burial: Burial, individual: str) -> Inventory:
    """Return the person's inventory, which is a new one if nothing has been ticked."""
    return next(reversed(select_owned(burial, burial.inventories, individual)), Inventory(individual))


def update_inventory(burial: Burial, individual: str, states: Mapping[Bone, str], /, **changes: Any) -> Burial:
    """Tick these bones, and change the inventory's other fields. A blank state makes a bone not recorded."""
    old = find_inventory(burial, individual)
    inventories = replace_or_add(burial.inventories, old, replace(old.with_states(states), **changes))
    return label_implicit_owners(burial, replace(burial, inventories=inventories))


def update_teeth(burial: Burial, individual: str, changes: Mapping[tuple[str, int], Mapping[str, Any]]) -> Burial:
    """Change the fields of teeth, given by their number and copy. Those that are not charted yet are added."""
    charted = {(tooth.number, tooth.copy): tooth for tooth in list_teeth(burial, individual)}
    teeth = burial.teeth
    for (number, copy), fields in changes.items():
        old = charted.get((number, copy))
        teeth = replace_or_add(teeth, old, replace(old or Tooth(number, individual=individual, copy=copy), **fields))
    return label_implicit_owners(burial, replace(burial, teeth=teeth))
