"""Measure the models of age on people whom they were not fitted to. Shares are from 0 to 1, and errors in years."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from fieldsex.methods.age_model import adult_age
from fieldsex.methods.age_model.age_posterior import AgeEstimates, summarise_ages
from fieldsex.methods.age_model.child_age import ChildAgeModel, ChildEvidence, calibrate_growth
from fieldsex.methods.age_model.shaft_growth import EXCAVATED, MODERN
from fieldsex.methods.readings import Bools, Floats
from scripts.models.fit_adult_age import COIMBRA_COLUMNS, fit_adult_age, read_adults
from scripts.models.fit_child_age import fit_child_age, read_children

Figures = dict[str, Any]


def _mean(values: np.ndarray) -> float | None:
    return round(float(values.mean()), 4) if len(values) else None


def summarise_errors(found: AgeEstimates, years: Floats, groups: dict[str, Bools]) -> Figures:
    """Errors and coverage for everyone with an estimate, and for each group."""
    errors, covered = found.estimate - years, (found.low <= years) & (years <= found.high)
    figures = {}
    for name, group in {"all": np.ones(len(years), dtype=bool), **groups}.items():
        if (rows := group & np.isfinite(errors)).any():
            figures[name] = {
                "n": int(rows.sum()),
                "mean_error": _mean(np.abs(errors[rows])),
                "rmse": round(float(np.sqrt((errors[rows] ** 2).mean())), 4),
                "bias": _mean(errors[rows]),
                "coverage": _mean(covered[rows]),
                "width": _mean((found.high - found.low)[rows]),
            }
    return figures


@cache
def validate_adult_age(folder: Path) -> Figures:
    """Five folds. The published phases have no people to be tested on."""
    known, random = read_adults(folder), np.random.default_rng(0)
    folds = [np.arange(len(known.years)) % 5 == fold for fold in range(5)]
    models = [fit_adult_age(folder, ~fold) for fold in folds]
    keys = models[0].keys
    scores = np.pad(known.scores, ((0, 0), (0, 0), (0, len(keys) - len(known.traits))), constant_values=np.nan)

    def measure(site: str, masks: list[Bools]) -> Figures:
        log_likelihood = np.zeros((len(masks), len(scores), len(adult_age.AGES)))
        for draw, mask in zip(log_likelihood, masks, strict=True):
            kept = np.where(mask & (known.sites == site)[:, None, None], scores, np.nan)
            for fold, model in zip(folds, models, strict=True):
                draw[fold] = model.log_likelihood(kept[fold])
        years, sexes = np.tile(known.years, len(masks)), np.tile(known.sexes, len(masks))
        groups = {"F": sexes == "F", "M": sexes == "M", "under 35": years < 35, "60 and over": years >= 60}
        groups |= {"35 to 59": (years >= 35) & (years < 60), "80 and over": years >= 80}
        return summarise_errors(
            summarise_ages(np.vstack(list(log_likelihood)), adult_age.AGES, adult_age.PRIOR), years, groups
        )

    def choose(count: int) -> Bools:
        """For each person, that many of the scores in their row."""
        order = np.where(np.isnan(scores), 2, random.random(scores.shape)).reshape(len(scores), -1)
        return (order.argsort(axis=1).argsort(axis=1) < count).reshape(scores.shape)

    return {
        "all 64": measure("Coimbra", [np.isin(keys, keys)]),
        **{f"any {count}": measure("Coimbra", [choose(count) for _ in range(5)]) for count in (10, 3)},
        **{name: measure("Coimbra", [np.isin(keys, list(traits))]) for name, traits in COIMBRA_COLUMNS.items()},
        "auricular scores": measure("Spitalfields", [np.isin(keys, adult_age.AURICULAR_SCORES)]),
        "auricular stage": measure("Spitalfields", [np.isin(keys, ["auricular_stage"])]),
    }


@cache
def validate_child_age(folder: Path) -> Figures:
    """KidStats' test rows and every third fetus, with the model fitted to the others."""
    known, random = read_children(folder), np.random.default_rng(0)
    test = known.peer_test | (known.fetal & (np.arange(len(known.years)) % 3 == 0))
    model = fit_child_age(folder, ~test)
    all_keys = [*model.shaft_keys, *model.tooth_keys, *model.fusion_keys]

    def evidence_of(rows: np.ndarray) -> ChildEvidence:
        evidence = known.evidence.select(rows)
        milk = ((0, 0), (0, 0), (0, len(model.tooth_keys) - evidence.teeth.shape[2]))
        return replace(evidence, teeth=np.pad(evidence.teeth, milk, constant_values=np.nan))

    def measure(rows: np.ndarray, keys: Sequence[str], share: float = 1) -> Figures:
        mask = np.isin(all_keys, keys) & (random.random((len(rows), 1, len(all_keys))) < share)
        evidence, years, sexes = _keep(evidence_of(rows), mask), known.years[rows], known.sexes[rows]
        groups = {"F": sexes == "F", "M": sexes == "M", "under 1": years < 1, "6 and over": years >= 6}
        groups["with teeth"] = (evidence.teeth > 0).any(axis=(1, 2))
        found = model.estimate(evidence, MODERN)
        return summarise_errors(found, years, groups | {"closed": ~found.may_be_older})

    children, fetuses = np.flatnonzero(known.peer_test), np.flatnonzero(test & known.fetal)
    femur, lengths = all_keys[:1], all_keys[:6]
    return {
        "femur": measure(children, femur),
        "lengths": measure(children, lengths),
        "shafts": measure(children, model.shaft_keys),
        "teeth": measure(children, model.tooth_keys),
        "fusion": measure(children, model.fusion_keys),
        "everything": measure(children, all_keys),
        **{f"random {share:.0%}": measure(np.tile(children, 5), all_keys, share) for share in (0.05, 0.2, 0.5)},
        "fetal femur": measure(fetuses, femur),
        "fetal, everything": measure(fetuses, all_keys),
        "simulated sites": _validate_sites(model, evidence_of(children), known.years[children]),
    }


