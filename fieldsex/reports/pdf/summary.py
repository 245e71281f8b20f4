"""The catalogue's summary: who was found, and how each site's people stand against the reference."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from fieldsex.assessment import Findings
from fieldsex.formatting import format_count
from fieldsex.reports.calibration_text import advise_on_one_sex
from fieldsex.reports.pdf.blocks import Block, Column, beside, chapter, kept, paragraph, section, table
from fieldsex.reports.pdf.charts import Plot, bar_chart, bell, legend, ticks
from fieldsex.reports.pdf.type import (
    BODY,
    BODY_BOLD,
    CELL_BOLD,
    FEMALE,
    INK,
    MALE,
    NOTE,
    PALE_FEMALE,
    RULE,
    TINT,
    WHITE,
)
from fieldsex.reports.phrases import describe_open_conflicts, format_reference_name, format_site_name, sort_site_fits
from fieldsex.reports.tally import SEX_GROUPS, Tally, count_people
from fieldsex.reports.weights import SIEVE_FRACTIONS, sum_burial_weights
from fieldsex.results import AMBIGUOUS, MIXED, NOT_ASSESSABLE, Assessment, SiteFit, SiteSize

_FILLS = dict.fromkeys(SEX_GROUPS["male"], MALE) | dict.fromkeys(SEX_GROUPS["female"], PALE_FEMALE) | {AMBIGUOUS: RULE}
_SEXED = (*SEX_GROUPS["male"], *SEX_GROUPS["female"][::-1])


def summary(findings: Findings, width: float) -> Iterator[Block]:
    total = count_people(findings)
    yield from chapter("Summary", width)
    yield from paragraph(_overview(findings, total), width, before=6)
    for said in describe_open_conflicts(findings):
        yield from paragraph(said, width, BODY_BOLD, 4)
    if total.mni:
        yield from section("People by age and sex", width)
        yield from _people(total, width)
        half = (width - 24) / 2
        words = (*SEX_GROUPS["male"], AMBIGUOUS, *SEX_GROUPS["female"], MIXED, NOT_ASSESSABLE)
        metric = [(word, total.metric[word], _FILLS.get(word, WHITE)) for word in words]
        final = [(word, total.count(word), _FILLS.get(word, WHITE)) for word in words]
        charts = [bar_chart("People by sex", final, half)]
        if total.bases["estimate"] < total.count():
            charts.append(bar_chart("The same people by the metric estimate alone", metric, half))
        charts.append(_mni_chart(findings, half))
        for first in range(0, len(charts), 2):
            yield beside(charts[first : first + 2], half + 24, 16)
        yield from _weights_chart(findings, width)
    if len(findings.sites) > 1:
        yield from section("Sites", width)
        yield from _sites(findings, width)
    for fit in sort_site_fits(findings.sites):
        if fit.advice or any(size.people >= (5 if len(findings.sites) > 1 else 1) for size in fit.sizes):
            yield from _site(fit, width)
    for said in advise_on_one_sex(findings.sites):
        yield from paragraph(said, width, NOTE, 6)


def _overview(assessments: Sequence[Assessment], total: Tally) -> str:
    if not total.burials:
        return "No burial is recorded."
    rites = Counter(one.burial.rite for one in assessments)
    names = {"cremation": "cremation", "inhumation": "inhumation", "disarticulated": "disarticulated context"}
    kinds = ", ".join(format_count(rites[rite], name) for rite, name in names.items() if rites[rite])  # type: ignore[index]
    if kinds and rites[""]:
        kinds += f", {rites['']:,} with no rite recorded"
    fragments = [fragment for one in assessments for fragment in one.burial.fragments if not fragment.species]
    animal = sum(len(one.burial.fragments) for one in assessments) - len(fragments)
    men, women, others = (total.count(*words) for words in SEX_GROUPS.values())
    several = sum(one.mni > 1 for one in assessments)
    flagged = sum(bool(one.open_flags) for one in assessments)
    return " ".join(
        (
            f"This catalogue describes {format_count(total.burials, 'burial')}{f' ({kinds})' if kinds else ''}, with",
            f"{format_count(len(fragments), 'bone or fragment', 'bones and fragments')} and",
            f"{format_count(sum(len(fragment.measurements) for fragment in fragments), 'measurement')}.",
            *([f"Animal bone is listed but not counted: {format_count(animal, 'fragment')}."] if animal else []),
            f"The minimum number of individuals (MNI), added over the burials, is {total.mni:,}:",
            f"{men:,} male, {women:,} female and {others:,} unsexed,",
            "counting M? and M?? as male and F? and F?? as female.",
            f"More than one person is counted in {format_count(several, 'burial')}."
            if several
            else "No MNI is above 1.",
            f"In {format_count(flagged, 'burial')}, {format_count(total.open_flags, 'flag is', 'flags are')} still open."
            if flagged
            else "No flag is open.",
        )
    )


def _people(total: Tally, width: float) -> list[Block]:
    columns = [
        Column("Age", width - 378),
        *(Column(word, 32, True) for word in _SEXED),
        *(Column(title, room, True) for title, room in (("Ambiguous", 54), ("Mixed", 36), ("Not assessable", 60))),
        Column("Total", 36, True, CELL_BOLD),
    ]

    def counts(age: str | None) -> list[str]:
        found = [total.count(word, age=age) for word in (*_SEXED, *SEX_GROUPS["unsexed"])]
        return [f"{n:,}" if n else "–" for n in (*found, sum(found))]

    rows = [(age.capitalize() or "Not aged", *counts(age)) for age in total.ages]
    note = (
        f"{total.basis} A question mark is a degree of doubt. Mixed: people whose bones lie together and have not "
        "been sorted. Not assessable: people with no sex on record who are not adult, have nothing that can be scored, "
        "or are known only from stray or unassigned bones. People who are not aged are scored as adults, unless they "
        "may be children."
    )
    return kept(table(columns, rows, ("All ages", *counts(None)), 4, 2.5)) + paragraph(note, width, NOTE, 5)


def _mni_chart(assessments: Sequence[Assessment], width: float) -> Block:
    found = Counter(min(one.mni, 5) for one in assessments)
    names = ("nobody", "1 person", "2 people", "3 people", "4 people", "5 or more")
    bars = [(names[n], found[n], RULE) for n in range(0 if found[0] else 1, max(3, *found) + 1)]
    return bar_chart("Burials by MNI", bars, width)


def _histogram(plot: Plot, counts: Counter[int], step: float, fill: str) -> None:
    for place, count in sorted(counts.items()):
        plot.bar(place * step, (place + 1) * step, count, fill)


def _count_axis(plot: Plot) -> None:
    plot.y_axis((n, f"{n:,.0f}") for n in ticks(0, plot.y[1], 5) if n == int(n))


def _weights_chart(assessments: Sequence[Assessment], width: float) -> list[Block]:
    sums = [sum_burial_weights(one.burial, SIEVE_FRACTIONS) for one in assessments if one.burial.weights]
    grams = [one.grams for one in sums if one.complete and one.grams]
    if len(grams) < 3:
        return []
    step = ticks(0, max(grams), 18)[1]
    counts = Counter(int(one // step) for one in grams)
    end = (max(counts) + 1) * step
    plot = Plot(width, 95, (0, end), (0, max(counts.values())), "Burials by weight of bone", 24)
    _histogram(plot, counts, step, RULE)
    plot.x_axis(((x, f"{x:,g}") for x in ticks(0, end, 8)), f"Grams, in the {len(grams):,} with every fraction weighed")
    _count_axis(plot)
    return [plot.block(12)]


def _sites(findings: Findings, width: float) -> list[Block]:
    by_site: dict[str, list[Assessment]] = {}
    for one in findings:
        by_site.setdefault(one.burial.site.code, []).append(one)
    rows = []
    for fit in sort_site_fits(findings.sites):
        own = count_people(by_site[fit.site.code])
        counts = (own.burials, own.mni, *(own.count(*words) for words in SEX_GROUPS.values()), own.open_flags)
        rows.append((format_site_name(fit.site), *(f"{n:,}" for n in counts)))
    titles = ("Burials", "MNI", "Male", "Female", "Unsexed", "Open flags")
    return table([Column("Site", width - 300), *(Column(t, 50, True) for t in titles)], rows, before=4, gap=2)


def _site(fit: SiteFit, width: float) -> Iterator[Block]:
    yield from section(f"{format_site_name(fit.site)} against the reference", width)
    half, sizes = (width - 24) / 2, [size for size in fit.sizes if size.people]
    said = paragraph(f"{fit.description} {fit.advice}", width, BODY, 2)
    yield from kept(said) if sizes else said
    if not sizes:
        return
    for first in range(0, len(sizes), 2):
        yield from kept([beside([_size_chart(size, half) for size in sizes[first : first + 2]], half + 24, 8)])
    yield from kept([legend([("Women of the reference", FEMALE, "3 2"), ("Men of the reference", MALE, "")])])
    note = (
        "Bars count the site's people, leaving out mixed and flagged burials. The curves show where as many people "
        "of the reference would fall. The open and the filled dot are the fitted means of the site's women and men."
    )
    yield from paragraph(note, width, NOTE)


def _size_chart(size: SiteSize, width: float) -> Block:
    reach = 0.5 + 3.2 * size.spread
    step = reach / (4 if size.people < 20 else 7 if size.people < 100 else 12)
    counts = Counter(math.floor(min(max(score, -2 * reach), 2 * reach) / step) for score in size.scores)
    low, high = min(-reach, min(counts) * step), max(reach, (max(counts) + 1) * step)
    peak = len(size.scores) / 2 * step / (size.spread * math.sqrt(math.tau))
    title = f"{format_reference_name(size.reference)}: {format_count(size.people, 'person', 'people')}"
    plot = Plot(width, 100, (low, high), (0, max(peak, *counts.values()) * 1.05), title, 24)
    _histogram(plot, counts, step, TINT)
    plot.line(bell(-0.5, size.spread, low, high, peak), FEMALE, dash="3 2")
    plot.line(bell(0.5, size.spread, low, high, peak), MALE)
    way = "larger" if size.percent >= 0 else "smaller"
    said = f"{abs(size.percent):.0f}% (±{size.margin:.0f}) {way} than the reference"
    if abs(size.percent) < 1:
        said = f"The size of the reference (±{size.margin:.0f}%)"
    for mean, fill in ((-0.5, WHITE), (0.5, INK)):
        plot.dot(min(max(mean + size.shift, low), high), 0, fill, 2.5)
    plot.x_axis([(-0.5, "F"), (0.5, "M"), (low, "smaller"), (high, "larger")], said)
    _count_axis(plot)
    return plot.block()
