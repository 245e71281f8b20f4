"""What each flag says. A `bone` is a fragment's name, and a `measurement` is a measurement's name in print."""

import math
from collections.abc import Mapping, Sequence

from fieldsex.formatting import capitalise, join_first_few
from fieldsex.messages.declaration import Message, message, to_recorder

# Single values


def _name_value(measurement: str, place: str) -> str:
    return capitalise(measurement) + (f" ({place})" if place else "")


def _until_confirmed() -> str:
    return to_recorder(" until corrected or confirmed")


@message
def unreadable_value(measurement: str, place: str, text: str) -> str:
    return f"{_name_value(measurement, place)}: “{text}” is not a measurement. It is kept as text and not scored."


@message
def unreadable_age(text: str) -> str:
    advice = to_recorder("Write years (30-40, 50+) or a class, such as adult.")
    return f"“{text}” is not an age, so nothing is scored. {advice}"


@message
def repeats_disagree(bone: str, measurement: str, values: Sequence[float]) -> str:
    listed = " and ".join(f"{value:g}" for value in values)
    return f"The {bone} has takes of its {measurement} that disagree ({listed}). Their mean is scored. " + to_recorder(
        "Is one of them a slip, or another bone?", "One may be a slip, or another bone."
    )


@message
def exchanged_values(
    measurement: str, place: str, value: float, other_measurement: str, other_value: float | None, in_table: bool
) -> str:
    if other_value is None:
        why = f"in other rows, this column holds the {other_measurement}. The {value:g} is not scored"
    else:
        why = (
            f"{value:g} fits the {other_measurement}, and the {other_value:g} given for that fits here. "
            "Neither is scored"
        )
    what = "columns" if in_table else "values"
    return f"{_name_value(measurement, place)}: These two {what} look exchanged: {why}{_until_confirmed()}."


@message
def implausible_value(
    measurement: str,
    place: str,
    value: float,
    condition: str,
    limits: tuple[float, float] | None,
    unit: str,
    hint: Message | None,
) -> str:
    allowed = f"{limits[0]:g} to {limits[1]:g} {unit}".strip() if limits else "above 0"
    bone = f"{condition} adult bone".strip()
    problem = f"{_name_value(measurement, place)}: {value:g} is outside what {bone} measures ({allowed})."
    return " ".join(filter(None, (problem, hint, f"It is left out{_until_confirmed()}.")))


@message
def hint_exchanged(other_measurement: str) -> str:
    return to_recorder(f"Was it exchanged with the {other_measurement}?", f"It may be the {other_measurement}.")


@message
def hint_wrong_unit(unit: str, meant: float) -> str:
    return to_recorder(f"Is it in {unit}, for {meant:g}?", f"It may be in {unit}, for {meant:g}.")


@message
def hint_decimal_point(meant: float) -> str:
    return to_recorder(f"Did you mean {meant:g}?", f"It may be a slip for {meant:g}.")


@message
def hint_other_condition(condition: str) -> str:
    alternative = " or a non-adult" if condition == "calcined" else ""
    return f"It would fit {condition} bone{alternative}" + to_recorder(": is that what it is?", ".")


@message
def hint_non_adult() -> str:
    return to_recorder("Is it a non-adult's?", "It may be a non-adult's.")


@message
def values_contradict(measurement: str, low: str, high: str) -> str:
    doubt = to_recorder("Is one of them a slip, or another person's bone?", "One may be a slip, or another person's.")
    return f"The {measurement} is recorded as both {low} and {high}. {doubt}"


@message
def absent_bone_recorded(bone: str, individual: str, has_fragment: bool, has_lesion: bool, is_sided: bool) -> str:
    whose = f" of individual {individual}" if individual else ""
    what = "a fragment and a lesion" if has_fragment and has_lesion else "a fragment" if has_fragment else "a lesion"
    advice = to_recorder(f"Correct the tick or the {'side' if is_sided else 'bone'}.")
    return f"The {bone}{whose} is ticked absent, but has {what}. {advice}"


# People who are unlike the reference


@message
def atypical_person() -> str:
    consequence = to_recorder("trust the probability less", "the probability is less sure")
    return f"These measurements are unlike those of the reference people, so {consequence}."


@message
def outstanding_value(measurement: str, value: float, is_large: bool, is_only_value: bool) -> str:
    size, against = "large" if is_large else "small", "an adult" if is_only_value else "the rest"
    subject = to_recorder(f"Check the {measurement} ({value:g}): it", f"The {measurement} ({value:g})")
    return f"{subject} is {size} for {against}."


