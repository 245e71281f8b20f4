"""Each group's sex in each condition, by the headline method and by the published ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress, repeat

import numpy as np

from fieldsex.assessment.batch import Batch
from fieldsex.assessment.headline import Headline
from fieldsex.assessment.method_results import run_sex_methods
from fieldsex.frozen import frozen_dataclass
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.records.burial import SCORED_CONDITIONS, Condition
from fieldsex.results import EVIDENCE_NAMES, NOT_ASSESSABLE, Evidence, MethodResult, choose_sex_word


@frozen_dataclass
class GroupResult:
    """One group's result in one condition. `sex` and `p_male` are those of the method chosen as the headline."""

    sex: str
    p_male: float | None
    condition: Condition
    n_measurements: int = 0
    references: tuple[str, ...] = ()
    calibrated: bool = False
    published: Mapping[str, MethodResult] | None = None
    evidence: tuple[Evidence, ...] = ()


def iterate_results(
    batch: Batch, headlines: Mapping[Condition, Headline], method: str
) -> Iterator[Sequence[GroupResult]]:
    """Yield the results of each group in turn: one for each condition that has any, the best founded first."""
    by_condition = [
        _iterate_condition(batch, condition, headlines[condition], method) if condition in headlines else repeat(None)
        for condition in SCORED_CONDITIONS
    ]
    for group, first, second in zip(range(len(batch.groups)), *by_condition, strict=False):
        if first and second:
            ranks = [
                (result.sex == NOT_ASSESSABLE, -headlines[result.condition].scores.separation[group])
                for result in (first, second)
            ]
            yield (first, second) if ranks[0] <= ranks[1] else (second, first)
        else:
            yield (only,) if (only := first or second) else ()


def _iterate_condition(
    batch: Batch, condition: Condition, headline: Headline, method: str
) -> Iterator[GroupResult | None]:
    """Yield each group's result, or None if no method could read anything of it in this condition."""
    scores = headline.scores
    probabilities = scores.p_male.tolist()
    rows = zip(
        probabilities,
        scores.counts.tolist(),
        _list_references(headline),
        scores.calibrated.tolist(),
        _list_evidence(headline, probabilities),
        batch.thresholds,
        run_sex_methods(batch, condition),
        strict=True,
    )
    for p_male, count, references, calibrated, evidence, threshold, published in rows:
        if count:
            sex = choose_sex_word(p_male, threshold)
            result = GroupResult(sex, p_male, condition, count, references, calibrated, published, evidence)
        elif published is not None:
            result = GroupResult(NOT_ASSESSABLE, None, condition, published=published)
        else:
            yield None
            continue
        if method != HEADLINE_METHOD:
            chosen = published[method] if published and method in published else MethodResult(NOT_ASSESSABLE, None)
            result = replace(result, sex=chosen.sex, p_male=chosen.p_male, calibrated=False, evidence=())
        yield result


def _list_references(headline: Headline) -> list[tuple[str, ...]]:
    """Return the names of the models that scored each group. Groups with the same ones share a tuple."""
    by_model = headline.scores.by_model

    @cache
    def name_models(*is_used: bool) -> tuple[str, ...]:
        return tuple(compress(by_model, is_used))

    columns = [(score.counts > 0).tolist() for score in by_model.values()]
    return list(map(name_models, *columns)) if columns else [()] * len(headline.scores.site_prior)


def _list_evidence(headline: Headline, probabilities: list[float]) -> list[tuple[Evidence, ...]]:
    """Return each group's lines of evidence. A line that is the whole estimate shares its `probabilities`."""
    evidence: list[tuple[Evidence, ...]] = [()] * len(probabilities)
    for name, line in zip(EVIDENCE_NAMES, headline.lines, strict=True):
        if groups := np.flatnonzero(~np.isnan(line)).tolist():
            p_male = probabilities if line is headline.scores.p_male else line.tolist()
            for group in groups:
                evidence[group] += (Evidence(name, p_male[group]),)
    return evidence
