"""A person at a glance: what their sex rests on, their age and stature, and what has and has not been recorded."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from textual.content import Content

from fieldsex.age_classes import find_age_at_death
from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import Bone
from fieldsex.commingling.presence import map_bone_states
from fieldsex.editing.entry_text import describe_field, format_short_bone_name
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.formatting import format_count, join_first_few
from fieldsex.range_estimates import format_stature
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.inventory import compute_completeness, format_completeness, is_present
from fieldsex.records.owners import list_teeth, map_ticks
from fieldsex.results import Estimate, format_probability
from fieldsex.tui.styled_text import BLANK_LINE, choose_sex_tone, make_line, pack_lines, wrap_line
from fieldsex.tui.widgets.dental_chart import draw_small_chart
from fieldsex.tui.widgets.skeleton_figure import FIGURE_WIDTH, draw_skeleton

_COLOUR_FIELDS = ("colours", "wahl_stage")


def is_child(estimate: Estimate) -> bool:
    """Say whether the person is known to be under age, so that the sexes' curves say nothing of them."""
    return estimate.age not in ("", "adult") and estimate.p_male is None


def count_bones(burial: Burial) -> int:
    """Count the ticked bones that are there, and the fragments of any others."""
    ticked = [key for inventory in burial.inventories for key, state in inventory.bones if is_present(state)]
    keys = set(ticked)
    others = [one for one in burial.fragments if Bone(one.element, one.side).key not in keys]
    if ticked:  # a score with no side, or of the whole skull, is of bones that are ticked
        others = [one for one in others if one.side or one.stray or not one.measurements]
    return len(ticked) + sum(one.count or 1 for one in others)


def write_evidence(estimate: Estimate, width: int) -> Iterator[Content]:
    """Say what the pelvis, the skull and size each say alone. Size by itself needs no line."""
    if any(evidence.name != "size" for evidence in estimate.evidence):
        items = []
        for evidence in estimate.evidence:
            sex, p = ("M", evidence.p_male) if evidence.p_male > 0.5 else ("F", 1 - evidence.p_male)
            items.append(
                make_line((f" {evidence.name} ", "muted"), (f"{sex} {format_probability(p)}", choose_sex_tone(sex)))
            )
        yield from pack_lines(items, width, "")


def write_age_and_stature(estimate: Estimate, in_full: bool) -> Iterator[Content]:
    """Each comes with what it rests on. `in_full` adds the published ranges."""
    if age := find_age_at_death(estimate):
        yield make_line(
            "Age ", (age.text, "strong"), (" (as typed)" if age.is_recorded else f" from {age.basis}", "muted")
        )
    if in_full and estimate.age_estimate:
        yield from (make_line((f" {published}", "muted")) for published in estimate.age_estimate.published)
    if stature := estimate.stature_cm:
        yield make_line("Stature ", (format_stature(stature), "strong"), (f" from {stature.basis}", "muted"))
    if estimate.record and estimate.record.stature_in_grave:
        yield make_line("In the grave ", (f"{estimate.record.stature_in_grave:g} cm", "strong"))


def write_recorded_and_missing(burial: Burial, estimate: Estimate, width: int) -> Iterator[Content]:
    """List what has been recorded of a skeleton, and what has not."""
    label = estimate.individual
    teeth = list_teeth(burial, label)
    kinds = [MEASUREMENT_TYPES[take.key] for fragment in estimate.fragments for take in fragment.measurements]
    completeness = format_completeness(compute_completeness(map_bone_states(burial, label, estimate.fragments)))

    def count_if_any(number: int, noun: str) -> str:
        return format_count(number, noun) if number else ""

    recorded = {
        "inventory": f"{completeness} of the skeleton" if map_ticks(burial, label) else "",
        "teeth": f"{sum(tooth.is_present for tooth in teeth)} of {len(teeth)} teeth" if teeth else "",
        "scores": count_if_any(sum(kind.is_score for kind in kinds), "score"),
        "measurements": count_if_any(sum(not kind.is_score for kind in kinds), "measurement"),
    }
    done = [text for text in recorded.values() if text]
    missing = [name for name, text in recorded.items() if not text]
    if not find_age_at_death(estimate):
        missing.append("age")
    if done:
        items = [*(f"{text}," for text in done[:-1]), done[-1]]
        yield from pack_lines([make_line(("Recorded:", "muted")), *map(make_line, items)], width)
    if missing:
        yield make_line(("Not yet: ", "muted"), (", ".join(missing), "key"))


def write_colour(burial: Burial) -> Iterator[Content]:
    """Give the colour of burnt bone, which decides whether it is scored as calcined."""
    words = [f"{name} {share:g}%" for name, share in sorted(burial.colours, key=lambda colour: -colour[1])]
    if burial.wahl_stage:
        words.append(f"Wahl {burial.wahl_stage}")
    if words:
        yield make_line(("Colour ", "muted"), ", ".join(words))


def write_lesions(burial: Burial, in_full: bool) -> Iterator[Content]:
    places: dict[str, list[str]] = {}  # by the lesion's name, since one entry may be of several bones
    for lesion in burial.lesions:
        bone = format_short_bone_name(Fragment(lesion.element, lesion.side)) if lesion.element else "skeleton"
        name = lesion.description or lesion.kind
        places.setdefault(name if lesion.activity in name.split() else f"{lesion.activity} {name}".strip(), []).append(
            bone
        )
    if lesions := [f"{name} ({join_first_few(bones, 2)})" for name, bones in places.items()]:
        yield make_line(("Lesions (Ctrl+L): ", "muted"), join_first_few(lesions, len(lesions) if in_full else 3, "; "))


def write_field_groups(burial: Burial) -> Iterator[Content]:
    """Give a line for each group of the burial's fields that is filled in, such as its position. Context comes last."""
    groups: dict[str, list[str]] = {}
    for name, field in list_editable_fields(Burial).items():
        if field.group and name not in _COLOUR_FIELDS and (value := getattr(burial, name)) != field.default:
            group = "Finds" if name == "animal_bone" and burial.rite != "cremation" else field.group
            groups.setdefault(group, []).append(describe_field(field, value))
    for group, facts in reversed(groups.items()):
        yield make_line((f"{group}: ", "muted"), "; ".join(facts))


def draw_teeth(burial: Burial, estimate: Estimate) -> list[Content]:
    """Draw the dental chart, if any tooth is charted."""
    teeth = list_teeth(burial, estimate.individual)
    return [make_line((" Teeth", "strong")), *draw_small_chart(teeth)] if teeth else []


def draw_skeleton_beside(burial: Burial, estimate: Estimate, lines: Sequence[Content], width: int) -> Iterator[Content]:
    """Draw the skeleton with these lines on its right. What does not fit beside it is cut short."""
    figure = list(draw_skeleton(map_bone_states(burial, estimate.individual, estimate.fragments)))
    room = width - FIGURE_WIDTH - 1
    beside = [part for line in lines for part in wrap_line(line, room)]
    if len(beside) > len(figure):
        beside[len(figure) - 1 :] = [make_line(("…", "muted"))]
    for left, right in zip_longest(figure, beside, fillvalue=BLANK_LINE):
        yield left.truncate(FIGURE_WIDTH + 1, pad=True) + right
