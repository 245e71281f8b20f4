"""The age ranges that authors published for their phases. They are printed beside the estimate, and never enter it."""

import csv
from collections.abc import Iterator, Sequence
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
_SEX_NAMES = {"F": ", women", "M": ", men", "any": ""}


def list_published_ranges(fragments: Sequence[Fragment], sex: str) -> tuple[PublishedRange, ...]:
    """Return the range of each recorded phase. Where `sex` is neither "M" nor "F", both sexes' ranges are given."""
    ranges = []
    for side, key, level in sorted({(f.side, *phase) for f in fragments for phase in _list_phases(f)}):
        method, title, word = _METHODS[key]
        for row in _load_rows(method):
            if int(row["phase"]) == level and (row["sex"] in ("any", sex) or sex not in ("M", "F")):
                low, high = (float(row[end]) if row[end] else None for end in ("low", "high"))
                phase = f"{side} {word} {level}".strip()
                ranges.append(PublishedRange(title + _SEX_NAMES[row["sex"]], phase, low, high))
    return tuple(ranges)


def _list_phases(fragment: Fragment) -> Iterator[tuple[str, int]]:
    """Yield the recorded phases, and the auricular stage that follows from the sum of all five of its scores."""
    scores = {m.key: m.value for m in fragment.measurements if m.value is not None and m.status in SCORED_STATUSES}
    yield from ((key, int(scores[key])) for key in _METHODS if key in scores)
    if all(key in scores for key in AURICULAR_SCORES):
        total = sum(scores[key] for key in AURICULAR_SCORES)
        for row in _load_rows(_METHODS["auricular_stage"][0]):
            least, most = map(int, row["composite_score"].split("-"))
            if least <= total <= most:
                yield "auricular_stage", int(row["phase"])


@cache
def _load_rows(method: str) -> list[dict[str, str]]:
    rows = csv.DictReader(Path(__file__).with_name("adult_age_phases.csv").read_text("utf-8").splitlines())
    return [row for row in rows if row["method"] == method]
