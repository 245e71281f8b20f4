"""A report's Methods section, which describes only the models and settings that were used."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from fieldsex import __version__
from fieldsex.assessment import Findings
from fieldsex.assessment.settings import load_references
from fieldsex.formatting import format_count
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.cards import SHIPPED_MODELS, Card, list_cards, read_card
from fieldsex.methods.published import stature_equations
from fieldsex.methods.registry import find_card, find_title, list_methods, load_methods
from fieldsex.methods.trait_sex import MODEL_NAMES
from fieldsex.reports.bibliography import list_stature_equations, list_works
from fieldsex.reports.calibration_text import state_calibration_caveat
from fieldsex.reports.phrases import describe_site_warnings, sort_site_fits
from fieldsex.results import Estimate, SiteFit, describe_reference

NO_FIGURE = "–"
_ACCURACY_COLUMNS = {
    "n": "n",
    "accuracy": "Correct",
    "male": "Men",
    "female": "Women",
    "wrong_when_sure": "Wrong at ≥95%",
    "rmse": "Typical error, years",
    "coverage": "In the interval",
}
BIBLIOGRAPHY = "Bibliography"
_FINAL_SEX = (
    "Each person is counted under the osteologist's conclusion, else DNA or peptides, else a table's recorded sex, "
    "else morphology, else the estimate from the bones. Indeterminate evidence is skipped, but the osteologist's "
    "conclusion is used even when it is indeterminate. Where two lines of evidence disagree, each with a probability "
    "of at least 90%, the person is flagged."
)
_MODEL = (
    "The metric estimates are those of the fieldsex model, which describes each sex by one multivariate normal "
    "distribution of log measurements. It takes all of a person's measurements together and allows for their "
    "correlation, so that two sides or repeated measurements do not count as twice the evidence. Missing measurements "
    "are not imputed. Calcined and unburnt bone are never pooled."
)
_ALL_EVIDENCE = (
    "Scores of the pelvis and skull are read by a graded-trait model. The pelvis, the skull and size are combined in "
    "one probability, and an entry also gives what each says alone. People sexed by the pelvis anchor their site's "
    "size. Of this evidence, only Bruzek's traits and the measurements of hip and limbs were tested on documented sex."
)
_COMBINED = (
    "Where several references score one person, their log-odds are weighted by their correlation. The correlation "
    "between scanned bones was measured; the correlation between other lines of evidence is partly assumed."
)
_AGE_AND_STATURE = (
    "Estimates of age and stature are given with 95% intervals. A recorded age outranks an estimate. No stature is "
    "estimated from calcined bone, from a child, or from an estimated or pathological length."
)
_RECORDING = (
    "Recording is after Buikstra & Ubelaker (1994) and Brickley & McKinley (2004). Teeth have their FDI numbers. "
    "Completeness counts each part of the body equally. Tooth wear is recorded, and is not used for age."
)
_CALIBRATED = (
    "In an estimate marked as calibrated, the reference is shifted to the size of the site's own people, leaving out "
    "mixed and flagged burials. Sites of one region that are assessed together also inform each other, as far as "
    "their sizes agree. Known sexes anchor the shift, but a person's own never informs their estimate. "
    "The published methods are not calibrated, and "
    "the accuracies below are without calibration unless they say so."
)
_SEX_CATEGORIES = (
    "M or F means a probability of at least 90%, M? or F? at least 80%, and M?? or F?? at least the site's "
    "threshold; below the threshold a person is ambiguous. Non-adults, charred bone, and values that are estimated, "
    "pathological, implausible or in conflict are recorded but not scored. A person with no age is assumed to be "
    "adult, unless their bones are too small for one."
)
_MNI = (
    "Within each burial and each exclusive age class, the MNI is the count of the most often repeated "
    "landmark, allowing for sides and counting refitted pieces once. The age classes are then added, and the MNI is "
    "never below the number of recorded individuals. Bones that cannot be one person's are called mixed and are not "
    "pooled. Flags for a mismatch of size or of a pair are statistical: they do not raise the MNI."
)
_LIMITS = (
    "An estimate of sex is a probability, not a determination, and says nothing of gender. "
    "Where a population is larger or smaller than the reference, estimates from size lean toward one sex, and "
    "accuracy is lower than the figures measured for the reference. The absence of a flag does not show that a burial "
    "holds one person. The total MNI assumes that nobody lies in more than one burial."
)
_CREMATION = (
    "The cremation model has not been tested on real cremations. It rests on published means and spreads, with "
    "correlations borrowed from unburnt bone, and its accuracy is known from simulation only."
)


class Topic(NamedTuple):
    """One titled part of the Methods section."""

    title: str
    paragraphs: Sequence[str]
    facts: Sequence[tuple[str, str]] = ()  # a card's source, sample and limits, each as (label, text)
    accuracy: Sequence[Sequence[str]] = ()  # a table own_reference_note first row is its headers

    def list_all_paragraphs(self) -> list[str]:
        """Return the paragraphs, and then the facts as paragraphs too."""
        return [*self.paragraphs, *(f"{label}: {text}" for label, text in self.facts)]


def describe_methods(findings: Findings) -> list[Topic]:
    """Return the parts of the Methods section in order. The last is the bibliography."""
    estimates = [estimate for assessment in findings for estimate in assessment.estimates]
    topics = [Topic("Sex", [_FINAL_SEX, *_describe_methods_used(estimates), _SEX_CATEGORIES])]
    if findings.sites:
        settings = [
            *_describe_settings(sort_site_fits(findings.sites)),
            *describe_site_warnings(one.burial for one in findings),
        ]
        if any(estimate.calibrated for estimate in estimates):
            settings.append(_CALIBRATED)
        topics.append(Topic("Settings", settings + state_calibration_caveat(findings.sites)))
    cards = []
    reference_uses = _count_reference_uses(findings)
    for (name, folder), uses in reference_uses.items():
        cards.append(read_card(name, folder))
        own_reference_note = "" if folder == SHIPPED_MODELS else f", the user's own ({folder.name})"
        topics.append(describe_card(f"Reference: {describe_reference(name)}{own_reference_note}", cards[-1], uses))
    method_uses = Counter(name for estimate in estimates for name in estimate.published)
    methods = [method for method in list_methods() if method_uses[method.name]]
    for method in methods:
        title, card = f"Published method: {method.title}", find_card(method.name)
        cards.append(card)
        topics.append(describe_card(title, card, method_uses[method.name], method.explanation))
    ranges = (found for one in estimates for found in (one.age_estimate, one.stature_cm) if found)
    if model_uses := Counter(found.model for found in ranges if found.model):
        topics.append(Topic("Age and stature", [_AGE_AND_STATURE]))
    for name, uses in sorted(model_uses.items()):
        cards.append(find_card(name))
        if name == stature_equations.MODEL:  # its card names every set of equations
            cards[-1] = replace(cards[-1], source="; ".join(list_stature_equations(findings)))
        topics.append(describe_card(f"Model: {name.replace('_', ' ')}", cards[-1], uses))
    if any(one.burial.inventories or one.burial.teeth or one.burial.lesions for one in findings):
        topics.append(Topic("Recording", [_RECORDING]))
    works = list_works(findings, cards)
    libraries = dict.fromkeys(["numpy", *(library for method in methods for library in method.libraries)])
    software = f"fieldsex {__version__}, with {' and '.join(f'{name} {version(name)}' for name in libraries)}."
    commingling_card = read_card("commingling")
    return [
        *topics,
        Topic(
            "Minimum number of individuals", [_MNI, f"Mismatches: {commingling_card.source} {commingling_card.limits}"]
        ),
        Topic("Software", [software]),
        Topic("Limits", [_CREMATION, _LIMITS] if ("calcined", SHIPPED_MODELS) in reference_uses else [_LIMITS]),
        *([Topic(BIBLIOGRAPHY, works)] if works else []),
    ]


def describe_card(title: str, card: Card, uses: int = 0, explanation: str = "") -> Topic:
    """Return what a model's card says. `uses` is the number of estimates that the model served."""
    opening = _add_full_stop(card.title) + (f" Used for {format_count(uses, 'estimate')}." if uses else "")
    facts = {"Source": card.source, "Sample": card.sample, "Limits": card.limits}
    checks = {check: figures for check, figures in card.accuracy.items() if _is_accuracy_check(figures)}
    keys = [key for key in _ACCURACY_COLUMNS if any(figures.get(key) is not None for figures in checks.values())]
    rows = [[check, *(_format_statistic(key, figures.get(key)) for key in keys)] for check, figures in checks.items()]
    return Topic(
        title,
        [opening, explanation] if explanation else [opening],
        [(label, _add_full_stop(fact)) for label, fact in facts.items() if fact],
        [["Check", *(_ACCURACY_COLUMNS[key] for key in keys)], *rows] if rows else (),
    )


