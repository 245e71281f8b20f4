"""What the catalogue's summary says: who was found, by age, sex and site."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from fieldsex.assessment import Findings
from fieldsex.formatting import format_count
from fieldsex.records.burial import RITES
from fieldsex.reports.content import Strong, TextColumn, TextTable
from fieldsex.reports.phrases import format_site_name, sort_site_fits
from fieldsex.reports.tally import SEX_GROUPS, Tally, count_people
from fieldsex.results import Assessment

_RITE_NOUNS = {"disarticulated": "disarticulated context"}


def describe_season(assessments: Sequence[Assessment], tally: Tally) -> str:
    """Return the summary's opening paragraph."""
    if not tally.burials:
        return "No burial is recorded."
    fragments = [fragment for assessment in assessments for fragment in assessment.burial.fragments]
    human = [fragment for fragment in fragments if not fragment.species]
    sentences = [
        f"This catalogue describes {_count_burials_by_rite(assessments)}, with "
        f"{format_count(len(human), 'bone or fragment', 'bones and fragments')} and "
        f"{format_count(sum(len(fragment.measurements) for fragment in human), 'measurement')}."
    ]
    if animal := len(fragments) - len(human):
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
        flags = format_count(tally.open_flags, "flag is", "flags are")
        sentences.append(f"In {format_count(flagged, 'burial')}, {flags} still open.")
    else:
        sentences.append("No flag is open.")
    return " ".join(sentences)


def _count_burials_by_rite(assessments: Sequence[Assessment]) -> str:
    counts = Counter[str](assessment.burial.rite for assessment in assessments)
    rites = [format_count(counts[rite], _RITE_NOUNS.get(rite, rite)) for rite in RITES if counts[rite]]
    if rites and counts[""]:
        rites.append(f"{counts['']:,} with no rite recorded")
    burials = format_count(len(assessments), "burial")
    return f"{burials} ({', '.join(rites)})" if rites else burials


def tabulate_age_by_sex(tally: Tally) -> TextTable:
    """Count the people of each age class under each word for sex."""
    sexes = (*SEX_GROUPS["male"], *reversed(SEX_GROUPS["female"]), *SEX_GROUPS["unsexed"])

    def format_counts(age: str | None) -> list[str]:
        counts = [tally.count(sex, age=age) for sex in sexes]
        return [*(f"{count:,}" if count else "–" for count in counts), Strong(f"{sum(counts):,}")]

    note = (
        f"{tally.basis} A question mark is a degree of doubt. Mixed: people whose bones lie together and have not "
        "been sorted. Not assessable: people with no sex on record who are not adult, have nothing that can be scored, "
        "or are known only from stray or unassigned bones. People who are not aged are scored as adults, unless they "
        "may be children."
    )
    columns = [TextColumn("Age"), *(TextColumn(title.capitalize(), "numbers") for title in (*sexes, "Total"))]
    rows = [[age.capitalize() or "Not aged", *format_counts(age)] for age in tally.ages]
    return TextTable(columns, rows, [[Strong(cell) for cell in ("All ages", *format_counts(None))]], note=note)


def tabulate_sites(findings: Findings) -> TextTable:
    """Count each site's burials, people and open flags."""
    by_site = defaultdict(list)
    for assessment in findings:
        by_site[assessment.burial.site.code].append(assessment)
    rows = []
    for fit in sort_site_fits(findings.sites):
        tally = count_people(by_site[fit.site.code])
        counts = (tally.burials, tally.mni, *(tally.count(*sexes) for sexes in SEX_GROUPS.values()), tally.open_flags)
        rows.append([format_site_name(fit.site), *(f"{count:,}" for count in counts)])
    titles = ("Burials", "MNI", "Male", "Female", "Unsexed", "Open flags")
    return TextTable([TextColumn("Site"), *(TextColumn(title, "numbers") for title in titles)], rows)
