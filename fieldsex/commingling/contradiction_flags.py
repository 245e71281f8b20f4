"""Flags for bone that cannot all be one person's: repeated landmarks, exclusive ages and two conditions."""

from collections.abc import Sequence

from fieldsex.commingling.mni import Piece, find_repeats, list_fragments
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import AGE_CONFLICT, CONDITION_CONFLICT, DUPLICATE
from fieldsex.parsing.ages import ANY_AGE, Span, format_age_classes
from fieldsex.records.burial import Burial, Fragment, list_places
from fieldsex.results import Flag


def flag_duplicates(pieces: Sequence[Piece], people: int) -> tuple[Flag, ...]:
    """Flag each landmark that this many people cannot supply. Landmarks on the very same pieces share a flag."""
    flags: dict[tuple[str, tuple[Fragment, ...]], Flag] = {}
    for repeat in find_repeats(pieces):
        if repeat.people > people:
            fragments, element = repeat.fragments, repeat.pieces[0].element
            what = repeat.bones if (element, fragments) in flags else repeat.what
            message = flag_sentences.repeated_landmark(what, list_places(fragments), repeat.people)
            flags[element, fragments] = Flag(DUPLICATE, message, fragments[::-1], f"{element} {repeat.landmark}")
    return tuple(flags.values())


def flag_exclusive_ages(pieces: Sequence[Piece], recorded_age: Span) -> Flag:
    """Name one piece of each age, and the individual's own age if no piece has it."""
    examples = dict(sorted({piece.age: piece for piece in pieces if piece.age != ANY_AGE}.items()))
    bone_ages = [(piece.fragments[0].name, format_age_classes(age)) for age, piece in examples.items()]
    age = format_age_classes(recorded_age)
    message = flag_sentences.exclusive_ages(bone_ages, "" if recorded_age in examples else age)
    return Flag(AGE_CONFLICT, message, list_fragments(examples.values()), age)


def flag_large_beside_young(pieces: Sequence[Piece], sized: Sequence[Piece]) -> Flag:
    """Name a bone that is recorded as young, and one that is too large for that. `sized` has the ages by size."""
    young, large = min(pieces, key=lambda piece: piece.age[1]), max(sized, key=lambda piece: piece.age[0])
    message = flag_sentences.large_beside_young(large.name, young.name, format_age_classes(young.age))
    return Flag(AGE_CONFLICT, message, young.fragments + large.fragments, "size and age")


def flag_two_conditions(burial: Burial, pieces: Sequence[Piece]) -> tuple[Flag, ...]:
    """Where there is both calcined and unburnt bone, flag the rarer kind."""
    fragments = list_fragments(pieces)
    if len({(fragment.condition, fragment.implied_condition) for fragment in fragments}) < 2:
        return ()
    if not {"calcined", "unburnt"} <= {burial.condition_of(fragment) for fragment in fragments}:
        return ()
    conditions = {name: [f for f in fragments if burial.condition_of(f) == name] for name in ("calcined", "unburnt")}
    rarer, commoner = sorted(conditions, key=lambda name: len(conditions[name]))
    message = flag_sentences.two_conditions(rarer, commoner, [fragment.name for fragment in conditions[rarer]])
    return (Flag(CONDITION_CONFLICT, message, tuple(conditions[rarer])),)
