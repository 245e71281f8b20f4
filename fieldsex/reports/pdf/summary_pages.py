"""Laying out the catalogue's summary, with its charts of the people and of each site against the reference."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from reportlab.graphics.shapes import Drawing
from reportlab.platypus import Flowable

from fieldsex.assessment import Findings
from fieldsex.formatting import format_count
from fieldsex.messages.declaration import reword_for_print
from fieldsex.reports.content import Aside, BarChart, Histogram, Strong, SummaryContent, TextTable
from fieldsex.reports.pdf.charts import Plot, arrange_in_rows, choose_ticks, draw_bar_chart, draw_sex_legend
from fieldsex.reports.pdf.paragraphs import keep_with_next, make_paragraph, make_section_title
from fieldsex.reports.pdf.table_layout import lay_out_table
from fieldsex.reports.pdf.typeface import (
    BLACK,
    BODY,
    BODY_BOLD,
    CAPTION,
    LIGHT_GREY,
    MALE,
    PALE_FEMALE,
    PALE_GREY,
    WHITE,
)
from fieldsex.reports.phrases import format_reference_name, format_site_name, sort_site_fits
from fieldsex.reports.summary_text import describe_summary
from fieldsex.reports.tally import SEX_GROUPS
from fieldsex.results import AMBIGUOUS, MIXED, NOT_ASSESSABLE, SiteFit, SiteSize

_CHART_GAP = 24.0
_BAR_COLOURS = {
    **dict.fromkeys(SEX_GROUPS["male"], MALE),
    AMBIGUOUS: LIGHT_GREY,
    **dict.fromkeys(SEX_GROUPS["female"], PALE_FEMALE),
    MIXED: WHITE,
    NOT_ASSESSABLE: WHITE,
}
_SIZE_CHART_NOTE = (
    "Bars count the site's people, leaving out mixed and flagged burials. The curves show where as many people "
    "of the reference would fall. The open and the filled dot are the fitted means of the site's women and men."
)


def lay_out_summary(findings: Findings, width: float) -> Iterator[list[Flowable]]:
    """Yield the summary's tables and charts, and then each site's own, which are drawn only when asked for."""
    flowables = []
    for title, contents in describe_summary(findings):
        flowables += [make_section_title(title)] if title else []
        for is_chart, group in groupby(contents, lambda content: isinstance(content, BarChart | Histogram)):
            lay_out = _lay_out_charts if is_chart else _lay_out_texts
            flowables += lay_out(list(group), width)
    yield flowables
    min_people = 5 if len(findings.sites) > 1 else 1
    for fit in sort_site_fits(findings.sites):
        if fit.advice or any(size.people >= min_people for size in fit.sizes):
            yield _lay_out_site(fit, width)


def _lay_out_texts(contents: Sequence[SummaryContent], width: float) -> Iterator[Flowable]:
    for content in contents:
        if isinstance(content, TextTable):
            yield from lay_out_table(content, width, 2)
        elif isinstance(content, Aside):
            yield make_paragraph(content, CAPTION)
        elif isinstance(content, str):
            yield make_paragraph(content, BODY_BOLD if isinstance(content, Strong) else BODY)


def _lay_out_charts(charts: Sequence[SummaryContent], width: float) -> Iterator[Flowable]:
    """Set neighbouring charts two to a row, with their notes beneath."""
    for start in range(0, len(charts), 2):
        pair, drawings = charts[start : start + 2], []
        for chart in pair:
            if isinstance(chart, BarChart):
                bars = [(name, value, _BAR_COLOURS.get(name, LIGHT_GREY)) for name, value in chart.bars]
                drawings.append(draw_bar_chart(chart.title, bars, chart.decimals, (width - _CHART_GAP) / 2))
            elif isinstance(chart, Histogram):
                drawings.append(_draw_histogram(chart, (width - _CHART_GAP) / 2 if len(pair) > 1 else width))
        row = arrange_in_rows(drawings, 2, _CHART_GAP, 10)
        notes = [make_paragraph(chart.note, CAPTION) for chart in pair if isinstance(chart, BarChart) and chart.note]
        yield from keep_with_next(*row) + notes if notes else row


def _draw_histogram(chart: Histogram, width: float) -> Drawing:
    low, high = min(chart.values), max(chart.values)
    first, second, *_ = choose_ticks(0, high - low or 1, 16)
    bin_width = second - first
    counts = Counter(math.floor(value / bin_width) for value in chart.values)
    start, end = min(counts) * bin_width, (max(counts) + 1) * bin_width
    plot = Plot((width, 105), (start, end), (0, max(counts.values())), chart.title, chart.axis_title, 24)
    plot.add_histogram(counts, bin_width, LIGHT_GREY)
    plot.add_x_axis((tick, f"{tick:,g}") for tick in choose_ticks(start, end, 8))
    return plot.drawing


def _lay_out_site(fit: SiteFit, width: float) -> list[Flowable]:
    flowables = [
        make_section_title(f"{format_site_name(fit.site)} against the reference"),
        make_paragraph(" ".join([fit.description, *map(reword_for_print, fit.warnings)])),
    ]
    charts = [_draw_body_size(size, (width - _CHART_GAP) / 2) for size in fit.sizes if size.people]
    if not charts:
        return flowables
    flowables += arrange_in_rows(charts, 2, _CHART_GAP, 8)
    flowables.append(draw_sex_legend("Women of the reference", "Men of the reference"))
    return [*keep_with_next(*flowables), make_paragraph(_SIZE_CHART_NOTE, CAPTION)]


def _draw_body_size(size: SiteSize, width: float) -> Drawing:
    """Chart the site's size scores, on a scale where the reference's women average -0.5 and its men 0.5."""
    reach = 0.5 + 3.2 * size.spread
    bin_width = reach / (4 if size.people < 20 else 7 if size.people < 100 else 12)
    counts = Counter(math.floor(min(max(score, -2 * reach), 2 * reach) / bin_width) for score in size.scores)
    low, high = min(-reach, min(counts) * bin_width), max(reach, (max(counts) + 1) * bin_width)
    peak = len(size.scores) / 2 * bin_width / (size.spread * math.sqrt(math.tau))
    title = f"{format_reference_name(size.reference)}: {format_count(size.people, 'person', 'people')}"
    if abs(size.percent) < 1:
        x_title = f"The size of the reference (±{size.margin:.0f}%)"
    else:
        direction = "larger" if size.percent > 0 else "smaller"
        x_title = f"{abs(size.percent):.0f}% (±{size.margin:.0f}) {direction} than the reference"
    plot = Plot((width, 110), (low, high), (0, max(peak, *counts.values()) * 1.05), title, x_title, 24)
    plot.add_histogram(counts, bin_width, PALE_GREY)
    plot.add_sex_curves(-0.5, 0.5, size.spread, peak)
    plot.add_x_axis([(-0.5, "F"), (0.5, "M"), (low, "smaller"), (high, "larger")])
    for mean, fill in ((-0.5, WHITE), (0.5, BLACK)):
        plot.add_dot(min(max(mean + size.shift, low), high), 0, fill, 2.5)
    return plot.drawing
