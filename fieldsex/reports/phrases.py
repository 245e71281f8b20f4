"""The names, numbers and short sentences that reports and the app share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.formatting import capitalise, format_count, join_first_few
from fieldsex.records.burial import CONDITION_OF_RITE, Burial, Fragment, Measurement, natural_order
from fieldsex.records.observations import format_observation
from fieldsex.records.site import Site
from fieldsex.results import (
    BASIS_NAMES,
    MIXED,
    NOT_ASSESSABLE,
    Assessment,
    Estimate,
    PartialEstimate,
    SiteFit,
    describe_reference,
    format_probability,
)


def sort_for_catalogue(assessments: Iterable[Assessment]) -> list[Assessment]:
    """Sort by site and then by label, as people would: 2, 10, 10a."""
    return sorted(assessments, key=lambda one: (natural_order(one.burial.site.code), natural_order(one.burial.label)))


def sort_site_fits(sites: Mapping[str, SiteFit]) -> list[SiteFit]:
    return [sites[code] for code in sorted(sites, key=natural_order)]


def format_number(value: float) -> str:
    """Write a typed value as it was typed, to a hundredth, and a computed one to three or four digits."""
    size = abs(value)
    if not 0.1 <= size < 1e9:
        return f"{value:.3g}"
    if size >= 1000:
        return f"{value:.0f}"
    return f"{round(value, 2 if size < 100 or round(value, 2) == value else 1):g}"


def format_value(take: Measurement) -> str:
    """Write a measurement or a score without its unit. An unreadable one is blank."""
    if take.value is None:
        return ""
    is_score = MEASUREMENT_TYPES[take.key].is_score
    return format_observation(take.value, take.key) if is_score else format_number(take.value)


def format_sex_result(sex: str, p_male: float | None) -> str:
    """Write the word that a method gave, with the probability of the likelier sex: "F? (84% female)"."""
    return sex if p_male is None else f"{sex} ({format_likelier_sex(p_male)})"


def format_likelier_sex(p_male: float) -> str:
    """Write the probability of the likelier sex: "84% female"."""
    return f"{format_probability(p_male)} male" if p_male >= 0.5 else f"{format_probability(1 - p_male)} female"


def format_site_name(site: Site) -> str:
    return f"{site.name} ({site.code})" if site.name and site.code else site.name or f"Site {site.code or 'not named'}"


def list_sites(assessments: Iterable[Assessment]) -> list[Site]:
    return list({one.burial.site.code: one.burial.site for one in assessments}.values())


def describe_site_warnings(burials: Iterable[Burial]) -> list[str]:
    sites = {burial.site.code: burial.site for burial in burials}.values()
    return [f"{format_site_name(site)}: {warning}" for site in sites for warning in site.unsettled]


def describe_open_conflicts(assessments: Sequence[Assessment]) -> list[str]:
    """Return what a reader of these results must be told of the season's conflicts and of its sites' settings."""
    disputed = [one.burial for one in assessments if one.burial.unsettled]
    conflicts = (
        f"{format_count(sum(len(burial.unsettled) for burial in disputed), 'conflict')} between two entries, in "
        f"{'burial' if len(disputed) == 1 else 'burials'} {join_first_few(burial.label for burial in disputed)}, "
        "still to be settled: what is in dispute is left blank or not scored."
    )
    return ([conflicts] if disputed else []) + describe_site_warnings(one.burial for one in assessments)


def find_usual_condition(burial: Burial) -> str:
    """Return the condition that the rite implies, or else the one that all the bones share, or else a blank."""
    conditions = {burial.condition_of(fragment) for fragment in burial.fragments}
    return CONDITION_OF_RITE.get(burial.rite) or (conditions.pop() if len(conditions) == 1 else "")


def format_burial_name(burial: Burial, with_site: bool) -> str:
    name = burial.label if burial.label.casefold().startswith("burial ") else f"burial {burial.label}"
    return f"{burial.site.code}, {name}" if with_site and burial.site.code else capitalise(name)


def format_reference_name(name: str) -> str:
    return describe_reference(name).capitalize()


def format_bone_name(fragment: Fragment) -> str:
    name = f"{fragment.side} {ELEMENTS[fragment.element].name}".strip()
    return f"{name} [{fragment.number}]" if fragment.number else name


def format_animal_bone(fragment: Fragment) -> str:
    return f"animal bone ({fragment.species})"


def format_final_sex(estimate: Estimate) -> str:
    """Write the final sex and what it rests on: "F (DNA or peptides)"."""
    if estimate.final_sex_basis == "estimate" and estimate.sex in (MIXED, NOT_ASSESSABLE):
        return estimate.sex
    return f"{estimate.final_sex} ({BASIS_NAMES[estimate.final_sex_basis]})"


def describe_confirmations(burial: Burial) -> Iterator[tuple[Fragment, str]]:
    """Yield a sentence for each value whose flag was settled by confirming it."""
    for fragment in burial.fragments:
        for take in fragment.measurements:
            if take.status == "confirmed" and take.value is not None:
                kind = MEASUREMENT_TYPES[take.key]
                value = format_value(take) if kind.is_score else f"{format_value(take)} {kind.unit}".strip()
                yield fragment, f"The {kind.name} of the {format_bone_name(fragment)} was confirmed as {value}."


def format_part(part: PartialEstimate) -> str:
    """Write one of an estimate's `parts`: "left radius head: M (95% male)"."""
    probability = "" if part.p_male is None else f" ({format_probability(part.p_male)} male)"
    return f"{part.name}: {part.sex}{probability}"
