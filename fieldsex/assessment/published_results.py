"""The published methods' results of a batch. They are kept as columns, and an estimate holds only a view of its row."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldsex.methods.registry import list_methods
from fieldsex.methods.sex_results import SexResults
from fieldsex.results import Estimate, MethodResult


class PublishedColumns:
    """The results of every method that gave any, for a run of a batch's groups in one condition."""

    def __init__(self, groups: int, results: Mapping[str, SexResults]) -> None:
        self.results = {name: own for name, own in results.items() if len(own.people)}
        self.rows: dict[str, NDArray[np.int32]] = {}  # for each method, each group's row in its results, or -1
        self.has_any = np.zeros(groups, dtype=bool)
        for name, own in self.results.items():
            self.rows[name] = np.full(groups, -1, dtype=np.int32)
            self.rows[name][own.people] = np.arange(len(own.people))
            self.has_any[own.people] = True


class PublishedResults(Mapping[str, MethodResult]):
    """One group's results by the method's name: what `Estimate.published` usually is."""

    __slots__ = ("columns", "group")

    def __init__(self, columns: PublishedColumns, group: int) -> None:
        self.columns, self.group = columns, group

    def __getitem__(self, name: str) -> MethodResult:
        if (row := self.columns.rows[name].item(self.group)) < 0:
            raise KeyError(name)
        return self.columns.results[name].build_result(row)

    def __iter__(self) -> Iterator[str]:
        return (name for name, rows in self.columns.rows.items() if rows.item(self.group) >= 0)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain dictionary, which leaves the rest of the batch behind."""
        return dict, (dict(self),)


def tabulate_published(estimates: Sequence[Estimate]) -> dict[tuple[str, str], list[Any]]:
    """Return the published results as columns by (method, key), each with a value or None for every estimate.

    The keys are "sex", "p_male" and the method's `detail_columns`, in the order of the registry. A column with no value
    is left out. For many estimates, this is ten times as fast as reading each one's `published`.
    """
    places_and_groups: dict[PublishedColumns, array[int]] = defaultdict(lambda: array("q"))  # alternating
    for place, estimate in enumerate(estimates):
        published = estimate.published
        if type(published) is PublishedResults:
            places_and_groups[published.columns].extend((place, published.group))
        elif published:
            own = {name: SexResults.collect([(0, result)]) for name, result in published.items()}
            places_and_groups[PublishedColumns(1, own)].extend((place, 0))

    keys = {method.name: ("sex", "p_male", *method.detail_columns) for method in list_methods()}
    table: dict[tuple[str, str], NDArray[Any]] = defaultdict(lambda: np.full(len(estimates), None))
    for columns, numbers in places_and_groups.items():
        places, groups = np.array(numbers).reshape(-1, 2).T
        for name, results in columns.results.items():
            rows = columns.rows[name][groups]
            for key in keys[name]:
                values = np.fromiter(results.list_values(key), dtype=object)
                table[name, key][places[rows >= 0]] = values[rows[rows >= 0]]
    found = {
        (name, key): table.pop((name, key)).tolist() for name in keys for key in keys[name] if (name, key) in table
    }
    return {header: column for header, column in found.items() if any(value is not None for value in column)}
