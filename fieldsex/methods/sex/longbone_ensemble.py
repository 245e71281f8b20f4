"""The voting ensemble for cross-sections of femur, humerus, tibia and ulna, after csg-toolkit 1.4.2.

Bertsatos, doi:10.5281/zenodo.15468991. A bone's graph gives P(male) from 64 voters and from their network.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple, cast

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods import onnx_runtime as runtime
from fieldsex.methods.cards import read_model_file
from fieldsex.methods.method import Method
from fieldsex.methods.published import section_values as sections
from fieldsex.methods.readings import IS_SECTION, SIDE_NUMBER, Bools, Floats, Ints, Readings
from fieldsex.results import MethodResult, choose_sex_word

NAME, LEVELS_FILE = "longbone_ensemble", "longbone_levels.json"
# The graph's columns. Between these and the network stand the discriminant and the neighbours on all 31.
DISCRIMINANTS, NEIGHBOURS, VOTERS, NETWORK = slice(0, 31), slice(31, 62), slice(0, 64), 64
_SIDES = {number: side for side, number in SIDE_NUMBER.items()}


class Decisions(NamedTuple):
    """The outcome for each bone."""

    call: Ints  # 1 male, -1 female, 0 undetermined
    level: Ints
    deciding: Bools  # (bones, 31): the measurements whose own voters gave the call at that level's strength


def decide(bone: str, votes: Floats, typical: Bools) -> Decisions:
    """Apply the four decision levels to the graph's (bones, 65) probabilities."""
    voters, network = votes[:, VOTERS], votes[:, NETWORK]
    support = np.stack([voters, 1 - voters])  # for male, for female
    certain, strong = (support == 1).sum(axis=2), (support >= 0.9).sum(axis=2)
    moderate = (support >= 0.8).sum(axis=2) - strong
    network_call = np.where(network > 0.5, 1, -1)

    def for_network(counts: Ints) -> Ints:
        return np.where(network_call > 0, counts[0], counts[1])

    def majority(counts: Ints) -> Ints:
        return np.sign(counts[0] - counts[1])

    unopposed = network_call * ((for_network(strong) > 0) & (strong.min(axis=0) == 0))
    calls = np.stack(
        [
            network_call * (for_network(certain) > 0),
            majority(strong) if bone == "femur" else unopposed,
            np.where((network > 0.5) | (1 - 2 * network >= 0.25), network_call, majority(moderate)),
            majority((support[..., DISCRIMINANTS] > 0.9).sum(axis=2)),
        ]
    )
    rule = np.select([~typical, calls[0] != 0, calls[1] != 0], [3, 0, 1], 2)
    call = calls[rule, np.arange(len(rule))]
    agreeing = np.where(call[:, None] > 0, *support) * (call[:, None] != 0)
    strength = np.maximum(agreeing[:, DISCRIMINANTS], agreeing[:, NEIGHBOURS] * typical[:, None])
    return Decisions(call, rule + 1, strength >= np.array([1, 0.9, 0.8, 0.9])[rule, None])


def compute_p_male(decisions: Decisions, accuracies: Sequence[float]) -> Floats:
    """Return each bone's P(male). A call is as probable as its level is accurate."""
    return 0.5 + decisions.call * (np.array(accuracies)[decisions.level - 1] - 0.5)


def graph_file_name(bone: str) -> str:
    return f"longbone_{bone}.onnx"


def score(readings: Readings, thresholds: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    """Each physical bone is scored by itself. Of several, the surest speaks for the person, and all are listed."""
    bones = defaultdict(list)
    for bone in LONG_BONES if IS_SECTION[readings.key].any() else ():
        for person, bone_result in _score_bones(bone, readings):
            bones[person].append(bone_result)
    for person, results in bones.items():
        surest = max(results, key=lambda bone_result: abs(bone_result["p_male"] - 0.5))
        p = _combine_bones([bone_result["p_male"] for bone_result in results])
        details = {name: value for name, value in surest.items() if name != "p_male"}
        if len(results) > 1:
            details["bones"] = results
        yield person, MethodResult(choose_sex_word(p, thresholds[person]), p, details)


def describe(result: MethodResult) -> str:
    """Give each bone's call, its level and whether the bone is typical."""
    bones = cast(list[Mapping[str, object]], result.details.get("bones", [result.details]))
    return "; ".join(
        f"{bone['bone']} {bone['call']}, level {bone['level']}, {'typical' if bone['typical'] else 'not typical'}"
        for bone in bones
    )


def _score_bones(bone: str, readings: Readings) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the person and the details of each whole bone of this kind."""
    people, sides, values = sections.collect_whole_bones(bone, readings)
    if not len(people) or not runtime.check_runtime():
        return
    typical = sections.is_typical(bone, values)
    decisions = decide(bone, runtime.load_shipped_graph(NAME, graph_file_name(bone))(values), typical)
    columns = (people, sides, compute_p_male(decisions, _load_level_probabilities()[bone]), typical, *decisions)
    keys = sections.load_fences(bone).names
    for person, side, p, is_typical, call, level, deciding in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        bone_result = {"bone": f"{_SIDES.get(side, '')} {bone}".strip(), "call": ("undetermined", "M", "F")[call]}
        yield (
            person,
            bone_result | {"p_male": p, "level": level, "typical": is_typical, "deciding": [*compress(keys, deciding)]},
        )


def _combine_bones(p_male: Sequence[float]) -> float:
    """Return the surest bone's P(male), weakened by the surest that calls the other sex.

    Bones that agree add nothing.
    """
    male, female = max(0.5, *p_male), 1 - min(0.5, *p_male)
    odds = male / (1 - male) / (female / (1 - female))
    return round(odds / (1 + odds), 4)


@cache
def _load_level_probabilities() -> dict[str, list[float]]:
    return json.loads(read_model_file(NAME, LEVELS_FILE))


METHOD = Method(
    NAME,
    "Long-bone ensemble",
    "sex",
    ("unburnt",),
    score,
    describe,
    detail_columns=("level",),
    explanation=(
        "The first level that holds gives a bone's call: 1, a voter is certain and the network agrees; 2, voters at "
        "90% or more decide; 3, the network or weaker voters decide. Level 4 is for a bone that is not typical of the "
        "training bones. The probability is how often that level is right; of several bones, the surest speaks for "
        "the person, lessened by any that disagrees."
    ),
    libraries=("onnxruntime",),
    position=60,
)
