"""Laying out the catalogue's summary, with its charts of the people and of each site against the reference."""

import math
from collections import Counter

from reportlab.graphics.shapes import Drawing
from reportlab.platypus import Flowable

from fieldsex.assessment import Findings
from fieldsex.formatting import format_count
from fieldsex.reports.calibration_text import advise_on_one_sex
from fieldsex.reports.pdf.charts import Plot, arrange_in_rows, choose_ticks, draw_bar_chart, draw_sex_legend
from fieldsex.reports.pdf.paragraphs import keep_with_next, make_paragraph, make_section_title
from fieldsex.reports.pdf.table_layout import lay_out_table
from fieldsex.reports.pdf.typeface import BLACK, BODY_BOLD, CAPTION, LIGHT_GREY, MALE, PALE_FEMALE, PALE_GREY, WHITE
from fieldsex.reports.phrases import describe_open_conflicts, format_reference_name, format_site_name, sort_site_fits
from fieldsex.reports.summary_text import describe_season, tabulate_age_by_sex, tabulate_sites
from fieldsex.reports.tally import SEX_GROUPS, Tally, count_people
from fieldsex.reports.weights import SIEVE_FRACTIONS, sum_burial_weights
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


def lay_out_summary(findings: Findings, width: float) -> list[Flowable]:
    tally = count_people(findings)
    flowables = [make_paragraph(describe_season(findings, tally))]
    flowables += [make_paragraph(conflict, BODY_BOLD) for conflict in describe_open_conflicts(findings)]
    if tally.mni:
        flowables += [
            make_section_title("People by age and sex"),
            *lay_out_table(tabulate_age_by_sex(tally), width, 2.5),
        ]
        half = (width - _CHART_GAP) / 2
        flowables += arrange_in_rows([*_draw_sexes(tally, half), _draw_mni(findings, half)], 2, _CHART_GAP, 14)
        flowables += _draw_weights(findings, width)
    if len(findings.sites) > 1:
        flowables += [make_section_title("Sites"), *lay_out_table(tabulate_sites(findings), width, 2)]
    min_people = 5 if len(findings.sites) > 1 else 1
    for fit in sort_site_fits(findings.sites):
        if fit.advice or any(size.people >= min_people for size in fit.sizes):
            flowables += _lay_out_site(fit, width)
    return flowables + [make_paragraph(advice, CAPTION) for advice in advise_on_one_sex(findings.sites)]


def _draw_sexes(tally: Tally, width: float) -> list[Drawing]:
    """Chart the final sexes, and also the metric estimates if anyone's sex rests on something else."""
    final = [(sex, tally.count(sex), colour) for sex, colour in _BAR_COLOURS.items()]
    charts = [draw_bar_chart("People by sex", final, width)]
    if tally.bases["estimate"] < tally.count():
        metric = [(sex, tally.metric[sex], colour) for sex, colour in _BAR_COLOURS.items()]
        charts.append(draw_bar_chart("The same people by the metric estimate alone", metric, width))
    return charts


def _draw_mni(findings: Findings, width: float) -> Drawing:
    counts = Counter(min(assessment.mni, 5) for assessment in findings)
    names = ("nobody", "1 person", "2 people", "3 people", "4 people", "5 or more")
    bars = [(names[mni], counts[mni], LIGHT_GREY) for mni in range(0 if counts[0] else 1, max(3, *counts) + 1)]
    return draw_bar_chart("Burials by MNI", bars, width)


def _draw_weights(findings: Findings, width: float) -> list[Drawing]:
    """Draw a histogram of the fully weighed burials, if there are at least three."""
    burials = [assessment.burial for assessment in findings if assessment.burial.weights]
    totals = [sum_burial_weights(burial, SIEVE_FRACTIONS) for burial in burials]
    weights = [total.grams for total in totals if total.complete and total.grams]
    if len(weights) < 3:
        return []
    bin_width = choose_ticks(0, max(weights), 18)[1]
    counts = Counter(int(grams // bin_width) for grams in weights)
    end = (max(counts) + 1) * bin_width
    x_title = f"Grams, in the {len(weights):,} with every fraction weighed"
    plot = Plot((width, 105), (0, end), (0, max(counts.values())), "Burials by weight of bone", x_title, 24)
    plot.add_histogram(counts, bin_width, LIGHT_GREY)
    plot.add_x_axis((grams, f"{grams:,g}") for grams in choose_ticks(0, end, 8))
    return arrange_in_rows([plot.drawing], 1, 0, 12)


def _lay_out_site(fit: SiteFit, width: float) -> list[Flowable]:
    flowables = [
        make_section_title(f"{format_site_name(fit.site)} against the reference"),
        make_paragraph(f"{fit.description} {fit.advice}"),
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
