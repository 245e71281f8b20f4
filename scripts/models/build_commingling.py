"""Set the threshold of the statistical flags out of fold, and measure the flags on sites that neither has seen."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fieldsex.commingling.bayes_factor import StrangerEvidence, weigh_stranger_evidence
from fieldsex.commingling.skeleton_reference import build_skeleton_reference
from fieldsex.commingling.thresholds import (
    COMPARISON_KINDS,
    FRAGMENT_COUNTS,
    THRESHOLDS_CARD,
    THRESHOLDS_FILE,
    classify_comparisons,
    exceeds_threshold,
)
from fieldsex.methods.cards import Card, write_model
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats, Readings
from fieldsex.training.moments import fit_calcined_reference
from fieldsex.training.people import People
from scripts.models.published_moments import load_cremation_moments
from scripts.models.shipped_fits import fit_core_reference, fit_unburnt_reference
from scripts.models.sources import load_reference_people
from scripts.validation import known_burials as burials
from scripts.validation.simulated_cremations import simulate_cemeteries

FALSE_ALARMS = 0.045  # over all ways of recording together, so that none goes far above 5%
PAIRS_LOST = 0.05
MIN_BURIALS = 400  # burials of one kind, to read so high a percentile
CORRELATIONS = (0.3, 0.4, 0.5, 0.6, 0.7)  # between the bones of simulated cremations
DESIGNS = {
    "8 long bones": (burials.LONG_BONES, 2),
    "4 long bones of one side": (burials.LONG_BONES, 1),
    "Femur and tibia": (("femur", "tibia"), 1),
    "Three joint ends": (burials.JOINT_ENDS, 1),
}

Figures = dict[str, float]


class Checker(NamedTuple):
    """A reference with its thresholds, and people whom neither has seen."""

    reference: Reference
    thresholds: Floats
    people: People

    def count_false_alarms(self, readings: Readings) -> Figures:
        """Return how many single people could be checked, and the share of them who are flagged."""
        evidence = weigh_bones(self.reference, readings)
        compared = evidence.counts() > 0
        return {
            "n": int(compared.sum()),
            "false_alarms": _share(exceeds_threshold(evidence, self.thresholds)[compared]),
        }

    def try_strangers(self, people: People, readings: Readings, rng: Generator) -> Figures:
        """Measure the flags on single people, and on the same people with one fragment swapped for a neighbour's."""
        mixed, stranger, donor = burials.swap_in_stranger(people, readings, rng)
        evidence = weigh_bones(self.reference, mixed)
        found, compared = exceeds_threshold(evidence, self.thresholds), evidence.counts() > 0
        suspect = np.zeros(len(people), dtype=np.intp)
        order = np.argsort(evidence.log_factor)
        suspect[evidence.person[order]] = evidence.fragment[order]
        return self.count_false_alarms(readings) | {
            "found": _share(found[compared]),
            "found_of_other_sex": _share(found[compared & (people.male[donor] != people.male)]),
            "named": _share((suspect == stranger)[found]),
        }

    def try_design(self, names: tuple[str, ...], sides: int, rng: Generator) -> Figures:
        """Run `try_strangers` on the people who have all of these bones or measurements."""
        people = burials.select_complete(self.people, names, sides)
        return self.try_strangers(people, people.readings(), rng)

    def try_wrong_pairs(self, bone: str, rng: Generator) -> float:
        """Return the share of left and right bones of two neighbours that pass, where 5% of true pairs do not."""
        people = burials.select_complete(self.people, (bone,), 2)
        true = weigh_bones(self.reference, people.readings()).overall()
        wrong = weigh_bones(self.reference, burials.swap_in_stranger(people, people.readings(), rng)[0]).overall()
        return _share(wrong[np.isfinite(wrong)] <= np.quantile(true, 1 - PAIRS_LOST))


