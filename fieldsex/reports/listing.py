"""An Estimate as a JSON object, as result columns and as a line on screen."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fieldsex.reports.cells import PROBABILITY, Page
from fieldsex.results import METHODS, WORDS, Assessment, Estimate, Flag, Part, percent
from fieldsex.tables.headers import RESULT
from fieldsex.tables.layout import RESULTS_SHEET

_NAMES = ("site", "burial", "individual")
_FIELDS = ("individual", "sex", "p_male", "method", "condition", "n_measurements", "mni", "calibrated")
_WIDTHS = {"sex": 15, "flags": 40, "notes": 30, "parts": 30}

Entry = dict[str, Any]


def entries(assessments: Iterable[Assessment]) -> list[Entry]:
    """One for each estimate. A blank `individual` stands for the burial's unassigned fragments."""
    return [_entry(assessment, estimate) for assessment in assessments for estimate in assessment.estimates]


def _entry(assessment: Assessment, estimate: Estimate) -> Entry:
    return {
        "site": assessment.burial.site.code,
        "burial": assessment.burial.label,
        "individual": estimate.individual,
        "sex": estimate.sex,
        "p_male": estimate.p_male,
        "method": estimate.method,
        "condition": estimate.condition,
        "n_measurements": estimate.n_measurements,
        "mni": assessment.mni,
        "flags": [flag_entry(flag) for flag in _open_flags(assessment, estimate)],
        "published": {
            name: {"p_male": answer.p_male, "sex": answer.sex, **answer.details}
            for name, answer in estimate.published.items()
        },
        "parts": [_part_entry(part) for part in estimate.parts],
        "notes": list(estimate.notes),
        "calibrated": estimate.calibrated,
    }


def flag_entry(flag: Flag) -> Entry:
    return {"kind": flag.kind, "message": flag.message}


def _part_entry(part: Part) -> Entry:
    return {"name": part.name, "condition": part.condition, "sex": part.sex, "p_male": part.p_male}


def _open_flags(assessment: Assessment, estimate: Estimate) -> list[Flag]:
    """A stray bone is nobody's, so its flags go with the first estimate."""
    if not assessment.flags:
        return []
    flags = list(estimate.flags)
    if estimate is assessment.estimates[0]:
        owned = {flag.message for other in assessment.estimates for flag in other.flags}
        flags += [flag for flag in assessment.flags if flag.message not in owned]
    return [flag for flag in flags if flag.dismissal is None]


class Columns:
    """The result columns, with those of each published method that gave any answer."""

    def __init__(self, assessments: Iterable[Assessment]) -> None:
        details: dict[str, dict[str, object]] = {}
        for estimate in (estimate for assessment in assessments for estimate in assessment.estimates):
            for name, answer in estimate.published.items():
                details.setdefault(name, {}).update(answer.details, **({} if answer.p_male is None else {"p_male": 0}))
        self._published = [
            (name, field)
            for name in METHODS
            if name in details
            for field in ("sex", "p_male", "warnings", "level")
            if field == "sex" or field in details[name]
        ]
        self._names = [*_FIELDS, "flags", "notes", "parts", *(f"{name}_{field}" for name, field in self._published)]
        self.headers = [RESULT + name for name in self._names]

    def cells(self, found: Entry) -> list[Any]:
        cells = [found[name] for name in _FIELDS[:-1]]
        cells.append("yes" if found["calibrated"] else "")
        cells.append(_within_a_cell([f"{flag['kind']}: {flag['message']}" for flag in found["flags"]], " "))
        cells += "; ".join(found["notes"]), _within_a_cell(list(map(_part_text, found["parts"])), "; ")
        published = found["published"]
        for name, field in self._published:
            cell = published[name].get(field) if name in published else None
            cells.append(", ".join(cell) if isinstance(cell, list | tuple) else cell)
        return cells

    def page(self, name: str, own: Sequence[Any], rows: Iterable[Sequence[Any]], above: Sequence[Any] = ()) -> Page:
        """A sheet with the columns `own` before the results."""
        names = list(enumerate(self._names, len(own)))
        widths = {at: _WIDTHS.get(name, len(RESULT + name) + 3) for at, name in names}
        formats = {at: PROBABILITY for at, name in names if name.endswith("p_male")}
        return Page(name, [*own, *self.headers], rows, widths, formats, above)

    def listing(self, found: Iterable[Entry]) -> Page:
        """A row for each estimate, where there are no rows of the user's to put the results beside."""
        return self.page(RESULTS_SHEET, _NAMES[:2], ([one["site"], one["burial"], *self.cells(one)] for one in found))


def _within_a_cell(texts: Sequence[str], between: str, most: int = 40) -> str:
    return between.join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def _part_text(part: Mapping[str, Any]) -> str:
    chance = "" if part["p_male"] is None else f" ({percent(part['p_male'])} male)"
    return f"{part['name']}: {part['sex']}{chance}"


def screen(found: Sequence[Entry]) -> tuple[list[str], list[list[str]]]:
    """Headers and rows, without the columns that say nothing."""
    methods = [name for name in METHODS if name not in ("cutoff", "logistic")]
    headers = [*_NAMES, "sex", "P(male)", "condition", "n", "MNI", *methods, "flags and notes"]
    rows = [line for one in found for line in _lines(one, methods)]
    shown = [at for at in range(len(headers)) if at in (1, 3, 4) or any(row[at] for row in rows)]
    return [headers[at] for at in shown], [[row[at] for at in shown] for row in rows]


def _lines(one: Entry, methods: Sequence[str]) -> Iterator[list[str]]:
    others = [one["published"].get(name) if name != one["method"] else None for name in methods]
    remarks = [*dict.fromkeys(flag["kind"] for flag in one["flags"]), *one["notes"]]
    yield [
        *(
            site if len(site := one["site"]) <= 30 else f"{site[:29]}…",
            one["burial"],
            one["individual"] or "unassigned",
            one["sex"],
            percent(one["p_male"]),
        ),
        *(one["condition"], str(one["n_measurements"]), str(one["mni"])),
        *(f"{other['sex']} {percent(other['p_male'])}".strip() if other else "" for other in others),
        "; ".join(remarks),
    ]
    for part in one["parts"]:
        blanks = [""] * (2 + len(methods))
        yield ["", "", "", f"  {part['sex']}", percent(part["p_male"]), part["condition"], *blanks, f"  {part['name']}"]


def flag_lines(found: Sequence[Entry]) -> list[str]:
    """Each flag in full, once."""
    lines = (f"{one['site']} {one['burial']}: {flag['message']}".strip() for one in found for flag in one["flags"])
    return ["".join(char if char.isprintable() else " " for char in line) for line in dict.fromkeys(lines)]


def summary(assessments: Sequence[Assessment]) -> str:
    """The metric estimates in one sentence."""
    words = Counter(one.sex for assessment in assessments for one in assessment.estimates if one.individual)
    counts = Counter[str]()
    for word in WORDS:
        counts[{"M": "male", "F": "female"}.get(word[0], word)] += words[word]
    counts["with unassigned bone"] = sum(not assessment.estimates[-1].individual for assessment in assessments)
    flags = sum(len(assessment.open_flags) for assessment in assessments)
    said = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count) or "nobody"
    return f"{len(assessments):,} burial{'s' * (len(assessments) != 1)}: {said}; {flags:,} flag{'s' * (flags != 1)}."
