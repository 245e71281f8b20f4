"""The interface that every published method has, so that no report, screen or evaluation needs to name one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from fieldsex.methods.readings import Readings
from fieldsex.records.burial import Condition
from fieldsex.results import MethodResult, RangeEstimate

Target = Literal["sex", "age", "stature"]


def _say_nothing(result: MethodResult) -> str:
    """The default for `Method.describe`."""
    return ""


@dataclass(frozen=True)
class Method:
    """A module in `sex/`, `age/` or `stature/` defines one of these as `METHOD`, and the registry finds it."""

    name: str  # in JSON, in --method, and of its model card
    title: str  # in print
    target: Target
    conditions: tuple[Condition, ...]  # of the bone that it reads
    # From a batch and each person's threshold, to (person, result) for those who have what the method reads.
    # The result is a MethodResult for sex, and a RangeEstimate for age or stature. See also `SexResults`.
    score: Callable[[Readings, Sequence[float]], Iterable[tuple[int, MethodResult | RangeEstimate]]]
    describe: Callable[[MethodResult], str] = _say_nothing  # what to print beside a result, such as its warnings
    detail_columns: tuple[str, ...] = ()  # the keys of `MethodResult.details` that get a column in a workbook
    source: str = ""  # the citation, for a method that has no card in `models_onnx/`
    explanation: str = ""  # a paragraph for a report's methods, beyond what the card says
    libraries: tuple[str, ...] = ()  # those that a report credits when the method was used
    in_brief_lists: bool = True  # whether it has a column where room is short, as in a terminal
    warm_up: Callable[[], object] | None = None  # loads whatever the first call of `score` would wait for
    reads_scores: bool = False  # whether its readings hold scores as well as sizes, as an age method's always do
    position: int = 100  # methods are listed by this, and then by name


Methods = Mapping[str, Method]
