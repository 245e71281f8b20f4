"""The groups by which the summary counts: rites, phases, sites, sexes and age classes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from fieldsex.age_classes import AGE_SCHEMES, VAGUE_AGES
from fieldsex.parsing.ages import OLDEST_AGE
from fieldsex.records.burial import natural_order
from fieldsex.reports.people import CountedPerson
from fieldsex.reports.phrases import format_site_name, sort_for_catalogue
from fieldsex.reports.tally import SEX_GROUPS
from fieldsex.results import Assessment

Groups = dict[str, list[Assessment]]  # by the name that is printed

_RITE_NAMES = {"cremation": "Cremated", "inhumation": "Inhumed", "disarticulated": "Loose bone", "": "No rite"}


def group_by_rite(assessments: Sequence[Assessment]) -> Groups:
    groups = {name: [one for one in assessments if one.burial.rite == rite] for rite, name in _RITE_NAMES.items()}
    return {name: group for name, group in groups.items() if group}


def group_by_phase(assessments: Sequence[Assessment]) -> Groups:
    """Return no groups if no burial has a phase. One site's phase 2 is not another's, so sites are kept apart."""
    if not any(one.burial.phase for one in assessments):
        return {}
    by_phase = defaultdict(list)
    for one in assessments:
        by_phase[one.burial.site.code if one.burial.phase else "", one.burial.phase].append(one)
    has_several_sites = len({site for site, phase in by_phase if phase}) > 1
    groups = {}
    for site, phase in sorted(by_phase, key=lambda key: (not key[1], natural_order(key[0]), natural_order(key[1]))):
        name = f"{site}, phase {phase}" if has_several_sites and site else f"Phase {phase}"
        groups[name if phase else "No phase"] = by_phase[site, phase]
    return groups


def group_by_site(assessments: Sequence[Assessment]) -> Groups:
    groups = defaultdict(list)
    for one in sort_for_catalogue(assessments):
        groups[format_site_name(one.burial.site)].append(one)
    return dict(groups)


def list_summary_groups(assessments: Sequence[Assessment]) -> Groups:
    """Return each rite, and then each phase of each rite. Cremated and unburnt bone are never pooled in a rate."""
    groups = {}
    for rite, own in group_by_rite(assessments).items():
        groups[rite] = own
        if len(phases := group_by_phase(own)) > 1:
            groups |= {f"{rite}: {phase}": part for phase, part in phases.items()}
    return groups


def name_sex_group(word: str) -> str:
    """Return "male", "female" or "unsexed"."""
    return next(name for name, words in SEX_GROUPS.items() if word in words)


def list_age_classes(schemes: Collection[str]) -> list[str]:
    """Return the classes of these schemes from the youngest, and then those for people who fit no one class."""
    classes = {age_class for scheme in schemes for age_class in AGE_SCHEMES[scheme]}
    return [*(one.name for one in sorted(classes, key=lambda one: (one.low, one.high))), *VAGUE_AGES]


def count_age_by_sex(people: Sequence[CountedPerson]) -> dict[str, Counter[str]]:
    """Count the people of each age class that occurs by their final sex."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for person in people:
        counts[person.age_class][person.final_sex] += 1
    return {name: counts[name] for name in list_age_classes(AGE_SCHEMES) if name in counts}


def describe_age_classes(assessments: Sequence[Assessment]) -> str:
    """Define the classes of each scheme that is in use."""
    sentences = []
    for scheme in dict.fromkeys(one.burial.site.age_classes for one in assessments):
        perinate, *others = AGE_SCHEMES[scheme]
        spans = [
            f"{name} {int(low)} and over" if high >= OLDEST_AGE else f"{name} {int(low)} to {high:g}"
            for name, low, high in others
        ]
        sentences.append(f"Age classes after {scheme}, in years: {perinate.name} around birth, {', '.join(spans)}.")
    sentences.append("A person is classed by the middle of their age range. Unclassed people fit no one class.")
    return " ".join(sentences)
