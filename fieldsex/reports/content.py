"""The pieces that a printed report is made of, with no layout: text, tables, and the data of diagrams and charts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fieldsex.anatomy.skeleton import Bone
from fieldsex.records.dentition import Tooth
from fieldsex.records.fields import list_fields


class Aside(str):
    """Text that explains what stands before it, and is printed less prominently."""


class Strong(str):
    """Text that a reader should find first."""


TextCell = str | Sequence[str]  # several texts stand one below the other


class TextColumn(NamedTuple):
    """A column's title, and what it holds. Decimals are numbers that differ in their count of decimal places."""

    title: str = ""
    holds: Literal["text", "numbers", "decimals"] = "text"


@dataclass(frozen=True)
class TextTable:
    """A table whose cells are already worded. It has no header row if no column has a title."""

    columns: Sequence[TextColumn]
    rows: Sequence[Sequence[TextCell]]
    totals: Sequence[Sequence[str]] = ()  # rows below a line
    caption: str = ""
    note: str = ""
    is_list: bool = False  # its rows are short and independent, so they may run on in a second column


Content = str | TextTable


@dataclass(frozen=True)
class SkeletonDiagram:
    """One person's bones and teeth, to be drawn side by side. Either may be empty, and is then left out."""

    bones: Mapping[Bone, str]  # each recorded bone's state, as in `Inventory`; any other is not recorded
    teeth: Mapping[str, Tooth]  # by FDI number
    is_child: bool  # draw a child's skeleton, and the milk teeth
    caption: str = ""


@dataclass(frozen=True)
class BarChart:
    """A named bar for each value, which is printed beside it to `decimals` places."""

    title: str
    bars: Sequence[tuple[str, float]]
    decimals: int = 0
    note: str = ""


@dataclass(frozen=True)
class Histogram:
    """The distribution of some values. The layout chooses the bins."""

    title: str
    values: Sequence[float]
    axis_title: str


EntryContent = Content | SkeletonDiagram
SummaryContent = Content | BarChart | Histogram


class SummarySection(NamedTuple):
    """A titled part of the catalogue's summary."""

    title: str
    contents: Sequence[SummaryContent]


def describe_other_fields(record: object, worded: Collection[str]) -> Iterator[str]:
    """Yield "Label: value" for each filled-in field of a record, except those that the caller words itself.

    This is how a newly declared field comes to be printed.
    """
    record_type: type = type(record)
    for name, field in list_fields(record_type).items():
        if name not in worded and not field.internal and (value := getattr(record, name)) != field.default:
            yield f"{field.label}:\xa0{field.format(value)} {field.scale.unit}".strip()
