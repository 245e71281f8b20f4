"""Let the ages that bones and teeth show do what recorded ages do: part people, and class them for MNI and sexing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.teeth import TEETH
from fieldsex.commingling.age_clues import AgeClues, collect_clues
from fieldsex.commingling.age_groups import AgeGroup, Clues, find_age_groups, prepare_age_groups
from fieldsex.commingling.mni import Piece, list_fragments
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import AGE_CONFLICT, ATYPICAL
from fieldsex.methods.age_model.age_estimates import choose_site_scale, find_contradicting_phases
from fieldsex.methods.age_model.age_values import AgeValues, has_limb_shaft
from fieldsex.methods.age_model.shaft_growth import GESTATION
from fieldsex.parsing.ages import ADULT, ANY_AGE, AgeInterval, Span, parse_age_interval
from fieldsex.range_estimates import RangeEstimate, format_age
from fieldsex.records.burial import Burial, Individual
from fieldsex.records.dentition import FORMATION_STAGES, Tooth
from fieldsex.results import Flag

# How far outside the 95% interval a recorded age must lie to be flagged, so that few true ages are.
_CHILD_MARGIN, _ADULT_MARGIN_YEARS = 0.1, 5.0  # the first is a share of the age since conception
_STAGES_BETWEEN_SIDES = 2  # by which a left and a right tooth may differ without a flag


class AgedBones(NamedTuple):
    """Bone of one age."""

    pieces: list[Piece]
    classes: Span = ANY_AGE
    values: AgeValues = ()  # those from which an age in years may be estimated
    is_mature: bool = False


class AgeFindings(NamedTuple):
    """What the ages of a supposed person's bones show."""

    people: list[AgedBones]  # the person first, and then any others whose bone lay among theirs
    flags: tuple[Flag, ...]
    can_be_parted: bool  # false if some of the others' bone is assigned to the person, or is a tooth in their chart


def prepare_ages(people: Iterable[tuple[Burial, AgeClues]]) -> None:
    """Estimate together the ages that will be asked for one by one. It only saves time."""
    by_region: dict[str, list[Clues]] = defaultdict(list)
    for burial, found in people:
        by_region[burial.site.region].append(found.clues)
    for region, clues in by_region.items():
        prepare_age_groups(clues, choose_site_scale(region))


def estimate_piece_age(burial: Burial, piece: Piece) -> Piece:
    """Give a piece with no recorded age the age classes that it shows by itself."""
    if piece.age != ANY_AGE or not (clues := collect_clues(burial, [piece]).clues):
        return piece
    return piece.with_age(find_age_groups(clues, choose_site_scale(burial.site.region))[0].classes)


def examine_ages(burial: Burial, pieces: list[Piece], found: AgeClues, record: Individual | None) -> AgeFindings:
    """Check that the clues of a person's pieces and teeth are of one age, and that it agrees with any recorded age."""
    if not found.clues:
        return AgeFindings([AgedBones(pieces)], found.flags, True)
    recorded = _list_recorded_ages(record, pieces)
    groups = list(find_age_groups(found.clues, choose_site_scale(burial.site.region)))
    if len(groups) > 1:  # the person is the one who fits the record, or else has assigned bone, or else is the oldest
        groups.sort(
            key=lambda group: (
                bool(_find_contradicted_age(recorded, group, found)),
                not any(piece.individual for piece in _list_pieces(group, found)),
            )
        )
    own, *others = groups
    flags = [*found.flags, *_flag_contradictions(recorded, own, found)]
    if others:
        ages = [(_name_clues(group, found), _describe_age(group)) for group in groups]
        fragments = list_fragments(piece for group in reversed(groups) for piece in _list_pieces(group, found))
        flags.append(Flag(AGE_CONFLICT, flag_sentences.different_ages(ages), fragments, "estimated ages"))
    moved = {found.sources[member] for group in others for member in group.members}
    kept = [piece for piece in pieces if piece not in moved] if moved else pieces
    people = [
        AgedBones(
            kept if group is own else _list_pieces(group, found),
            group.classes,
            tuple([value for member in group.members for value in found.clues[member].values]),
            group.is_mature,
        )
        for group in groups
    ]
    can_be_parted = not any(isinstance(source, Tooth) or source.individual for source in moved)
    return AgeFindings(people, tuple(flags), can_be_parted)


def _list_pieces(group: AgeGroup, found: AgeClues) -> list[Piece]:
    return [source for member in group.members if isinstance(source := found.sources[member], Piece)]


