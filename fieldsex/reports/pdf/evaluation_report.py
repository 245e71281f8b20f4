"""An evaluation as a short PDF: its tables, and each method's reliability and ROC curves."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from fieldsex.evaluation_results import Evaluation, MethodEvaluation
from fieldsex.reports import evaluation_tables as exhibits
from fieldsex.reports.overwriting import check_replaceable
from fieldsex.reports.pdf import blocks
from fieldsex.reports.pdf.blocks import Block, Column, kept, paragraph, section
from fieldsex.reports.pdf.charts import Plot
from fieldsex.reports.pdf.document import Document
from fieldsex.reports.pdf.type import ACCENT, CELL, GREY, NOTE, RULE, text_width

_ACROSS, _GAP = 4, 12
_TICKS = [(0, "0"), (0.5, "50"), (1, "100")]


def write_evaluation(evaluation: Evaluation, path: Path, paper: str, force: bool = False) -> list[str]:
    check_replaceable(path, force)
    document = Document(f"Sex estimation on {evaluation.table}", paper)
    width = document.width
    document.add(
        [*blocks.chapter("Evaluation", width), *paragraph(exhibits.describe_sample(evaluation), width, before=6)]
    )
    for note in evaluation.notes:
        document.add(paragraph(note, width, before=3))
    document.add(_tables(exhibits.tabulate_accuracy(evaluation), width))
    document.add(_curves(evaluation, width))
    document.add(
        _tables([*exhibits.tabulate_measurements(evaluation), *exhibits.tabulate_comparisons(evaluation)], width)
    )
    return document.save(path)


def _tables(tables: Iterable[exhibits.CaptionedTable], width: float) -> Iterator[Block]:
    for title, caption, headers, rows in tables:
        _, *figures = zip(headers, *rows, strict=True)
        columns = [Column(own[0], max(text_width(cell, CELL) for cell in own) + 14, True) for own in figures]
        yield from _heading(title, caption, width)
        names = Column(headers[0], width - sum(column.width for column in columns))
        yield from blocks.table([names, *columns], rows, before=5, gap=1.5)


def _heading(title: str, caption: str, width: float) -> list[Block]:
    return [*section(title, width), *kept(paragraph(caption, width, NOTE, 2))]


def _curves(evaluation: Evaluation, width: float) -> Iterator[Block]:
    step = (width + _GAP) / _ACROSS
    charts = {
        "Reliability": (
            "Per cent who are men, with 95% intervals, against the P(male) that they were given, in tenths of the "
            "scale. Probabilities that can be trusted lie on the diagonal, if the sexes are equally many.",
            [_reliability(trial, step - _GAP) for trial in evaluation.methods if trial.rating.reliability],
        ),
        "ROC curves": (
            "Per cent of men who are called male, against per cent of women who are, as the dividing line moves.",
            [_roc(trial, step - _GAP) for trial in evaluation.methods if trial.rating.roc],
        ),
    }
    for title, (caption, plots) in charts.items():
        if plots:
            yield from _heading(title, caption, width)
        for first in range(0, len(plots), _ACROSS):
            yield blocks.beside(plots[first : first + _ACROSS], step, 8)


def _reliability(trial: MethodEvaluation, width: float) -> Block:
    plot, bands = _square(trial, width, "P(male), %"), trial.rating.reliability
    for band in bands:
        plot.line([(band.p_male, band.men.low or 0), (band.p_male, band.men.high or 0)], GREY, weight=0.5)
    plot.line(points := [(band.p_male, band.men.share or 0) for band in bands], ACCENT)
    for point in points:
        plot.dot(*point, ACCENT, 1.6)
    return plot.block()


def _roc(trial: MethodEvaluation, width: float) -> Block:
    plot = _square(trial, width, "Women called male, %")
    plot.line(trial.rating.roc, ACCENT)
    plot.label(0.66, 0.08, f"AUC {trial.rating.auc:.3f}")
    return plot.block()


def _square(trial: MethodEvaluation, width: float, across: str) -> Plot:
    plot = Plot(width, width, (0, 1), (0, 1), exhibits.name_method(trial), left=20)
    plot.line([(0, 0), (1, 1)], RULE, weight=0.6, dash="3 2")
    plot.x_axis(_TICKS, across)
    plot.y_axis(_TICKS)
    return plot
