"""The plots of a burial's sheet: each value on the two sexes' curves, and the outlines of scanned bones."""

import math
from collections.abc import Iterator, Mapping, Sequence

from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.assessment import explain
from fieldsex.formatting import capitalise
from fieldsex.methods.readings import KEY_NUMBER
from fieldsex.records.burial import Fragment, Scan
from fieldsex.reports.pdf.blocks import Block, Mark, beside, kept, paragraph, path, section, text
from fieldsex.reports.pdf.bones import head_to_foot
from fieldsex.reports.pdf.charts import Plot, bell, legend, ticks
from fieldsex.reports.pdf.type import FEMALE, INK, MALE, NOTE, TINT
from fieldsex.reports.phrases import format_bone_name, format_number
from fieldsex.results import MIXED, Assessment, Contribution, Curve, SiteFit

_ACROSS, _GAP = 3, 16.0


def plots(assessment: Assessment, sites: Mapping[str, SiteFit], width: float) -> list[Block]:
    blocks: list[Block] = []
    for fragment in sorted(assessment.burial.fragments, key=head_to_foot):
        if fragment.scan and fragment.scan.outlines:
            blocks += _outlines(fragment, fragment.scan, width)
    for estimate in assessment.estimates:
        by_curve: dict[Curve, list[Contribution]] = {}
        for one in sorted(
            explain(assessment, estimate, sites).contributions, key=lambda one: KEY_NUMBER[one.curve.key]
        ):
            by_curve.setdefault(one.curve, []).append(one)
        if by_curve:
            whose = f"Individual {estimate.individual}" if estimate.individual else "Unassigned bones"
            whose = "Mixed bones" if estimate.sex == MIXED else whose
            blocks += section(f"{whose}: measurements against the reference", width)
            blocks += _curves(by_curve, width)
    return blocks


def _curves(by_curve: Mapping[Curve, Sequence[Contribution]], width: float) -> Iterator[Block]:
    yield from kept([legend([("Women", FEMALE, "3 2"), ("Men", MALE, "")], 1)])
    yield from kept(paragraph("Only scored values are drawn, repeated takes as their mean.", width, NOTE))
    step = (width + _GAP) / _ACROSS
    drawn = [_curve(curve, values, step - _GAP) for curve, values in by_curve.items()]
    for first in range(0, len(drawn), _ACROSS):
        yield beside(drawn[first : first + _ACROSS], step, 7)


def _curve(curve: Curve, values: Sequence[Contribution], width: float) -> Block:
    """On a log scale, where both curves are normal and cross at even odds."""
    female, male, places = math.log(curve.female), math.log(curve.male), [math.log(one.value) for one in values]
    low = min(min(female, male) - 3.2 * curve.spread, min(places) - curve.spread)
    high = max(max(female, male) + 3.2 * curve.spread, max(places) + curve.spread)
    measure = MEASUREMENT_TYPES[curve.key]
    plot = Plot(width, 74, (low, high), (0, 1.3), capitalise(measure.title))
    plot.line(bell(female, curve.spread, low, high), FEMALE, dash="3 2")
    plot.line(bell(male, curve.spread, low, high), MALE)
    for place in places:
        plot.line([(place, 0), (place, 1.1)], weight=0.5)
        plot.dot(place, 0)
    ordered = sorted(values, key=lambda one: one.value)
    names = ",  ".join(f"{one.fragment.side[:1].upper()} {format_number(one.value)}".strip() for one in ordered)
    said = f"{names if len(values) <= 3 else f'{len(values)} values in'} {measure.unit}".strip()
    plot.label((min(places) + max(places)) / 2, 1.1, said, 2)
    numbers = ticks(math.exp(low), math.exp(high), 7 if high < 4.6 else 5)
    plot.x_axis((math.log(x), f"{x:,g}") for x in numbers)
    return plot.block()


def _outlines(fragment: Fragment, scan: Scan, width: float) -> list[Block]:
    """All five at one scale, life size where there is room."""
    step = width / len(SECTION_LEVELS)
    reach = max((max(abs(x), abs(y)) for outline in scan.outlines for x, y in outline), default=0) or 1
    scale = min(72 / 25.4, (step / 2 - 3) / reach)
    middle, marks = reach * scale, list[Mark]()
    for place, (level, outline) in enumerate(zip(SECTION_LEVELS, scan.outlines, strict=False)):
        centre = (place + 0.5) * step
        if len(outline) > 2:
            marks.append(path([(centre + x * scale, middle - y * scale) for x, y in outline], INK, TINT))
        marks.append(path([(centre - 2, middle), (centre + 2, middle)], INK, weight=0.4))
        marks.append(path([(centre, middle - 2), (centre, middle + 2)], INK, weight=0.4))
        marks.append(text(centre, 2 * middle + 10, f"{level}%", NOTE, 0.5))
    y = 2 * middle + 20
    marks += [path([(0, y), (10 * scale, y)], INK, weight=1.5), text(10 * scale + 4, y + 2.3, "10 mm", NOTE)]
    note = f"From {scan.file}, at these shares of the length from the proximal end. A cross marks each centroid."
    title = section(f"Cross-sections of the {format_bone_name(fragment)}", width)
    return [*title, *kept(paragraph(note, width, NOTE)), Block(y + 4, marks, 5)]