@message
def misread_condition(recorded: str, better: str) -> str:
    return (
        f"This site's bones are recorded as {recorded}, but their sizes fit {better} bone far better. "
        "If the condition is wrong, so is the estimate."
    )


# Children, and notes that contradict a default


def _say_only_adults() -> str:
    return f"Only adults are sexed{to_recorder(': record the age')}."


def _explain_child_size(reason: str) -> str:
    return (
        f"{reason}, and no age is recorded. A child's bones look female whatever its sex, so no sex is given. "
        + to_recorder("Record the age: “adult” is enough.")
    )


@message
def very_small_bones() -> str:
    return _explain_child_size("These bones are very small even for a woman")


@message
def child_proportions() -> str:
    return _explain_child_size("These bones could be a child's by their size and proportions")


@message
def undersized_value() -> str:
    return _explain_child_size("One value is too small for an adult and the others are small too")


@message
def only_size_too_small() -> str:
    return _explain_child_size("The only size that was measured is too small for an adult")


@message
def sign_of_growth(sign: str) -> str:
    return f"No age is recorded, and there is a sign of growth: {sign}. {_say_only_adults()}"


@message
def child_in_note(quote: str) -> str:
    return f"No age is recorded, and the record says “{quote}”. {_say_only_adults()}"


@message
def contradicted_condition(implied: str, quote: str) -> str:
    return (
        f"No rite or condition is recorded. The bone was taken as {implied}, but the record says “{quote}”. "
        f"Nothing is scored{to_recorder(' until the rite or the condition is recorded')}."
    )


@message
def outgrown_bone(bone: str, measurement: str, value: float, age: str) -> str:
    return (
        f"The {bone} has the size of an adult's ({measurement} {value:g}), but its age is taken as {age}. "
        + to_recorder("Correct the age or, if it is a second person's, record it as adult.")
    )


# Estimated ages


def _ask_to_check_both() -> str:
    return to_recorder("Check both, and that all of the bone is one person's.", "The bone may not all be one person's.")


@message
def implausible_child_value(measurement: str, place: str, value: float, meant: float | None) -> str:
    hint = f" {hint_decimal_point(meant)}" if meant else ""
    problem = f"{_name_value(measurement, place)}: {value:g} is outside what any child measures."
    return f"{problem}{hint} It is left out{to_recorder(' until corrected')}."


@message
def tenfold_child_value(measurement: str, place: str, value: float, meant: float) -> str:
    return (
        f"{_name_value(measurement, place)}: {value:g} is about ten times too {'small' if meant > value else 'large'} "
        f"for this child's other bones. {hint_decimal_point(meant)} It is left out{_until_confirmed()}."
    )


@message
def different_ages(ages: Sequence[tuple[Sequence[str], str]]) -> str:
    facts = "; ".join(f"{join_first_few(bones, 3)}: {age}" for bones, age in ages)
    return f"These are of clearly different ages. {capitalise(facts)}. That takes at least {len(ages)} people."


@message
def ages_disagree(ages: Sequence[tuple[Sequence[str], str]]) -> str:
    facts = "; ".join(f"{join_first_few(bones, 3)}: {age}" for bones, age in ages)
    return (
        f"These disagree on the age. {capitalise(facts)}. The estimate blends them. "
        f"{to_recorder('Check the entries: it', 'It')} may be a slip, or a second child."
    )


@message
def estimate_contradicts_age(recorded: str, estimated: str, basis: str) -> str:
    return (
        f"The age is recorded as {recorded}, but the estimate from {basis} is {estimated}. The recorded age stands. "
        + _ask_to_check_both()
    )


@message
def adult_scores_contradict(young: tuple[str, str], old: tuple[str, str]) -> str:
    return (
        f"Alone, the {young[0]} gives {young[1]}, but the {old[0]} gives {old[1]}. The estimate blends them. "
        + _ask_to_check_both()
    )


@message
def growing_and_adult(child_age: str, child_basis: str, adult_age: str, adult_basis: str) -> str:
    return (
        f"The signs of growth ({child_basis}) give {child_age}, but the adult scores ({adult_basis}) give {adult_age}. "
        + _ask_to_check_both()
    )


# Certain signs of a second person


@message
def repeated_landmark(what: str, places: Sequence[str], people: int) -> str:
    where = f": {join_first_few(places)}" if places else ""
    return f"{what}{where}. That takes at least {people} people."


@message
def too_few_of_that_age(age: str, people: int) -> str:
    return f"By size or age they are {age}, which fits only {people} of those recorded."


@message
def nobody_of_that_age(bone: str, age: str) -> str:
    return (
        f"By its size or age the {bone} is {age}, which fits none of the recorded individuals. "
        "That takes one more person."
    )