def _keep(evidence: ChildEvidence, mask: Bools) -> ChildEvidence:
    """Only the values marked in `mask`, whose last axis runs over the shafts, the teeth and the fusion sites."""
    parts = (evidence.shafts, evidence.teeth, evidence.fusion)
    masks = np.split(mask, np.cumsum([part.shape[2] for part in parts])[:-1], axis=-1)
    return ChildEvidence(*(np.where(kept, part, np.nan) for kept, part in zip(masks, parts, strict=True)))


def _validate_sites(model: ChildAgeModel, evidence: ChildEvidence, years: Floats) -> Figures:
    """Children of one year or more, shrunk by a simulated scale, in sites of about 20, and aged by the femur."""
    rows = (years >= 1) & np.isfinite(evidence.shafts[:, 0, 0])
    evidence, years = evidence.select(rows), years[rows]
    figures = {}
    for scale in (0.86, 0.91, 1.0):
        scaled = replace(evidence, shafts=evidence.shafts * scale)
        femur = _keep(scaled, np.arange(len(model.shaft_keys + model.tooth_keys + model.fusion_keys)) == 0)
        weights, site = model.weigh_site_scales(scaled, EXCAVATED), np.arange(len(years)) % (len(years) // 20)
        weights[~(scaled.teeth >= 0).any(axis=(1, 2))] = 0
        calibrated = calibrate_growth((site[:, None] == site) @ weights - weights, EXCAVATED)
        figures[str(scale)] = {
            name: summarise_errors(model.estimate(femur, site), years, {})["all"]
            for name, site in (("as modern", MODERN), ("as excavated", EXCAVATED), ("calibrated", calibrated))
        }
    return figures
