"""What the catalogue's summary says: who was found, by rite, phase, age and sex, with stature, weights and disease."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev

from fieldsex.age_classes import NOT_AGED, VAGUE_AGES
from fieldsex.assessment import Findings
from fieldsex.formatting import capitalise, format_count
from fieldsex.parsing.ages import ADULT
from fieldsex.records.burial import RITES
from fieldsex.records.weight_sums import compute_total_weight
from fieldsex.reports.content import BarChart, Histogram, Strong, SummaryContent, SummarySection, TextColumn, TextTable
from fieldsex.reports.disease_text import tabulate_dental_disease, tabulate_lesion_rates
from fieldsex.reports.people import CountedPerson, list_everyone, list_people, parse_age_classes
from fieldsex.reports.phrases import describe_open_conflicts
from fieldsex.reports.register_text import REGISTER, tabulate_graves, tabulate_register
from fieldsex.reports.summary_groups import (
    count_age_by_sex,
    describe_age_classes,
    group_by_phase,
    group_by_rite,
    group_by_site,
    list_age_classes,
    list_summary_groups,
    name_sex_group,
)
from fieldsex.reports.tally import SEX_GROUPS, Tally, count_people
from fieldsex.results import RESULT_WORDS, Assessment

_RITE_NOUNS = {"disarticulated": "disarticulated context"}
_AGE_GROUPS = ("non-adult", "adult", NOT_AGED)
_STATISTICS = ("Mean", "SD", "Min", "Max")
_FEWEST_WEIGHTS_TO_CHART = 3
_SEX_NOTE = (
    "A question mark is a degree of doubt. Mixed: people whose bones lie together and have not been sorted. "
    "Not assessable: people with no sex on record who are not adult, have nothing that can be scored, or are known "
    "only from stray or unassigned bones. People who are not aged are scored as adults, unless they may be children."
)


def describe_summary(findings: Findings, with_register: bool = True) -> list[SummarySection]:
    """Return the sections that have anything to say. The first is the opening, which has no title."""
    tally = count_people(findings)
    sections = [SummarySection("", [_write_opening(findings, tally), *map(Strong, describe_open_conflicts(findings))])]
    if not findings:
        return sections
    totals = [_tabulate_totals(group_by_rite(findings), "Rite")]
    if phases := group_by_phase(findings):
        by_phase_and_rite = {
            f"{phase}, {rite.lower()}": own
            for phase, group in phases.items()
            for rite, own in group_by_rite(group).items()
        }
        totals.append(_tabulate_totals(by_phase_and_rite, "Phase"))
    if len(sites := group_by_site(findings)) > 1:
        totals.append(_tabulate_totals(sites, "Site"))
    sections += [
        SummarySection("Burials and people", totals),
        SummarySection("People by age and sex", _describe_people(findings, tally) if tally.mni else []),
        SummarySection("Stature", _describe_stature(findings)),
        SummarySection("Weights of cremated bone", _describe_cremation_weights(findings)),
        SummarySection("Preservation and orientation", tabulate_graves(findings)),
        SummarySection("Dental disease", tabulate_dental_disease(findings)),
        SummarySection("Lesions", tabulate_lesion_rates(findings)),
        SummarySection(REGISTER, tabulate_register(findings) if with_register else []),
    ]
    return _number_tables_and_figures([section for section in sections if section.contents])


def _number_tables_and_figures(sections: Sequence[SummarySection]) -> list[SummarySection]:
    """Give each a number by which a report can cite it."""
    tables, figures = itertools.count(1), itertools.count(1)

    def number(content: SummaryContent, section: str) -> SummaryContent:
        if isinstance(content, TextTable):
            return replace(content, caption=f"Table {next(tables)}. {content.caption or section}")
        if isinstance(content, BarChart | Histogram):
            return replace(content, title=f"Figure {next(figures)}. {content.title}")
        return content

    return [SummarySection(title, [number(content, title) for content in contents]) for title, contents in sections]


def _write_opening(assessments: Sequence[Assessment], tally: Tally) -> str:
    """Return the summary's opening paragraph."""
    if not tally.burials:
        return "No burial is recorded."
    fragments = [fragment for assessment in assessments for fragment in assessment.burial.fragments]
    human = [fragment for fragment in fragments if not fragment.species]
    values = sum(len(fragment.measurements) for fragment in human)
    sentences = [
        f"This catalogue describes {_count_burials_by_rite(assessments)}, with "
        f"{format_count(values, 'measurement or score', 'measurements and scores')}."
    ]
    if animal := sum(fragment.count for fragment in fragments if fragment.species):
        sentences.append(f"Animal bone is listed but not counted: {format_count(animal, 'fragment')}.")
    men, women, unsexed = (tally.count(*sexes) for sexes in SEX_GROUPS.values())
    sentences.append(
        f"The minimum number of individuals (MNI), added over the burials, is {tally.mni:,}: {men:,} male, "
        f"{women:,} female and {unsexed:,} unsexed, counting M? and M?? as male and F? and F?? as female."
    )
    if multiple := sum(assessment.mni > 1 for assessment in assessments):
        sentences.append(f"More than one person is counted in {format_count(multiple, 'burial')}.")
    else:
        sentences.append("No MNI is above 1.")
    if flagged := sum(bool(assessment.open_flags) for assessment in assessments):
        flags = format_count(tally.open_flags, "doubt about the record is", "doubts about the record are")
        sentences.append(f"In {format_count(flagged, 'burial')}, {flags} unresolved: see “Flags” in their entries.")
    return " ".join(sentences)


