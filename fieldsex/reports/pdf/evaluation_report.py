"""An evaluation as a short PDF: its tables, and each method's reliability and ROC curves."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from reportlab.graphics.shapes import Drawing
from reportlab.platypus import CondPageBreak, Flowable

from fieldsex.evaluation_results import Evaluation, MethodEvaluation
from fieldsex.reports.content import TextColumn, TextTable
from fieldsex.reports.evaluation_tables import (
    CaptionedTable,
    describe_sample,
    name_method,
    tabulate_accuracy,
    tabulate_comparisons,
    tabulate_measurements,
)
from fieldsex.reports.overwriting import check_replaceable
from fieldsex.reports.pdf.charts import DASHED, Plot, arrange_in_rows
from fieldsex.reports.pdf.document import Bookmark, Document
from fieldsex.reports.pdf.paragraphs import make_chapter_title, make_paragraph, make_section_title
from fieldsex.reports.pdf.table_layout import lay_out_table
from fieldsex.reports.pdf.typeface import ACCENT, CAPTION, GREY, LIGHT_GREY

_PLOTS_PER_ROW, _PLOT_GAP = 4, 12
_ROOM_FOR_A_SECTION = 220.0  # a title, a caption, and a row of plots or the start of a table
_PERCENT_TICKS = [(0, "0"), (0.5, "50"), (1, "100")]
_RELIABILITY_CAPTION = (
    "Per cent who are men, with 95% intervals, against the P(male) that they were given, in tenths of the "
    "scale. Probabilities that can be trusted lie on the diagonal, if the sexes are equally many."
)
_ROC_CAPTION = "Per cent of men who are called male, against per cent of women who are, as the dividing line moves."


def write_evaluation(evaluation: Evaluation, path: Path, paper: str, force: bool = False) -> list[str]:
    """Write the report, and return any warnings."""
    check_replaceable(path, force)
    document = Document(f"Sex estimation on {evaluation.table}", paper)
    return document.write(path, _lay_out_sections(evaluation, document.width))


def _lay_out_sections(evaluation: Evaluation, width: float) -> Iterator[list[Flowable]]:
    paragraphs = [make_paragraph(text) for text in (describe_sample(evaluation), *evaluation.notes)]
    yield [Bookmark("evaluation", "Evaluation"), *make_chapter_title("Evaluation"), *paragraphs]
    yield from _lay_out_tables(tabulate_accuracy(evaluation), width)
    plot_width = (width + _PLOT_GAP) / _PLOTS_PER_ROW - _PLOT_GAP
    reliability = [_draw_reliability(method, plot_width) for method in evaluation.methods if method.rating.reliability]
    roc = [_draw_roc(method, plot_width) for method in evaluation.methods if method.rating.roc]
    for title, caption, plots in (
        ("Reliability", _RELIABILITY_CAPTION, reliability),
        ("ROC curves", _ROC_CAPTION, roc),
    ):
        if plots:
            yield _open_section(title, caption) + arrange_in_rows(plots, _PLOTS_PER_ROW, _PLOT_GAP, 6)
    yield from _lay_out_tables([*tabulate_measurements(evaluation), *tabulate_comparisons(evaluation)], width)


def _lay_out_tables(tables: Iterable[CaptionedTable], width: float) -> Iterator[list[Flowable]]:
    for title, caption, (first_header, *headers), rows in tables:
        columns = [TextColumn(first_header), *(TextColumn(header, "numbers") for header in headers)]
        yield _open_section(title, caption) + lay_out_table(TextTable(columns, rows), width, 1.5)


def _open_section(title: str, caption: str) -> list[Flowable]:
    return [CondPageBreak(_ROOM_FOR_A_SECTION), make_section_title(title), make_paragraph(caption, CAPTION)]


def _draw_reliability(method: MethodEvaluation, width: float) -> Drawing:
    plot, bands = _make_unit_plot(method, width, "P(male), %"), method.rating.reliability
    for band in bands:
        plot.add_line([(band.p_male, band.men.low or 0), (band.p_male, band.men.high or 0)], GREY, 0.5)
    points = [(band.p_male, band.men.share or 0) for band in bands]
    plot.add_line(points, ACCENT)
    for x, y in points:
        plot.add_dot(x, y, ACCENT, 1.6)
    return plot.drawing


def _draw_roc(method: MethodEvaluation, width: float) -> Drawing:
    plot = _make_unit_plot(method, width, "Women called male, %")
    plot.add_line(method.rating.roc, ACCENT)
    plot.add_label(0.66, 0.08, f"AUC {method.rating.auc:.3f}")
    return plot.drawing


def _make_unit_plot(method: MethodEvaluation, width: float, x_title: str) -> Plot:
    """Make a plot of per cent against per cent, with its diagonal."""
    plot = Plot((width, width + 10), (0, 1), (0, 1), name_method(method), x_title, 20)
    plot.add_line([(0, 0), (1, 1)], LIGHT_GREY, 0.6, DASHED)
    plot.add_x_axis(_PERCENT_TICKS)
    plot.add_y_axis(_PERCENT_TICKS)
    return plot
