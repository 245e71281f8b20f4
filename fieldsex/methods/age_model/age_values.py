"""Take the values that bear on age from fragments and teeth, and put them into the models' arrays."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.teeth import TEETH
from fieldsex.methods.age_model.child_age import ChildEvidence, load_child_age_model
from fieldsex.methods.readings import Floats
from fieldsex.records.dentition import FORMATION_STAGES, RESORPTION_STAGES, Tooth

AgeValues = tuple[tuple[str, float], ...]  # a model's key with millimetres, or with a level as the model counts it

OPEN, FUSING, FUSED = 0, 1, 2
_KEY = itemgetter(0)
_PREMOLARS = {"p1": "p3", "p2": "p4"}  # the reference numbers them from the third


@cache
def list_shaft_keys() -> frozenset[str]:
    """Return the keys of the measurements of children's bones."""
    return _select_keys("child_age", is_score=False)


@cache
def list_fusion_keys() -> frozenset[str]:
    """Return the keys of the scores for the fusion of a limb's ends and of the hip bone."""
    return _select_keys("child_age", is_score=True)


@cache
def list_adult_score_keys() -> frozenset[str]:
    """Return the keys of the scores for an adult's age."""
    return _select_keys("adult_age", is_score=True)


def _select_keys(evidence: str, is_score: bool) -> frozenset[str]:
    kinds = MEASUREMENT_TYPES.values()
    return frozenset(kind.key for kind in kinds if kind.evidence == evidence and kind.is_score == is_score)


@cache
def number_levels(key: str) -> dict[float, float]:
    """Map each of a score's values to its level counted from 0, as the models do: phase 1 is 0."""
    levels = MEASUREMENT_TYPES[key].levels
    return {level.value: float(level.value - levels[0].value) for level in levels}


def read_tooth(tooth: Tooth) -> AgeValues:
    """Return a tooth's stages. Of the milk teeth, only the lower canine and molars have published ages."""
    return _read_stages(tooth.number, tooth.formation, tooth.resorption)


@cache
def _read_stages(number: str, formation: str, resorption: str) -> AgeValues:
    kind, values = TEETH[number], []
    code = kind.code[2:].casefold()
    name = f"{kind.jaw}_{_PREMOLARS.get(code, code)}"
    if formation:
        values.append((f"tooth_{name}", FORMATION_STAGES.index(formation) + 1.0))
    if resorption:
        values.append((f"resorption_{name}", float(RESORPTION_STAGES.index(resorption))))
    return tuple(value for value in values if value[0] in load_child_age_model().tooth_keys)


def tabulate_values(people: Sequence[AgeValues], keys: Sequence[str]) -> Floats:
    """Return an array (people, looks, keys) with NaN for missing. The other side or a repeat is a further look."""
    column_of = {key: column for column, key in enumerate(keys)}
    cells: list[int] = []  # a person, a look and a column, one after another
    values = []
    for person, own in enumerate(people):
        looks: dict[str, int] = {}
        for key, value in own:
            if key in column_of:
                looks[key] = look = looks.get(key, -1) + 1
                cells += person, look, column_of[key]
                values.append(value)
    places = np.array(cells, dtype=np.intp).reshape(-1, 3)
    table = np.full((len(people), places[:, 1].max(initial=0) + 1, len(keys)), np.nan)
    table[tuple(places.T)] = values
    return table


def build_child_evidence(people: Sequence[AgeValues]) -> ChildEvidence:
    model = load_child_age_model()
    parts = model.shaft_keys, model.tooth_keys, model.fusion_keys
    return ChildEvidence(*(tabulate_values(people, keys) for keys in parts))


def has_adult_scores(values: AgeValues) -> bool:
    return not list_adult_score_keys().isdisjoint(map(_KEY, values))


def has_child_values(values: AgeValues) -> bool:
    return not list_adult_score_keys().issuperset(map(_KEY, values))


def has_limb_shaft(keys: Iterable[str]) -> bool:
    """Say whether there is the length of a limb's shaft without its ends, which only a non-adult has."""
    return any(key.endswith("_diaphysis_length") and not key.startswith("clavicle") for key in keys)


def has_tooth_stage(values: AgeValues) -> bool:
    """Say whether a tooth's formation is among the values."""
    return any(key.startswith("tooth_") for key, _ in values)


def has_limb_end(values: AgeValues, state: int) -> bool:
    """Say whether an end of a limb bone is in this state. The hip bone's unions do not count."""
    return any(key.startswith("fusion_") and value == state for key, value in values)
