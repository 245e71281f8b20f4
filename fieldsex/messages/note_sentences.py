"""The notes beside an estimate or a proposed sorting."""

from collections.abc import Sequence

from fieldsex.formatting import format_count, join_first_few
from fieldsex.messages.declaration import message, to_recorder

# What an estimate rests on


@message
def adult_assumed() -> str:
    return "adult assumed"


@message
def from_one_condition(condition: str) -> str:
    return f"from the {condition} bone"


@message
def as_published() -> str:
    return "as published: no prior, region, calibration or own reference"


@message
def animal_bone(species: Sequence[str]) -> str:
    return f"animal bone ({join_first_few(species)}) is neither scored nor counted"


# Why there is no estimate


@message
def mixed_bones() -> str:
    return "the bones cannot be one person's, so each bone is estimated alone"


@message
def unassigned_bones() -> str:
    return "not assigned to an individual, so each bone is estimated alone"


@message
def no_fragments() -> str:
    return "no fragments"


@message
def no_measurements() -> str:
    return "no measurements"


@message
def nothing_for_method(method: str) -> str:
    return f"no measurement that {method} reads"


@message
def age_not_read() -> str:
    return "the age cannot be read"


@message
def possibly_a_child() -> str:
    return "possibly a child" + to_recorder(": record the age")


@message
def condition_in_doubt() -> str:
    return "the condition is in doubt" + to_recorder(": record the rite")


@message
def not_adult(age: str) -> str:
    return f"{age}: only adults are scored"


@message
def only_strays() -> str:
    return "stray bone is not scored"


@message
def unscored_statuses(statuses: Sequence[str]) -> str:
    return f"{' or '.join(statuses)} values are not scored"


@message
def charred_bone() -> str:
    return "charred bone is not scored"


@message
def no_condition() -> str:
    return "no condition is recorded"


@message
def nothing_plausible() -> str:
    return "no plausible measurement that the reference for this condition covers"


@message
def length_gives_no_age() -> str:
    return to_recorder(
        "for a child's age, record the shaft as a diaphysis length (in a table: femur_diaphysis_length, and so on)"
    )


# Why a length gives no stature


@message
def no_stature_equation(equations: str, lengths: Sequence[str]) -> str:
    return f"no stature: {equations} has no equation for the {' or '.join(lengths)}"


@message
def no_stature_from_tibia_with_spines() -> str:
    return "no stature from a tibia measured with its spines: the equations take its condylomalleolar length"


@message
def no_stature_from_lengths() -> str:
    return "no stature from a burnt, estimated, pathological or implausible length"


@message
def stature_lengths_differ(length: str) -> str:
    return f"no stature: the values of the {length} differ too much to be one person's"


# Sorting


@message
def nothing_to_sort() -> str:
    return "It has no fragment to sort."


@message
def animal_bone_not_sorted() -> str:
    return "Animal bone is not sorted."


@message
def no_second_person() -> str:
    return "None of the sorted bones calls for a second person, though one of the same build cannot be ruled out."


@message
def people_added_by_size(needed: int, proposed: int) -> str:
    return (
        f"Landmarks, ages and conditions need {needed}; it is the sizes that point to {proposed} people. "
        "That can be a false alarm, and accepting it raises the MNI."
    )


@message
def assigned_bones_conflict(individual: str) -> str:
    return f"The bones assigned to individual {individual} cannot be one person's. Unassign some, and sort again."


@message
def sexed_without_bones(individual: str) -> str:
    return f"Individual {individual} has a sex on record but had no bones assigned: check that these are theirs."


@message
def not_placed_by_size(fragments: int) -> str:
    return (
        f"No size can place {format_count(fragments, 'fragment')}: sorting uses adults' exact, plausible measurements "
        "of unburnt or calcined bone."
    )