def _count_burials_by_rite(assessments: Sequence[Assessment]) -> str:
    counts = Counter[str](assessment.burial.rite for assessment in assessments)
    rites = [format_count(counts[rite], _RITE_NOUNS.get(rite, rite)) for rite in RITES if counts[rite]]
    if rites and counts[""]:
        rites.append(f"{counts['']:,} with no rite recorded")
    burials = format_count(len(assessments), "burial")
    return f"{burials} ({', '.join(rites)})" if rites else burials


def _tabulate_totals(groups: Mapping[str, Sequence[Assessment]], title: str) -> TextTable:
    """Count the burials and people of groups that do not overlap."""

    def count(assessments: Sequence[Assessment]) -> list[str]:
        people = list_everyone(assessments)
        sexes = Counter(name_sex_group(person.final_sex) for person in people)
        ages = Counter(_name_age_group(person) for person in people)
        counts = (
            len(assessments),
            len(people),
            *(sexes[name] for name in SEX_GROUPS),
            *(ages[name] for name in _AGE_GROUPS),
        )
        return [f"{number:,}" for number in counts]

    titles = ("Burials", "MNI", *SEX_GROUPS, *_AGE_GROUPS)
    columns = [TextColumn(title), *(TextColumn(capitalise(name), "numbers") for name in titles)]
    total = [Strong(cell) for cell in ("All", *count([one for group in groups.values() for one in group]))]
    rows = [[name, *count(group)] for name, group in groups.items()]
    return TextTable(columns, rows, [total] if len(rows) > 1 else [], f"By {title.lower()}")


def _name_age_group(person: CountedPerson) -> str:
    """Return one of `_AGE_GROUPS`. Someone who may be adult or not counts as not aged."""
    youngest, oldest = parse_age_classes(person.age)
    return "adult" if youngest == ADULT[0] else "non-adult" if oldest < ADULT[0] else NOT_AGED


def _describe_people(findings: Findings, tally: Tally) -> list[SummaryContent]:
    """Tabulate age by sex for everyone, for each rite and for each phase, and chart the sexes and the ages."""
    people = list_everyone(findings)
    note = f"{tally.basis} {_SEX_NOTE} {describe_age_classes(findings)}"
    contents: list[SummaryContent] = [_tabulate_age_by_sex(people, "", note)]
    has_phases = len({one.burial.phase for one in findings} - {""}) > 1
    for groups in (group_by_rite(findings), group_by_phase(findings) if has_phases else {}):
        if len(groups) > 1:
            counted = {name: list_everyone(group) for name, group in groups.items()}
            contents += [_tabulate_age_by_sex(own, name) for name, own in counted.items() if own]
    contents.append(BarChart("People by sex", [(word, tally.count(word)) for word in RESULT_WORDS]))
    if tally.bases["estimate"] < tally.count():
        estimated = [(word, tally.metric[word]) for word in RESULT_WORDS]
        contents.append(BarChart("The same, estimated from the bones", estimated))
    classes = Counter(person.age_class for person in people)
    schemes = {person.burial.site.age_classes for person in people}
    shown = [name for name in list_age_classes(schemes) if classes[name] or name not in VAGUE_AGES]
    contents.append(BarChart("Ages at death", [(_name_age_class(name), classes[name]) for name in shown]))
    return contents