def collect_cards(own_references: Path | None = None) -> list[Card]:
    """Return the cards in a folder that `train` wrote or, with none, those of every model and method.

    The references come first, and the rest by name.
    """
    load_references(str(own_references or ""))  # which refuses a folder that is damaged or holds no reference
    folder = own_references or SHIPPED_MODELS
    cards = {name: read_card(name, folder) for name in list_cards(folder)}
    if own_references is None:
        cards |= {name: find_card(name) for name in load_methods()}
    return [cards[name] for name in dict.fromkeys([*MODEL_NAMES, *sorted(cards)]) if name in cards]


def _describe_methods_used(estimates: list[Estimate]) -> Iterator[str]:
    names = dict.fromkeys(one.method for one in estimates if one.p_male is not None or one.n_measurements)
    if not names:
        yield "No individual had measurements that could be scored."
    for name in names:
        if name != HEADLINE_METHOD:
            yield f"The metric estimates are those of a published method, described below: {find_title(name)}."
            continue
        yield _MODEL
        if any(line.name != "size" for estimate in estimates for line in estimate.evidence):
            yield _ALL_EVIDENCE
        if any(_combines_a_scan(estimate) for estimate in estimates):
            yield _COMBINED


def _combines_a_scan(estimate: Estimate) -> bool:
    is_scanned = any(name.startswith("sections_") for name in estimate.references)
    return is_scanned and len(estimate.references) > 1 and estimate.p_male is not None


