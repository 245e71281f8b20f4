"""The account of methods, written from what the findings really used."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from fieldsex import __version__
from fieldsex.assessment import Findings
from fieldsex.formatting import format_count
from fieldsex.methods.cards import SHIPPED_MODELS, Card, list_cards, read_card
from fieldsex.reports.calibration_text import advise_on_one_sex, describe_calibration
from fieldsex.reports.phrases import METHOD_NAMES, describe_site_warnings, sort_site_fits
from fieldsex.results import METHODS, Estimate, SiteFit, describe_reference

CARD_LABELS = ("Source", "Sample", "Limits")
_FIGURES = {"n": "n", "accuracy": "Correct", "male": "Men", "female": "Women", "wrong_when_sure": "Wrong at ≥95%"}
_FINAL_SEX = (
    "Each person is counted under the osteologist's conclusion, else DNA or peptides, else a table's recorded sex, "
    "else morphology, else the metric estimate from the bones. Evidence that names no sex gives way to the next, but "
    "a conclusion always stands. Where two lines of evidence disagree, each at 90% or firmer, the person is flagged."
)
_MODEL = (
    "The metric estimates are those of the fieldsex model, which describes each sex by one multivariate normal "
    "distribution of log measurements. It takes all "
    "of a person's measurements together and allows for their correlation, so that two sides or two takes do not "
    "count as twice the evidence. Missing measurements are not imputed. Calcined and unburnt bone are never pooled."
)
_COMBINED = (
    "Where several references score one person, their log-odds are weighted by their correlation. That between scanned "
    "bones is measured; that between a scan and callipers is assumed."
)
_CALIBRATED = (
    "In an estimate marked as calibrated, the reference is shifted to the size of the site's own people, leaving out "
    "mixed and flagged burials. Sites of one region that are assessed together also inform each other, as far as "
    "their sizes agree. Known sexes anchor the shift, but a person's own never informs their estimate. "
    "The published methods are not calibrated, and "
    "the accuracies below are without calibration unless they say so."
)
_LEVELS = (
    "The first level that holds gives a bone's call: 1, a voter is certain and the network agrees; 2, voters at 90% or "
    "more decide; 3, the network or weaker voters decide. Level 4 is for a bone that is not typical of the training "
    "bones. The probability is how often that level is right; of several bones, the surest speaks for the person, "
    "lessened by any that disagrees."
)
_WORDS = (
    "M or F means a probability of at least 90%, M? or F? at least 80%, and M?? or F?? at least the site's "
    "threshold; below the threshold a person is ambiguous. Non-adults, charred bone, and values that are estimated, "
    "pathological, implausible or in conflict are recorded but not scored. A person with no age is assumed to be "
    "adult, unless their bones are too small for one."
)
_MNI = (
    "Within each burial and each exclusive age class, the MNI is the greatest number of people that any one landmark "
    "needs, allowing for sides and counting refitted pieces once. The age classes are then added, and the MNI is "
    "never below the number of recorded individuals. Bones that cannot be one person's are called mixed and are not "
    "pooled. Flags for a mismatch of size or of a pair are statistical: they do not raise the MNI."
)
_LIMITS = (
    "A metric estimate reads sex from size. It is a probability, not a determination, and says nothing of gender. "
    "Where a population is larger or smaller than the reference, the estimates lean toward one sex, and accuracy is "
    "lower than the figures measured for the reference. The absence of a flag does not show that a burial holds one "
    "person. The total MNI assumes that nobody lies in more than one burial."
)
_CREMATION = (
    "The cremation model has not been tested on real cremations. It rests on published means and spreads, with "
    "correlations borrowed from unburnt bone, and its accuracy is known from simulation only."
)


class Topic(NamedTuple):
    title: str
    paragraphs: list[str]
    accuracy: list[list[str]] | None = None  # a table, its titles first


def describe_methods(findings: Findings) -> list[Topic]:
    estimates = [estimate for one in findings for estimate in one.estimates]
    references = _references(findings)
    published = Counter(method for estimate in estimates for method in estimate.published)
    calcined = any((name, folder) == ("calcined", SHIPPED_MODELS) for name, folder in references)
    topics = [Topic("Sex", [_FINAL_SEX, *_headline(estimates), _WORDS])]
    if findings.sites:
        calibrated = [_CALIBRATED] * any(estimate.calibrated for estimate in estimates)
        calibrated += advise_on_one_sex(findings.sites)
        topics.append(
            Topic(
                "Settings", [*_settings(sort_site_fits(findings.sites)), *describe_site_warnings(findings), *calibrated]
            )
        )
    for (name, folder), uses in references.items():
        own = "" if folder == SHIPPED_MODELS else f", the user's own ({folder.name})"
        topics.append(describe_card(f"Reference: {describe_reference(name)}{own}", read_card(name, folder), uses))
    for name in (name for name in METHODS if name in published):
        topics.append(describe_card(f"Published method: {METHOD_NAMES[name]}", read_card(name), published[name]))
        if name == "longbone_ensemble":
            topics[-1].paragraphs.insert(1, _LEVELS)
    mismatch = read_card("commingling")
    libraries = ["numpy", "onnxruntime"] if published.keys() & {"patella_stack", "longbone_ensemble"} else ["numpy"]
    software = f"fieldsex {__version__}, with {' and '.join(f'{name} {version(name)}' for name in libraries)}."
    return [
        *topics,
        Topic("Minimum number of individuals", [_MNI, f"Mismatches: {mismatch.source} {mismatch.limits}"]),
        Topic("Software", [software]),
        Topic("Limits", [_CREMATION, _LIMITS] if calcined else [_LIMITS]),
    ]


def _headline(estimates: list[Estimate]) -> Iterator[str]:
    used = Counter(estimate.method for estimate in estimates if estimate.p_male is not None or estimate.n_measurements)
    if not used:
        yield "No individual had measurements that could be scored."
    for method in used:
        if method == "fieldsex":
            yield _MODEL
            if any(len(estimate.references) > 1 and estimate.p_male is not None for estimate in estimates):
                yield _COMBINED
        else:
            yield f"The metric estimates are those of a published method, described below: {METHOD_NAMES[method]}."


def _references(findings: Findings) -> Counter[tuple[str, Path]]:
    """How many estimates each reference served, by its name and the folder that it came from."""
    own = {
        code: dict.fromkeys(list_cards(Path(fit.site.reference)), Path(fit.site.reference))
        for code, fit in findings.sites.items()
        if fit.site.reference
    }
    return Counter(
        (name, own.get(one.burial.site.code, {}).get(name, SHIPPED_MODELS))
        for one in findings
        for estimate in one.estimates
        for name in estimate.references
        if estimate.method == "fieldsex"
    )


def _settings(fits: list[SiteFit]) -> Iterator[str]:
    """Sites with the same settings share a paragraph."""
    alike = defaultdict(list)
    for fit in fits:
        threshold, men = fit.site.threshold * 100, fit.site.prior_male * 100
        rest = f"The threshold is {threshold:g}%, and the expected share of men {men:g}%."
        alike[describe_calibration(fit).removeprefix(f"Site {fit.site.code}: "), rest].append(fit)
    for (used, rest), same in alike.items():
        codes = "; ".join(fit.site.code for fit in same)
        yield f"Sites {codes}: {used} {rest}" if len(same) > 1 else f"{describe_calibration(same[0])} {rest}"


def describe_card(title: str, card: Card, uses: int = 0) -> Topic:
    about = [_sentence(card.title) + (f" Used for {format_count(uses, 'estimate')}." if uses else "")]
    facts = zip(CARD_LABELS, (card.source, card.sample, card.limits), strict=True)
    about += [f"{label}: {_sentence(fact)}" for label, fact in facts if fact]
    checks = {check: figures for check, figures in card.accuracy.items() if figures.get("accuracy") is not None}
    keys = [key for key in _FIGURES if any(figures.get(key) is not None for figures in checks.values())]
    rows = [[check, *(_shown(key, figures.get(key)) for key in keys)] for check, figures in checks.items()]
    return Topic(title, about, [["Check", *(_FIGURES[key] for key in keys)], *rows] if rows else None)


def _shown(key: str, figure: float | None) -> str:
    return "–" if figure is None else f"{figure:,}" if key == "n" else f"{figure:.1%}"


def _sentence(words: str) -> str:
    return words if words.endswith(".") else f"{words}."
