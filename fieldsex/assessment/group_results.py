"""Each group's sex in each condition, by the headline method and by the published ones."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import compress
from math import isnan
from typing import Any, NamedTuple

from fieldsex.assessment.batch import Batch
from fieldsex.assessment.headline import Headline
from fieldsex.assessment.method_results import run_sex_methods
from fieldsex.assessment.published_results import PublishedResults
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.correlated_scores import combine_separations
from fieldsex.methods.readings import Readings
from fieldsex.methods.trait_sex import MODEL_NAMES
from fieldsex.records.burial import SCORED_CONDITIONS, Condition
from fieldsex.results import EVIDENCE_NAMES, NOT_ASSESSABLE, Evidence, MethodResult, choose_sex_word


class GroupResult(NamedTuple):
    """One group's result in one condition. `sex` and `p_male` are those of the method chosen as the headline."""

    sex: str
    p_male: float | None
    condition: Condition
    n_measurements: int = 0
    references: tuple[str, ...] = ()
    calibrated: bool = False
    published: Mapping[str, MethodResult] = {}
    separation: float = 0  # how far apart the sexes are in these measurements, in SDs
    evidence: tuple[Evidence, ...] = ()


def collect_results(
    batch: Batch, headlines: Mapping[Condition, Headline], adult_scores: Mapping[Condition, Readings], method: str
) -> dict[int, list[GroupResult]]:
    """Return the results of each group that has any: one for each condition, the best founded first."""
    results = defaultdict(list)
    for condition in SCORED_CONDITIONS:
        by_model = _read_model_scores(batch, condition, headlines[condition]) if condition in headlines else {}
        columns = run_sex_methods(batch, condition, adult_scores.get(condition))
        by_published: dict[int, Mapping[str, MethodResult]] = {
            group: PublishedResults(columns, group) for group in columns.has_any.nonzero()[0].tolist()
        }
        for group in by_model.keys() | by_published.keys():
            published = by_published.get(group, {})
            result = by_model.get(group) or GroupResult(NOT_ASSESSABLE, None, condition)
            if method == HEADLINE_METHOD:
                result = result._replace(published=published) if group in by_published else result
            else:
                chosen = published.get(method, MethodResult(NOT_ASSESSABLE, None))
                result = result._replace(
                    sex=chosen.sex, p_male=chosen.p_male, calibrated=False, published=published, evidence=()
                )
            results[group].append(result)
            if len(results[group]) > 1:
                results[group].sort(key=lambda result: (result.sex == NOT_ASSESSABLE, -result.separation))
    return results


def _read_model_scores(batch: Batch, condition: Condition, headline: Headline) -> dict[int, GroupResult]:
    """Return the fieldsex model's result for each group that it could score."""
    scores = headline.scores
    columns: tuple[Any, ...] = (
        scores.p_male,
        scores.count.sum(axis=1).astype(int),
        scores.count > 0,
        scores.calibrated.any(axis=1),
        combine_separations(scores.separation, scores.has_pubis),
        headline.lines,
    )
    rows = zip(*(column.tolist() for column in columns), batch.thresholds, strict=True)
    return {
        group: GroupResult(
            choose_sex_word(p_male, threshold),
            p_male,
            condition,
            count,
            _name_references(*used),
            calibrated,
            {},
            gap,
            _name_lines(lines),
        )
        for group, (p_male, count, used, calibrated, gap, lines, threshold) in enumerate(rows)
        if count
    }


def _name_lines(p_male: list[float]) -> tuple[Evidence, ...]:
    return tuple(Evidence(name, p) for name, p in zip(EVIDENCE_NAMES, p_male, strict=True) if not isnan(p))


@cache
def _name_references(*is_used: bool) -> tuple[str, ...]:
    return tuple(compress(MODEL_NAMES, is_used))
