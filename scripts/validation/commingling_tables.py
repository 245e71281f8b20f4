"""The accuracy page's section on the mismatch flags, on pairing and on sorting."""

from collections.abc import Iterator

import numpy as np

from fieldsex.assessment.settings import load_references
from fieldsex.commingling.mismatch import find_mismatches
from scripts.models.build_commingling import DESIGNS, average_figures, fit_cremation_checker, fit_held_out
from scripts.models.sources import load_reference_people
from scripts.validation import known_burials as burials
from scripts.validation.markdown import format_table
from scripts.validation.mixtures import mix_burials, sort_and_score, summarise_sorting
from scripts.validation.simulated_cremations import simulate_cemeteries

SPLITS = 20
SIZES = (2, 4, 8, 15)
FLAG_FIGURES = {
    "false_alarms": "Single people flagged",
    "found": "Strangers found",
    "found_of_other_sex": "Of the other sex",
    "named": "Right bone named",
}
SORTING_FIGURES = {
    "right": "Right",
    "chance": "By chance",
    "claimed": "Mean probability",
    "placed": "Assigned",
    "right_when_placed": "Right among those",
}


def write_commingling_section() -> Iterator[str]:
    """Yield the paragraphs and tables on commingling."""
    rng = np.random.default_rng(0)
    cremations, splits = fit_cremation_checker(rng), [fit_held_out(seed) for seed in range(SPLITS)]
    checkers = [checker for checker, _ in splits]
    yield (
        f"Real bones are Goldman's: the mean of {SPLITS} splits, each with a third of the sites held out from both "
        "the fit and the threshold. Implausible values are left out, as in use. A stranger is one bone exchanged for "
        "a neighbour's from the same site."
    )
    yield (
        "**No real cremations were available.** Simulated ones follow the published means and SDs, resampled at their "
        "sample sizes, with an assumed correlation between bones. The threshold is set over correlations from "
        "0.3 to 0.7."
    )
    yield format_table(["Burial", *FLAG_FIGURES.values()], _measure_flags(checkers, cremations, rng))
    yield from _write_false_alarms(splits, rng)
    yield from _write_pairs(checkers, cremations, rng)
    yield _describe_scans(rng)
    yield from _write_sorting(checkers, cremations, rng)


def _measure_flags(checkers, cremations, rng):
    """Yield a row for each kind of burial: how often it is flagged with and without a stranger's bone."""
    for title, design in DESIGNS.items():
        figures = average_figures(checker.try_design(*design, rng) for checker in checkers)
        yield [title, *map(figures.get, FLAG_FIGURES)]
    for correlation in (0.5, 0.3, 0.7):
        people = simulate_cemeteries(correlation, 200, rng)
        for n in (2, 4, 8) if correlation == 0.5 else (4,):
            figures = cremations.try_strangers(
                people, burials.sample_fragments(burials.break_bones(people), n, rng), rng
            )
            yield [f"Simulated cremation, {n} fragments, correlation {correlation}", *map(figures.get, FLAG_FIGURES)]


def _write_false_alarms(splits, rng):
    def measure_by_size(cases):
        for n in SIZES:
            trials = [
                checker.count_false_alarms(burials.sample_fragments(readings, n, rng)) for checker, readings in cases
            ]
            yield average_figures(trials)["false_alarms"] if min(trial["n"] for trial in trials) >= 30 else None

    recorded = [(checker, dict(burials.list_recording_styles(checker.people, rng))) for checker, _ in splits]
    rows = [
        [style.capitalize(), *measure_by_size([(checker, styles[style]) for checker, styles in recorded])]
        for style in recorded[0][1]
    ]
    modern = [(checker, people.readings()) for checker, people in splits]
    rows.append(["Other observers", *measure_by_size(modern)])
    yield format_table(["Single people flagged, by number of fragments", *map(str, SIZES)], rows)
    whole = average_figures(checker.count_false_alarms(readings) for checker, readings in modern)["false_alarms"]
    yield (
        "The last row is a third of the modern people, held out from the fit and never used for a threshold. With "
        f"all of each person's bones, {whole:.1%} of them are flagged."
    )


def _write_pairs(checkers, cremations, rng):
    yield "Left and right bones of two neighbours that pass as a pair, where 5% of true pairs are lost:"
    real = [[checker.try_wrong_pairs(bone, rng) for bone in burials.LONG_BONES] for checker in checkers]
    simulated = [cremations.try_wrong_pairs(bone, rng) for bone in burials.LONG_BONES[:3]]
    rows = [["Whole bones", *np.mean(real, axis=0).tolist()], ["Simulated cremations, joint ends", *simulated, None]]
    yield format_table(["Wrong pairs accepted", *(bone.capitalize() for bone in burials.LONG_BONES)], rows)


def _describe_scans(rng):
    """Check the flags on the people who have more than one scanned bone, that is, more than 31 values."""
    unburnt = [reference for reference in load_references() if reference.condition == "unburnt"]
    people = load_reference_people("sections_archaeological")
    readings = people.readings()
    flagged, compared = len(find_mismatches(readings, unburnt)), np.count_nonzero(readings.counts() > 31)
    mixed = [burials.swap_in_stranger(people, readings, rng)[0] for _ in range(SPLITS)]
    found = np.mean([len(find_mismatches(one, unburnt)) / np.count_nonzero(one.counts() > 31) for one in mixed])
    return (
        f"Among archaeological scans, to which nothing is fitted, {flagged} of {compared} single people are flagged "
        f"and {found:.0%} of strangers are found."
    )


def _write_sorting(checkers, cremations, rng):
    def sort_mixtures(checker, people, readings, size, rite, most):
        mixtures = mix_burials(people, readings, size, rite, rng)[:most]
        return [sort_and_score(burial, owner, [checker.reference], rng) for burial, owner in mixtures]

    def make_row(title, scored):
        return [title, len(scored), *map(summarise_sorting(np.concatenate(scored)).get, SORTING_FIGURES)]

    yield (
        "In sorting, a bone is right when its likeliest individual is the one who has most of its owner's bones. "
        "Chance is a random split that repeats no landmark."
    )
    complete = [burials.select_complete(checker.people, burials.LONG_BONES, 2) for checker in checkers]
    rows, real = [], []
    for size, bones, most in ((2, 8, 6), (3, 8, 4), (5, 8, 3), (20, 8, 1), (3, 4, 4)):
        scored = []
        for checker, people in zip(checkers, complete, strict=True):
            readings = burials.sample_fragments(people.readings(), bones, rng)
            scored += sort_mixtures(checker, people, readings, size, "inhumation", most)
        rows.append(make_row(f"{size} people, {bones} long bones each", scored))
        real += scored
    readings = burials.sample_fragments(burials.break_bones(cremations.people), 8, rng)
    for size in (2, 3, 5):
        scored = sort_mixtures(cremations, cremations.people, readings, size, "cremation", 120 // size)
        rows.append(make_row(f"{size} simulated cremations, 8 fragments each", scored))
    yield format_table(["Mixture", "Burials", *SORTING_FIGURES.values()], rows)

    probability, _, right, _ = np.concatenate(real).T
    band = np.digitize(probability, (0.5, 2 / 3, 0.8, 0.9, 0.97))
    rows = [
        [title, *(np.bincount(band, values) / np.bincount(band)).tolist()]
        for title, values in (("Mean probability", probability), ("Right", right))
    ]
    bands = ["Under 50", "50 to 67", "67 to 80", "80 to 90", "90 to 97", "Over 97"]
    yield format_table(["Real bones, by probability", *bands], rows)