def _count_reference_uses(findings: Findings) -> Counter[tuple[str, Path]]:
    """Count the estimates that each reference served, by its name and the folder that it came from."""
    own_folders = {
        code: dict.fromkeys(list_cards(Path(fit.site.reference)), Path(fit.site.reference))
        for code, fit in findings.sites.items()
        if fit.site.reference
    }
    return Counter(
        (name, own_folders.get(assessment.burial.site.code, {}).get(name, SHIPPED_MODELS))
        for assessment in findings
        for estimate in assessment.estimates
        for name in estimate.references
        if estimate.method == HEADLINE_METHOD
    )


def _describe_settings(fits: list[SiteFit]) -> Iterator[str]:
    """Yield a paragraph for each site. Sites of which the same would be said share one."""
    fits_by_description = defaultdict(list)
    for fit in fits:
        threshold, men = fit.site.threshold * 100, fit.site.prior_male * 100
        shares = f"The threshold is {threshold:g}%, and the expected share of men {men:g}%."
        fits_by_description[fit.description_without_title if fit.site.code else fit.description, shares].append(fit)
    for (description, shares), group in fits_by_description.items():
        if len(group) > 1:
            yield f"Sites {'; '.join(fit.site.code for fit in group)}: {description} {shares}"
        else:
            yield f"{group[0].description} {shares}"


def _is_accuracy_check(figures: Mapping[str, object]) -> bool:
    return figures.get("accuracy") is not None or figures.get("rmse") is not None


def _format_statistic(key: str, figure: float | None) -> str:
    return NO_FIGURE if figure is None else format(figure, {"n": ",", "rmse": ".2f"}.get(key, ".1%"))


def _add_full_stop(words: str) -> str:
    return words if words.endswith(".") else f"{words}."
