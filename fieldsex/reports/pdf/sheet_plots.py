"""The plots of a burial's sheet: each value on the two sexes' curves, and the outlines of scanned bones."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from reportlab.graphics.shapes import Drawing, Line, Polygon
from reportlab.lib.units import mm
from reportlab.platypus import Flowable

from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.assessment import explain
from fieldsex.formatting import capitalise
from fieldsex.records.burial import Scan
from fieldsex.reports.bones_text import order_head_to_foot
from fieldsex.reports.pdf.charts import Plot, arrange_in_rows, choose_ticks, draw_sex_legend, make_label
from fieldsex.reports.pdf.paragraphs import keep_with_next, make_paragraph, make_section_title
from fieldsex.reports.pdf.typeface import CAPTION, NOTE, PALE_GREY
from fieldsex.reports.phrases import format_bone_name, format_number
from fieldsex.results import MIXED, Assessment, Contribution, Curve, Estimate, SiteFit

_PLOTS_PER_ROW, _PLOT_GAP = 3, 16.0


def lay_out_plots(assessment: Assessment, sites: Mapping[str, SiteFit], width: float) -> list[Flowable]:
    flowables = []
    for fragment in sorted(assessment.burial.fragments, key=order_head_to_foot):
        if (scan := fragment.scan) and scan.outlines:
            note = (
                f"From {scan.file}, at these shares of the length from the proximal end. A cross marks each centroid."
            )
            title = make_section_title(f"Cross-sections of the {format_bone_name(fragment)}")
            flowables += [*keep_with_next(title, make_paragraph(note, CAPTION)), _draw_outlines(scan, width)]
    for estimate in assessment.estimates:
        if contributions := explain(assessment, estimate, sites).contributions:
            flowables += _lay_out_curves(estimate, contributions, width)
    return flowables


def _lay_out_curves(estimate: Estimate, contributions: Sequence[Contribution], width: float) -> list[Flowable]:
    keys, by_curve = list(MEASUREMENT_TYPES), defaultdict(list)
    for contribution in sorted(contributions, key=lambda contribution: keys.index(contribution.curve.key)):
        by_curve[contribution.curve].append(contribution)
    if estimate.sex == MIXED:
        subject = "Mixed bones"
    else:
        subject = f"Individual {estimate.individual}" if estimate.individual else "Unassigned bones"
    opening = keep_with_next(
        make_section_title(f"{subject}: measurements against the reference"),
        draw_sex_legend("Women", "Men"),
        make_paragraph("Only scored values are drawn, repeated takes as their mean.", NOTE),
    )
    plot_width = (width + _PLOT_GAP) / _PLOTS_PER_ROW - _PLOT_GAP
    plots = [_draw_curves(curve, values, plot_width) for curve, values in by_curve.items()]
    return opening + arrange_in_rows(plots, _PLOTS_PER_ROW, _PLOT_GAP, 7)


def _draw_curves(curve: Curve, contributions: Sequence[Contribution], width: float) -> Drawing:
    """Draw one measurement on a log scale, where both sexes' curves are normal and cross at even odds."""
    female, male = math.log(curve.female), math.log(curve.male)
    contributions = sorted(contributions, key=lambda contribution: contribution.value)
    logs = [math.log(contribution.value) for contribution in contributions]
    low = min(min(female, male) - 3.2 * curve.spread, logs[0] - curve.spread)
    high = max(max(female, male) + 3.2 * curve.spread, logs[-1] + curve.spread)
    kind = MEASUREMENT_TYPES[curve.key]
    plot = Plot((width, 74), (low, high), (0, 1.3), capitalise(kind.title))
    plot.add_sex_curves(female, male, curve.spread)
    for x in logs:
        plot.add_line([(x, 0), (x, 1.1)], thickness=0.5)
        plot.add_dot(x, 0)
    names = [f"{bone.fragment.side[:1].upper()} {format_number(bone.value)}".strip() for bone in contributions]
    values = ",  ".join(names) if len(names) <= 3 else f"{len(names)} values in"
    plot.add_label((logs[0] + logs[-1]) / 2, 1.1, f"{values} {kind.unit}".strip())
    ticks = choose_ticks(math.exp(low), math.exp(high), 7 if math.exp(high) < 100 else 5)
    plot.add_x_axis((math.log(tick), f"{tick:,g}") for tick in ticks)
    return plot.drawing


def _draw_outlines(scan: Scan, width: float) -> Drawing:
    """Draw the cross-sections at one scale, life size where there is room, above a scale bar."""
    step = width / len(SECTION_LEVELS)
    radius = max((max(abs(x), abs(y)) for outline in scan.outlines for x, y in outline), default=0) or 1
    scale = min(mm, (step / 2 - 3) / radius)
    drawing, middle = Drawing(width, 2 * radius * scale + 28), radius * scale + 24
    for index, (level, outline) in enumerate(zip(SECTION_LEVELS, scan.outlines, strict=False)):
        centre = (index + 0.5) * step
        if len(outline) > 2:
            points = [coordinate for x, y in outline for coordinate in (centre + x * scale, middle + y * scale)]
            drawing.add(Polygon(points, fillColor=PALE_GREY, strokeWidth=0.6))
        drawing.add(Line(centre - 2, middle, centre + 2, middle, strokeWidth=0.4))
        drawing.add(Line(centre, middle - 2, centre, middle + 2, strokeWidth=0.4))
        drawing.add(make_label(centre, 14, f"{level}%", NOTE, "middle"))
    drawing.add(Line(0, 4, 10 * scale, 4, strokeWidth=1.5))
    drawing.add(make_label(10 * scale + 4, 1.7, "10 mm", NOTE))
    return drawing
