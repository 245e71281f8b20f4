"""What to measure or score next: the observation that is expected to help most, given all the evidence so far."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE, MeasurementType
from fieldsex.anatomy.skeleton import BONES, Bone
from fieldsex.assessment.scoring import ModelScores
from fieldsex.assessment.trait_scores import TRUST
from fieldsex.commingling.presence import map_bone_states
from fieldsex.methods.correlated_scores import combine_separations
from fieldsex.methods.normal_model.measure_next import compute_expected_gains, separate_with_each
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import MEASUREMENT_KEYS, Bools, Readings
from fieldsex.methods.trait_sex import MODEL_NAMES, TraitSexModel
from fieldsex.records.burial import Burial, Condition
from fieldsex.records.inventory import list_present_landmarks
from fieldsex.records.owners import map_ticks
from fieldsex.results import Estimate

_CRANIAL = {bone.element for bone in BONES.values() if ELEMENTS[bone.element].region == "skull"} - {"mandible", "hyoid"}
_MADE_OF = {"cranium": _CRANIAL, "pelvis": {"os_coxae"}}  # an inventory ticks the parts of these, and not the whole


def build_survival_check(burial: Burial, estimate: Estimate) -> Callable[[str], bool]:
    """Return a function that says whether a key could be observed. Only the person's inventory can rule one out."""
    if not (ticks := map_ticks(burial, estimate.individual)):
        return lambda key: True
    states, bones_by_element = (
        map_bone_states(burial, estimate.individual, estimate.fragments),
        _list_bones_by_element(),
    )

    def has(bone: Bone, landmarks: Sequence[str]) -> bool:
        if bone not in ticks or states[bone] == WHOLE:
            return True
        present = list_present_landmarks(bone, states[bone])
        return bool(present) and set(landmarks) <= set(present)

    def survives(key: str) -> bool:
        kind = MEASUREMENT_TYPES[key]
        if bones := bones_by_element.get(kind.element):
            return any(has(bone, kind.landmarks) for bone in bones)
        parts = [bone for element in _MADE_OF.get(kind.element, ()) for bone in bones_by_element.get(element, ())]
        return not parts or any(has(bone, ()) for bone in parts)

    return survives


@cache
def _list_bones_by_element() -> dict[str, list[Bone]]:
    bones = defaultdict(list)
    for bone in BONES.values():
        bones[bone.element].append(bone)
    return dict(bones)


def rank_next_observations(
    condition: Condition,
    models: Sequence[Reference | TraitSexModel],
    sizes: Readings,
    adult_scores: Readings | None,
    scores: ModelScores,
    log_odds: float,
    survives: Callable[[str], bool],
) -> list[tuple[str, float]]:
    """List one person's missing keys, best first, each with the expected rise in the chance of a right call.

    Only scores and the usual calliper measurements are proposed. `survives` says whether a key could be observed.
    """
    now, candidates = np.zeros(len(MODEL_NAMES)), []
    for model in models:
        column = MODEL_NAMES.index(model.name)
        if isinstance(model, TraitSexModel):
            if model.name in scores.by_model:
                now[column] = scores.by_model[model.name].separation.sum()
            candidates += [(key, column, d) for key, d in _separate_with_each_trait(model, condition, adult_scores)]
        elif model.condition == condition:
            now[column], with_each = separate_with_each(model, sizes)
            candidates += [(key, column, d) for key, d in with_each.items() if MEASUREMENT_TYPES[key].usual]
    candidates = [candidate for candidate in candidates if survives(candidate[0])]
    if not candidates:
        return []
    keys, columns, separations = zip(*candidates, strict=True)
    then = np.tile(now, (len(keys), 1))
    then[np.arange(len(keys)), columns] = separations
    kinds = [MEASUREMENT_TYPES[key] for key in keys]
    has_pubis = scores.has_pubis.any() | np.array([kind.evidence == "pelvis" and not kind.is_score for kind in kinds])
    before = combine_separations(np.array([now, now]), np.array([False, True]))[has_pubis.astype(int)]
    added = np.sqrt(np.maximum(combine_separations(then, has_pubis) ** 2 - before**2, 0))
    ranked = zip(compute_expected_gains(added, log_odds), added.tolist(), keys, strict=True)
    return [(key, gain) for gain, _, key in sorted(ranked, key=lambda row: (round(row[0], 9), row[1]), reverse=True)]


def _separate_with_each_trait(
    model: TraitSexModel, condition: Condition, adult_scores: Readings | None
) -> Iterator[tuple[str, float]]:
    """Yield each trait that is not yet scored, with the model's separation of the sexes once it is.

    On unburnt bone, the other traits on its part of the bone are taken to be scored with it. A pyre leaves pieces too
    small to count on that, or to show a trait that spans two parts.
    """
    taken = {MEASUREMENT_KEYS[key] for key in adult_scores.key.tolist()} if adult_scores else set()
    kinds, is_calcined = [MEASUREMENT_TYPES[key] for key in model.keys], condition == "calcined"
    scored = _tabulate_scored_together(model.keys, is_calcined) | [key in taken for key in model.keys]
    for kind, separation in zip(kinds, model.separation(scored).tolist(), strict=True):
        if kind.key not in taken and not (is_calcined and len(kind.landmarks) > 1):
            yield kind.key, math.sqrt(TRUST[condition]) * separation


@cache
def _tabulate_scored_together(keys: tuple[str, ...], is_calcined: bool) -> Bools:
    """Return (keys, keys): for each trait, those that would be scored with it."""
    kinds = [MEASUREMENT_TYPES[key] for key in keys]

    def comes_with(other: MeasurementType, kind: MeasurementType) -> bool:
        is_on_same_part = other.element == kind.element and set(other.landmarks) <= set(kind.landmarks)
        return other is kind or (is_on_same_part and not is_calcined)

    return np.array([[comes_with(other, kind) for other in kinds] for kind in kinds])
