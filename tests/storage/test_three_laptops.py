"""Random work on three laptops with wrong clocks, synced through one folder in any order."""

import os
import tempfile
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import combinations, count
from pathlib import Path
from unittest.mock import patch

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from fieldsex.anatomy import ELEMENTS
from fieldsex.anatomy.skeleton import Bone
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Weights
from fieldsex.records.dentition import FORMATION_STAGES, Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.storage import Season, drafts
from fieldsex.sync import merge
from tests.builders import labelled_urn, radius_head
from tests.storage.season_edits import add, edit, edit_fragment

KINDS = ["burial", "bone", "bone", "correct", "correct", "note", "assign", "weigh", "rename", "import"]
KINDS += ["delete bone", "delete burial", "restore", "settle", "undo", "redo", "sync", "sync", "sync", "sync"]
KINDS += ["tick", "tick", "untick", "chart", "chart", "lesion", "sync"]
STEPS = st.lists(st.tuples(st.integers(0, 2), st.sampled_from(KINDS), st.integers(0, 59)), min_size=25, max_size=60)
FEMORA = Bone("femur", "left"), Bone("femur", "right")
STATES = ["+".join(landmarks) for landmarks in combinations(ELEMENTS["femur"].landmarks, 4)]


def visible(season):
    """Every value that a user can see, in a record or among a conflict's choices. Each typed value is unique."""
    found = set()
    for burial in season.burials():
        found.update(weights.skull for weights in burial.weights)
        found.update(float(word) for lesion in burial.lesions for word in lesion.description.split())
        found.update(state for inventory in burial.inventories for _, state in inventory.bones)
        found.update(describe_tooth(tooth) for tooth in burial.teeth)
        for fragment in burial.fragments:
            found.update(take.value for take in fragment.measurements)
            found.update(map(float, fragment.note.split()))
    for conflict in season.conflicts():
        if conflict.field in ("reading", "note", "skull", "description"):
            words = (word for choice in conflict.choices for word in choice.split())
            found.update(float(word) for word in words if word[0].isdigit())
        if conflict.field.startswith("bones/"):
            found.update(choice.split()[0] for choice in conflict.choices)
        if conflict.field == "formation":
            found.update(f"stage {choice.split()[0]}" for choice in conflict.choices)
    return found


def describe_tooth(tooth):
    return f"stage {tooth.formation}"


def tick(season, burial, bone, state):
    inventory, *others = burial.inventories or (Inventory(),)
    edit(season, burial, inventories=(inventory.with_states({bone: state}), *others))


def chart(season, burial, number, stage):
    tooth = next((tooth for tooth in burial.teeth if tooth.number == number), Tooth(number))
    others = tuple(other for other in burial.teeth if other != tooth)
    edit(season, burial, teeth=(*others, replace(tooth, formation=stage)))


def act(season, kind, pick, value, stages):
    def one(items):
        return items[pick % len(items)] if items else None

    label, burial = str(pick % 3), one(season.burials())
    place = one(range(len(burial.fragments))) if burial else None
    if kind == "burial":
        with suppress(FieldsexError):
            season.save(None, labelled_urn(label, radius_head(value)), kind)
    elif kind == "import":
        season.import_burials([labelled_urn(label, radius_head(value, id="row", individual="1"))])
    elif kind in ("undo", "redo"):
        getattr(season, kind)()
    elif kind == "settle" and (conflict := one(season.conflicts())):
        season.settle(conflict, pick // 7 % len(conflict.choices))
    elif kind == "restore" and (record := one(season.deleted())):
        with suppress(FieldsexError):
            season.restore(record.id)
    elif burial and kind == "bone":
        add(season, radius_head(value), to=burial)
    elif burial and kind == "weigh":
        edit(season, burial, weights=(Weights(skull=value),))
    elif burial and kind in ("tick", "untick"):
        tick(season, burial, one(FEMORA), STATES[int(value) - 100] if kind == "tick" else "")
    elif burial and kind == "chart" and stages:
        chart(season, burial, one(("36", "46")), stages.pop())
    elif burial and kind == "lesion":
        lesions = burial.lesions[: pick % 2] or (Lesion("trauma"),)
        edit(season, burial, lesions=(replace(lesions[0], description=str(value)), *burial.lesions[pick % 2 :]))
    elif burial and kind == "rename":
        with suppress(FieldsexError):
            edit(season, burial, label=str(pick // 3 % 4))
    elif burial and kind == "delete burial":
        season.delete(burial)
    elif place is not None and kind == "delete bone":
        edit(season, burial, fragments=burial.fragments[:place] + burial.fragments[place + 1 :])
    elif place is not None and kind in ("correct", "note", "assign"):
        corrected = tuple(replace(take, value=value) for take in burial.fragments[place].measurements[:1])
        fields = {"correct": {"measurements": corrected}, "note": {"note": str(value)}, "assign": {"individual": label}}
        edit_fragment(season, burial, place, **fields[kind])


def play(steps, folder):
    laptops, typed, given_up, values, numbers = [], set(), set(), count(100), {}
    stages = list(FORMATION_STAGES)
    for n in range(3):
        os.environ["FIELDSEX_HOME"] = str(folder / str(n))
        laptops.append(Season.open_in_memory())
    for n, kind, pick in steps:
        season = laptops[n]
        if kind == "sync":
            merge(season, folder)
            continue
        before = visible(season)
        with patch.object(drafts, "datetime") as clock:
            clock.now.return_value = datetime(2026, 7, 1) - timedelta(days=pick * 400 * n)
            act(season, kind, pick, float(next(values)), stages)
        after = visible(season)
        typed |= after
        given_up |= before - after
        for fragment in (fragment for burial in season.burials() for fragment in burial.fragments):
            assert numbers.setdefault(fragment.number, fragment.id) == fragment.id
    for season in laptops + laptops[:2]:
        assert merge(season, folder).warnings == []
    state = laptops[0].burials(), laptops[0].conflicts(), laptops[0].deleted()
    for season in (*laptops, Season.open_in_memory(laptops[1])):
        assert (season.burials(), season.conflicts()) == state[:2]
        assert set(season.deleted()) == set(state[2])
    assert len({(burial.site.code, burial.label) for burial in state[0]}) == len(state[0])
    assert typed - given_up <= visible(laptops[0])  # a value goes only if someone who saw it removed it
    assert len(set(numbers.values())) == len(numbers)
    for season in laptops:
        assert not merge(season, folder).changes
    for burial in state[0]:
        assert laptops[0].history(burial.id)
    for _ in range(200):
        if conflicts := laptops[0].conflicts():
            laptops[0].settle(conflicts[0], len(conflicts) % len(conflicts[0].choices))
    assert laptops[0].conflicts() == []


@settings(max_examples=50, phases=[Phase.generate])
@given(STEPS)
def test_all_end_identical_with_no_edit_lost(steps):
    with tempfile.TemporaryDirectory() as folder:
        play(steps, Path(folder))