def _name_clues(group: AgeGroup, found: AgeClues) -> list[str]:
    sources = (found.sources[member] for member in group.members)
    return [TEETH[source.number].name if isinstance(source, Tooth) else source.name for source in sources]


def _describe_age(group: AgeGroup) -> str:
    """Write a group's age. One with no estimate is known only to be too old for the others."""
    return format_age(group.age) if group.age else "an older person's"


def _list_recorded_ages(record: Individual | None, pieces: Sequence[Piece]) -> dict[str, AgeInterval]:
    texts = [record.age if record else "", *[one.age for piece in pieces for one in piece.fragments if one.age]]
    return {text: years for text in texts if text and (years := parse_age_interval(text)) and years.classes != ANY_AGE}


def _find_contradicted_age(recorded: dict[str, AgeInterval], group: AgeGroup, found: AgeClues) -> str:
    """Return a recorded age that the group cannot have, or a blank."""
    if not recorded:
        return ""
    clues = [found.clues[member] for member in group.members]
    has_shaft = has_limb_shaft(key for clue in clues for key, _ in clue.values + clue.rough_values)
    least_age = max(clue.least_age for clue in clues)
    for text, years in recorded.items():
        if (has_shaft and years.classes == ADULT) or (not group.age and years.high < least_age):
            return text
        if group.age and not _is_compatible(years, group.age, is_child=group.age is group.as_child):
            return text
    return ""


def _is_compatible(recorded: AgeInterval, age: RangeEstimate, is_child: bool) -> bool:
    """Say whether a recorded age reaches into an estimate's interval, or into the margin around it."""

    def margin(years: float) -> float:
        return _CHILD_MARGIN * (years + GESTATION) if is_child else _ADULT_MARGIN_YEARS

    # A recorded "5" runs up to the sixth birthday, and an age from birth may be meant for a fetus.
    low = recorded.low or -GESTATION
    high = recorded.high + 1 if recorded.low == recorded.high == int(recorded.high) else recorded.high
    is_too_young = not age.open_below and high < age.low - margin(age.low)
    return not is_too_young and (age.open_above or low <= age.high + margin(age.high))


def _flag_unlike_teeth(teeth: Iterable[Tooth]) -> Iterator[Flag]:
    """Flag a left and a right tooth whose stages of formation lie far apart."""
    seen: dict[str, Tooth] = {}
    for tooth in (tooth for tooth in teeth if tooth.formation):
        kind = TEETH[tooth.number]
        other = seen.setdefault(kind.jaw + kind.code[2:], tooth)
        if (
            abs(FORMATION_STAGES.index(tooth.formation) - FORMATION_STAGES.index(other.formation))
            > _STAGES_BETWEEN_SIDES
        ):
            first, second = (f"{one.formation} (tooth {one.number})" for one in (other, tooth))
            yield Flag(ATYPICAL, flag_sentences.values_contradict("formation", first, second), (), f"{first} {second}")


def _flag_contradictions(recorded: dict[str, AgeInterval], group: AgeGroup, found: AgeClues) -> list[Flag]:
    """Flag an estimate that contradicts the recorded age, and signs of growth that contradict the adult scores."""
    fragments, child, adult = list_fragments(_list_pieces(group, found)), group.as_child, group.as_adult
    flags = []
    if group.age and (text := _find_contradicted_age(recorded, group, found)):
        message = flag_sentences.estimate_contradicts_age(text, format_age(group.age), group.age.basis)
        flags.append(Flag(AGE_CONFLICT, message, fragments, f"estimate against {text}"))
    if group.parts:
        ages = [(_name_clues(part, found), _describe_age(part)) for part in group.parts]
        flags.append(Flag(AGE_CONFLICT, flag_sentences.ages_disagree(ages), fragments, "estimated ages"))
    if child:
        flags += _flag_unlike_teeth(t for member in group.members if isinstance(t := found.sources[member], Tooth))
    if adult and (pair := find_contradicting_phases([v for n in group.members for v in found.clues[n].values])):
        young, old = ((MEASUREMENT_TYPES[key].title, format_age(age)) for key, age in pair)
        flags.append(Flag(AGE_CONFLICT, flag_sentences.adult_scores_contradict(young, old), fragments, "adult scores"))
    if child and adult and not child.open_above and not adult.open_below:
        has_shaft = has_limb_shaft(key for member in group.members for key, _ in found.clues[member].values)
        if has_shaft or child.high < adult.low:
            message = flag_sentences.growing_and_adult(format_age(child), child.basis, format_age(adult), adult.basis)
            flags.append(Flag(AGE_CONFLICT, message, fragments, "child and adult evidence"))
    return flags
