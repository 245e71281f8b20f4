"""Print the tables of docs/commingling.md. Needs FIELDSEX_REFERENCE_DATA, and about six minutes."""

import numpy as np
from check_sexing import heading, row

from fieldsex.assessment.settings import load_references
from fieldsex.commingling.mismatch import find_mismatches
from scripts.models.build_commingling import DESIGNS, average_figures, fit_cremation_checker, fit_held_out
from scripts.models.sources import load_reference_people
from scripts.validation import known_burials as burials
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


def flags(checkers, cremations, chance):
    heading("Burial", *FLAG_FIGURES.values())
    for title, design in DESIGNS.items():
        figures = average_figures(checker.designed(*design, chance) for checker in checkers)
        row(title, *map(figures.get, FLAG_FIGURES))
    for correlation in (0.5, 0.3, 0.7):
        people = simulate_cemeteries(correlation, 200, chance)
        for n in (2, 4, 8) if correlation == 0.5 else (4,):
            figures = cremations.trial(people, burials.sample_fragments(burials.break_bones(people), n, chance), chance)
            row(f"Simulated cremation, {n} fragments, correlation {correlation}", *map(figures.get, FLAG_FIGURES))


def false_alarms(splits, chance):
    def rates(cases):
        for n in SIZES:
            found = [checker.false_alarms(burials.sample_fragments(readings, n, chance)) for checker, readings in cases]
            yield average_figures(found)["false_alarms"] if min(figures["n"] for figures in found) >= 30 else ""

    heading("Single people flagged, by number of fragments", *map(str, SIZES))
    recorded = [(checker, dict(burials.list_recording_styles(checker.people, chance))) for checker, _ in splits]
    for mix in recorded[0][1]:
        row(mix.capitalize(), *rates([(checker, mixes[mix]) for checker, mixes in recorded]))
    modern = [(checker, people.readings()) for checker, people in splits]
    row("Other observers (modern.csv)", *rates(modern))
    whole = average_figures(checker.false_alarms(readings) for checker, readings in modern)["false_alarms"]
    print(f"\nOther observers, with all of each person's bones: {whole:.1%}")


def pairs(checkers, cremations, chance):
    heading("Wrong pairs accepted", *(bone.capitalize() for bone in burials.LONG_BONES))
    shares = [[checker.wrong_pairs_accepted(bone, chance) for bone in burials.LONG_BONES] for checker in checkers]
    row("Whole bones", *np.mean(shares, axis=0).tolist())
    row("Simulated cremations", *(cremations.wrong_pairs_accepted(bone, chance) for bone in burials.LONG_BONES[:3]), "")


def scans(chance):
    unburnt = [reference for reference in load_references() if reference.condition == "unburnt"]
    people = load_reference_people("sections_archaeological")
    readings = people.readings()
    compared = np.count_nonzero((~np.isnan(people.values)).sum(axis=(1, 2)) > 31)
    print(f"\nScans: {len(find_mismatches(readings, unburnt))} of {compared} single people flagged")
    mixed = [burials.swap_in_stranger(people, readings, chance)[0] for _ in range(SPLITS)]
    found = np.mean([len(find_mismatches(one, unburnt)) / np.count_nonzero(one.counts() > 31) for one in mixed])
    print(f"Scans: {found:.0%} of strangers found")


def sorting(checkers, cremations, chance):
    def sort(checker, people, readings, size, rite, most):
        some = mix_burials(people, readings, size, rite, chance)[:most]
        return [sort_and_score(burial, owner, [checker.reference], chance) for burial, owner in some]

    def report(title, found):
        row(title, len(found), *map(summarise_sorting(np.concatenate(found)).get, SORTING_FIGURES))
        return found

    heading("Mixture", "Burials", *SORTING_FIGURES.values())
    whole, real = [burials.select_complete(checker.people, burials.LONG_BONES, 2) for checker in checkers], []
    for size, bones, most in ((2, 8, 6), (3, 8, 4), (5, 8, 3), (20, 8, 1), (3, 4, 4)):
        found = [
            one
            for checker, people in zip(checkers, whole, strict=True)
            for one in sort(
                checker, people, burials.sample_fragments(people.readings(), bones, chance), size, "inhumation", most
            )
        ]
        real += report(f"{size} people, {bones} long bones each", found)
    readings = burials.sample_fragments(burials.break_bones(cremations.people), 8, chance)
    for size in (2, 3, 5):
        found = sort(cremations, cremations.people, readings, size, "cremation", 120 // size)
        report(f"{size} simulated cremations, 8 fragments each", found)

    probability, _, right, _ = np.concatenate(real).T
    band = np.digitize(probability, (0.5, 2 / 3, 0.8, 0.9, 0.97))
    heading("Real bones, by probability", "Under 50", "50 to 67", "67 to 80", "80 to 90", "90 to 97", "Over 97")
    row("Mean probability", *(np.bincount(band, probability) / np.bincount(band)).tolist())
    row("Right", *(np.bincount(band, right) / np.bincount(band)).tolist())


def main():
    chance = np.random.default_rng(0)
    cremations, splits = fit_cremation_checker(chance), [fit_held_out(seed) for seed in range(SPLITS)]
    checkers = [checker for checker, _ in splits]
    flags(checkers, cremations, chance)
    false_alarms(splits, chance)
    pairs(checkers, cremations, chance)
    scans(chance)
    sorting(checkers, cremations, chance)


if __name__ == "__main__":
    main()