def build(folder: Path) -> None:
    """Fit and measure the models, and write their files and cards into the folder."""
    rng = np.random.default_rng(0)
    calcined = fit_cremation_checker(rng)
    unburnt = _set_unburnt_thresholds(load_reference_people("goldman"), load_reference_people("modern_full"), rng)
    checkers = [fit_held_out(seed)[0] for seed in range(3)]
    accuracy = {
        f"{title}, on sites held out": average_figures(checker.try_design(*design, rng) for checker in checkers)
        for title, design in DESIGNS.items()
    }
    for n in (2, 4, 8):
        readings = burials.sample_fragments(burials.break_bones(calcined.people), n, rng)
        accuracy[f"Simulated cremations, {n} fragments"] = calcined.try_strangers(calcined.people, readings, rng)
    whole = next(iter(accuracy.values()))
    card = Card(
        THRESHOLDS_CARD,
        "The flags for a bone that does not match",
        "A Bayes factor for two people against one, from the fieldsex model. For each number of fragments and kind "
        "of comparison, its threshold flags about 5% of single people.",
        "Unburnt bone: the people of the Goldman Osteometric Data Set (Auerbach & Ruff 2004, 2006), each weighed by a "
        "reference fitted without their site. Calcined bone: simulated cremations.",
        accuracy,
        f"With 8 long bones, on sites held out, it flags {whole['false_alarms']:.0%} of single people and finds "
        f"{whole['found']:.0%} of strangers' bones. A stranger of the same build is not found. The threshold for "
        "calcined bone has not been tested on real cremations.",
    )
    stored = {"calcined": calcined.thresholds.tolist(), "unburnt": unburnt.tolist()}
    write_model(card, {THRESHOLDS_FILE: json.dumps(stored).encode()}, folder)


def fit_held_out(seed: int) -> tuple[Checker, People]:
    """Fit a checker without a third of Goldman's sites and a third of the modern people.

    Also returns those modern people.
    """
    rng, goldman, modern = (
        np.random.default_rng(seed),
        load_reference_people("goldman"),
        load_reference_people("modern_full"),
    )
    unseen, new = _assign_thirds(goldman.site, rng) == 0, _assign_thirds(modern.label, rng) == 0
    reference = fit_unburnt_reference(goldman[~unseen], modern[~new])
    thresholds = _set_unburnt_thresholds(goldman[~unseen], modern[~new], rng)
    return Checker(reference, thresholds, burials.blank_implausible(goldman[unseen])), burials.blank_implausible(
        modern[new]
    )


def fit_cremation_checker(rng: Generator) -> Checker:
    """Set the thresholds for calcined bone over a range of correlations, since the true one is unknown."""
    reference = fit_calcined_reference(load_cremation_moments())
    cemeteries = [(reference, simulate_cemeteries(correlation, 50, rng)) for correlation in CORRELATIONS]
    return Checker(reference, _set_thresholds(cemeteries, 1, rng), simulate_cemeteries(0.5, 200, rng))


def weigh_bones(reference: Reference, readings: Readings) -> StrangerEvidence:
    return weigh_stranger_evidence(build_skeleton_reference([reference], readings), readings)


def average_figures(trials: Iterable[Figures]) -> Figures:
    found = list(trials)
    means = {name: round(float(np.nanmean([trial[name] for trial in found])), 4) for name in found[0]}
    return means | ({"n": round(means["n"])} if "n" in means else {})


def _set_unburnt_thresholds(goldman: People, modern: People, rng: Generator) -> Floats:
    """Set the thresholds on Goldman's people, each weighed by a reference fitted without their site."""
    fold = _assign_thirds(goldman.site, rng)
    references = [fit_core_reference(goldman[fold != third], modern) for third in range(3)]
    return _set_thresholds([(references[n], burials.blank_implausible(goldman[fold == n])) for n in range(3)], 2, rng)


def _set_thresholds(samples: Sequence[tuple[Reference, People]], draws: int, rng: Generator) -> Floats:
    """Find the log Bayes factors that few single people exceed, over all ways of recording. None is below 0.

    Where a kind is too rare, it takes the highest of the other kinds with that number of fragments.
    """
    found = []
    for reference, people in list(samples) * draws:
        for _, readings in burials.list_recording_styles(people, rng):
            for n in FRAGMENT_COUNTS:
                evidence = weigh_bones(reference, burials.sample_fragments(readings, n, rng))
                found.append(
                    np.c_[classify_comparisons(evidence), evidence.counts(), evidence.overall()][evidence.counts() > 0]
                )
    kind, fragments, log_factor = np.concatenate(found).T
    table = np.full((COMPARISON_KINDS, len(FRAGMENT_COUNTS)), np.nan)
    for row, column in np.ndindex(table.shape):
        if len(of_kind := log_factor[(kind == row) & (fragments == FRAGMENT_COUNTS[column])]) >= MIN_BURIALS:
            table[row, column] = np.quantile(of_kind, 1 - FALSE_ALARMS)
    return np.where(np.isnan(table), np.nanmax(table, axis=0), table).clip(0).round(3)


def _assign_thirds(names: np.ndarray, rng: Generator) -> np.ndarray:
    distinct, place = np.unique(names, return_inverse=True)
    return rng.permutation(len(distinct))[place] % 3


def _share(hits: np.ndarray) -> float:
    return round(float(hits.mean()), 4) if len(hits) else float("nan")
