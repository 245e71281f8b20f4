"""The age ranges that authors published for their phases. They are printed beside the estimate, and never enter it."""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from fieldsex.methods.age_model.adult_age import AURICULAR_SCORES
from fieldsex.range_estimates import PublishedRange
from fieldsex.records.burial import SCORED_STATUSES, Fragment

# By the score's key: the method in the table, its title, and what the authors call a level.
_METHODS = {
    "suchey_brooks_phase": ("suchey_brooks_1990", "Suchey-Brooks 1990", "phase"),
    "lovejoy_phase": ("lovejoy_1985", "Lovejoy et al. 1985", "phase"),
    "auricular_stage": ("buckberry_chamberlain_2002", "Buckberry and Chamberlain 2002", "stage"),
    "medial_clavicle_phase": ("clavicle_langley_shirley_2010", "Langley-Shirley and Jantz 2010", "phase"),
}
_KEYS = {*_METHODS, *AURICULAR_SCORES}
_SEX_NAMES = {"F": ", women", "M": ", men", "any": ""}


def list_published_ranges(fragments: Sequence[Fragment], sex: str) -> tuple[PublishedRange, ...]:
    """Return the range of each recorded phase. Where `sex` is neither "M" nor "F", both sexes' ranges are given."""
    phases = {(fragment.side, *phase) for fragment in fragments for phase in _list_phases(fragment)}
    return tuple([found for phase in sorted(phases) for found in _find_ranges(*phase, sex)])


@cache
def _find_ranges(side: str, key: str, level: int, sex: str) -> list[PublishedRange]:
    (method, title, word), ranges = _METHODS[key], []
    for row in _load_rows(method):
        if int(row["phase"]) == level and (row["sex"] in ("any", sex) or sex not in ("M", "F")):
            low, high = (float(row[end]) if row[end] else None for end in ("low", "high"))
            ranges.append(PublishedRange(title + _SEX_NAMES[row["sex"]], f"{side} {word} {level}".strip(), low, high))
    return ranges


def _list_phases(fragment: Fragment) -> list[tuple[str, int]]:
    """Return the recorded phases, and the auricular stage that follows from the sum of all five of its scores."""
    scores = {}
    for score in fragment.measurements:
        if score.key in _KEYS and score.value is not None and score.status in SCORED_STATUSES:
            scores[score.key] = score.value
    if not scores:
        return []
    phases = [(key, int(scores[key])) for key in _METHODS if key in scores]
    if all(key in scores for key in AURICULAR_SCORES):
        total = sum(scores[key] for key in AURICULAR_SCORES)
        for row in _load_rows(_METHODS["auricular_stage"][0]):
            least, most = map(int, row["composite_score"].split("-"))
            if least <= total <= most:
                phases.append(("auricular_stage", int(row["phase"])))
    return phases


@cache
def _load_rows(method: str) -> list[dict[str, str]]:
    rows = csv.DictReader(Path(__file__).with_name("adult_age_phases.csv").read_text("utf-8").splitlines())
    return [row for row in rows if row["method"] == method]
