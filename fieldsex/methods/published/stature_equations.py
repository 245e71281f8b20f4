"""Living stature from the lengths of an adult's unburnt long bones, by published equations. All in millimetres."""

import csv
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fieldsex.anatomy.stature_sets import EQUATION_SETS

MODEL = "stature"  # the name of its card
# The lengths that equations take, the best first, each with the SD of its error. Those of the femur, humerus and radius
# were measured for Ruff's equations on people of known stature. The lower leg borrows the humerus's, the ulna the
# radius's.
ERROR_SD = {
    "femur_length": 42,
    "femur_bicondylar_length": 42,
    "tibia_condylomalleolar_length": 50,
    "tibia_length": 50,
    "tibia_medial_length": 50,
    "fibula_length": 50,
    "humerus_length": 50,
    "humerus_total_length": 50,
    "radius_length": 56,
    "radius_parallel_length": 56,
    "ulna_length": 56,
}
UNLIKELY = 0.05  # a sex less probable than this needs no equation of its own


class Equation(NamedTuple):
    group: str  # method/group
    sex: str  # M, F or any
    intercept: float
    keys: tuple[str, ...]
    slopes: tuple[float, ...]

    def apply(self, lengths: Mapping[str, float]) -> float:
        return self.intercept + sum(slope * lengths[key] for key, slope in zip(self.keys, self.slopes, strict=True))


class Stature(NamedTuple):
    estimate: float
    low: float  # of the 95% interval
    high: float
    keys: tuple[str, ...]  # the lengths used
    source: str  # the title of the equation set
    equations: tuple[tuple[Equation, float], ...]  # each with its weight


def choose_default_set(region: str) -> str:
    return "trotter_gleser_white" if region == "modern" else "ruff_2012"


def estimate_stature(
    lengths: Mapping[str, float], p_male: float | None = None, equation_set: str = "ruff_2012"
) -> Stature | None:
    """From the best of one person's lengths, each the mean of the two sides; None where no equation takes any.

    The sexes' equations are weighed by `p_male`, and their disagreement widens the interval. Without it, the authors'
    equation for both sexes is used if there is one, else the sexes count equally.
    """
    chosen = EQUATION_SETS[equation_set]
    known = {key for key, length in lengths.items() if length > 0}
    for keys, equations in (*_rank_equations(chosen.groups), *_rank_equations(chosen.last_resort)):
        if known.issuperset(keys) and (weighted := _weigh_sexes(equations, p_male)):
            statures = [(equation.apply(lengths), weight) for equation, weight in weighted]
            estimate = sum([weight * stature for stature, weight in statures])
            spread = sum([weight * (stature - estimate) ** 2 for stature, weight in statures])
            margin = 1.96 * math.sqrt(min(ERROR_SD[key] for key in keys) ** 2 + spread)
            return Stature(estimate, estimate - margin, estimate + margin, keys, chosen.title, weighted)
    return None


@cache
def load_equations() -> tuple[Equation, ...]:
    found = []
    for row in csv.DictReader(Path(__file__).with_name("stature_equations.csv").read_text("utf-8").splitlines()):
        terms = {row[f"x{n}"]: float(row[f"slope{n}"]) for n in (1, 2) if row[f"x{n}"]}
        group = f"{row['method']}/{row['group']}"
        found.append(Equation(group, row["sex"], float(row["intercept"]), tuple(terms), tuple(terms.values())))
    return tuple(found)


@cache
def _rank_equations(groups: tuple[str, ...]) -> list[tuple[tuple[str, ...], list[Equation]]]:
    """The equations by the lengths that they take: the best bone first, and with a second bone before without."""
    by_keys: dict[tuple[str, ...], list[Equation]] = {}
    for equation in load_equations():
        if equation.group in groups:
            by_keys.setdefault(equation.keys, []).append(equation)
    order = list(ERROR_SD)
    ranked = sorted(by_keys, key=lambda keys: (ERROR_SD[keys[0]], -len(keys), [order.index(key) for key in keys]))
    return [(keys, by_keys[keys]) for keys in ranked]


def _weigh_sexes(equations: Sequence[Equation], p_male: float | None) -> tuple[tuple[Equation, float], ...]:
    """Weights that add up to 1; nothing where a sex that the person may well be has no equation."""
    sexes = {equation.sex for equation in equations}
    if sexes == {"any"} or (p_male is None and "any" in sexes):
        shares = {"any": 1.0}
    else:
        shares = {"M": 0.5, "F": 0.5} if p_male is None else {"M": p_male, "F": 1 - p_male}
    if any(share > UNLIKELY and sex not in sexes for sex, share in shares.items()):
        return ()
    used = [equation for equation in equations if shares.get(equation.sex, 0) > 0]
    total = sum(shares[equation.sex] for equation in used)
    return tuple((equation, shares[equation.sex] / total) for equation in used)