def _name_age_class(name: str) -> str:
    """The vague classes are marked, since "Adult" in other tables means all adults."""
    return capitalise(f"{name}, unclassed" if name in VAGUE_AGES and name != NOT_AGED else name)


def _tabulate_age_by_sex(people: Sequence[CountedPerson], caption: str, note: str = "") -> TextTable:
    sexes = (*SEX_GROUPS["male"], *reversed(SEX_GROUPS["female"]), *SEX_GROUPS["unsexed"])

    def format_counts(counts: Counter[str]) -> list[str]:
        return [*(f"{counts[sex]:,}" if counts[sex] else "–" for sex in sexes), Strong(f"{counts.total():,}")]

    by_age = count_age_by_sex(people)
    columns = [TextColumn("Age"), *(TextColumn(capitalise(title), "numbers") for title in (*sexes, "Total"))]
    rows = [[_name_age_class(age), *format_counts(counts)] for age, counts in by_age.items()]
    total = [Strong(cell) for cell in ("All ages", *format_counts(sum(by_age.values(), Counter())))]
    return TextTable(columns, rows, [total], caption, note)


def _describe_stature(assessments: Sequence[Assessment]) -> list[SummaryContent]:
    rows = []
    for name, group in list_summary_groups(assessments).items():
        people = list_everyone(group)
        for sex in SEX_GROUPS:
            own = [person.estimate for person in people if name_sex_group(person.final_sex) == sex]
            if statures := [estimate.stature_cm.estimate for estimate in own if estimate and estimate.stature_cm]:
                rows.append([name, sex, f"{len(statures):,} of {len(own):,}", *_format_statistics(statures, 1)])
    columns = [TextColumn(), TextColumn("Sex"), *(TextColumn(title, "numbers") for title in ("People", *_STATISTICS))]
    note = "In cm. People: those with an estimated stature, of all of that sex. None is estimated from calcined bone."
    return [TextTable(columns, rows, note=note)] if rows else []


def _describe_cremation_weights(assessments: Sequence[Assessment]) -> list[SummaryContent]:
    cremations = [one for one in assessments if one.burial.rite == "cremation" or one.burial.weights]
    groups: dict[str, list[Assessment]] = {"All": cremations}
    kinds: dict[str, list[Assessment]] = defaultdict(list)
    for assessment in cremations:
        people = list_people(assessment)
        if len(people) == 1:
            age, sex = _name_age_group(people[0]), name_sex_group(people[0].final_sex)
            kinds["One non-adult" if age == "non-adult" else f"One person, {sex}"].append(assessment)
        else:
            kinds["Several people" if people else "No identified bone"].append(assessment)
    groups |= dict(sorted(kinds.items())) | group_by_phase(cremations)
    rows = [
        [name, f"{len(grams):,} of {len(group):,}", *_format_statistics(grams, 0)]
        for name, group in groups.items()
        if (grams := _list_complete_weights(group))
    ]
    if not rows:
        return []
    columns = [TextColumn(), *(TextColumn(title, "numbers") for title in ("Burials", *_STATISTICS))]
    note = "Grams of bone over 2 mm, or as weighed unsieved. Burials: those with a total weight, of all such."
    contents: list[SummaryContent] = [TextTable(columns, rows, note=note)]
    if len(grams := _list_complete_weights(cremations)) >= _FEWEST_WEIGHTS_TO_CHART:
        contents.append(
            Histogram("Burials by weight of bone", grams, f"Grams, in the {len(grams):,} with a total weight")
        )
    return contents


def _list_complete_weights(assessments: Sequence[Assessment]) -> list[float]:
    totals = (compute_total_weight(one.burial.weights) for one in assessments if one.burial.weights)
    return [total.grams for total in totals if total.complete and total.grams is not None]


def _format_statistics(values: Sequence[float], places: int) -> list[str]:
    """Return the cells under `_STATISTICS`."""
    spread = f"{stdev(values):,.{places}f}" if len(values) > 1 else "–"
    return [f"{fmean(values):,.{places}f}", spread, *(f"{pick(values):,.{places}f}" for pick in (min, max))]