@message
def exclusive_ages(bone_ages: Sequence[tuple[str, str]], individual_age: str) -> str:
    facts = [f"the {bone} is recorded as {age}" for bone, age in bone_ages]
    if individual_age:
        facts.append(f"the individual is recorded as {individual_age}")
    return f"One person cannot have these ages: {'; '.join(facts)}. That takes at least 2 people."


@message
def large_beside_young(large_bone: str, young_bone: str, age: str) -> str:
    return (
        f"The {young_bone} is recorded as {age}, and the {large_bone} is too large for that. "
        "That takes at least 2 people."
    )


@message
def uncounted_bones(bones: Sequence[tuple[int, str]], mni: int) -> str:
    listed = join_first_few(f"{copies} × {bone}" for copies, bone in bones)
    return f"The MNI of {mni} may be too low. Not counted, because no part is named: {listed}. " + to_recorder(
        "To count them, record each as whole, or name the part that is there."
    )


@message
def two_conditions(rarer: str, commoner: str, bones: Sequence[str]) -> str:
    return (
        f"{rarer.capitalize()} among {commoner} bone: {join_first_few(bones)}. "
        "That may be a second person, or a pyre that burnt unevenly. The two kinds are estimated apart."
    )


@message
def estimates_alone(estimates: Sequence[tuple[str, str]]) -> str:
    return f"Alone, {'; '.join(f'{name} looks {sex}' for name, sex in estimates)}."


# Statistical signs of a second person


def describe_bayes_factor(log_factor: float) -> str:
    """Write a Bayes factor above 1 to the one figure that it deserves, as in "about 30 times"."""
    if log_factor > math.log(1000):
        return "over 1,000 times"
    factor = math.exp(log_factor)
    return "slightly" if factor < 1.5 else f"about {round(factor, -math.floor(math.log10(factor))):,.0f} times"


def _format_size(value: float) -> str:
    return f"{value:.1f}" if value < 100 else f"{value:.0f}"


@message
def mismatched_bone(
    bone: str, other_bone: str, reason: Message, either_may_be: bool, rival: str, strength: Message
) -> str:
    sentences = [f"The {bone} does not match {f'the {other_bone}' if other_bone else 'the rest'}.", reason]
    if either_may_be:
        sentences.append("Either of the two may be the stranger.")
    if rival:
        sentences.append(f"The {rival} is nearly as suspect.")
    return " ".join([*sentences, strength])


@message
def sides_differ(measurement: str, values: tuple[float, float], unit: str, usual_difference: float) -> str:
    return (
        f"The two differ most in {measurement}, {' against '.join(map(_format_size, values))} {unit}; "
        f"one person's two sides seldom differ by more than {_format_size(usual_difference)} {unit}."
    )


@message
def sides_differ_slightly(measurement: str, values: tuple[float, float], unit: str) -> str:
    both = " against ".join(map(_format_size, values))
    return f"The two differ a little in several ways at once, most in {measurement}: {both} {unit}."


@message
def size_differs(measurement: str, value: float, unit: str, expected: float) -> str:
    return (
        f"Its {measurement}, {_format_size(value)} {unit}, is {abs(value / expected - 1):.0%} "
        f"{'larger' if value > expected else 'smaller'} than the rest suggests (about {_format_size(expected)})."
    )


@message
def strength_of_mismatch(log_factor: float, is_simulated: bool) -> str:
    is_strong = log_factor > math.log(30)
    grade = "Strong" if is_strong else "Moderate" if log_factor > math.log(3) else "Weak"
    basis = " (checked by simulation only)" if is_simulated else ""
    odds = describe_bayes_factor(log_factor)
    sentence = f"{grade} evidence{basis}: such sizes are {odds} likelier from two people than from one."
    return sentence if is_strong else f"{sentence} About 1 single person in 20 gets such a flag."


@message
def with_and_without(with_bone: str, without_bone: str) -> str:
    return f"With it: {with_bone}. Without it: {without_bone}."


# Lines of evidence that disagree


@message
def sexes_disagree(
    individual: str, recorded: Mapping[str, str], estimate: tuple[str, str] | None, final_sex: str, basis: str
) -> str:
    lines = [f"{source} {sex}" for source, sex in recorded.items()]
    if estimate:
        lines.append(f"estimate from the bones {estimate[0]} ({estimate[1]})")
    return (
        f"The evidence for the sex of individual {individual} disagrees: {'; '.join(lines)}. "
        f"Counted as {final_sex}, by the {basis}. "
        + to_recorder("Check the entries, and that all of it is from one person.")
    )
