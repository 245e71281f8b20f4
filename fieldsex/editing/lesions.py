"""Add lesions, from the entry line or from a form, and find the values that they may distort."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.edits import Edit, replace_measurement
from fieldsex.editing.ownership import advise_on_owner, label_implicit_owners
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import SCORED_STATUSES, Burial, Fragment, Measurement
from fieldsex.records.owners import find_default_owner
from fieldsex.records.pathology import Lesion


def add_lesions(burial: Burial, lesions: Sequence[Lesion]) -> Edit:
    """Add lesions of one kind and owner. The edit points at a bone whose values they may distort, if there is one."""
    after = label_implicit_owners(burial, replace(burial, lesions=(*burial.lesions, *lesions)))
    measured = next((fragment for fragment in after.fragments if list_distorted_values(after, fragment, lesions)), None)
    first = lesions[0]
    places = ", ".join(filter(None, map(_describe_place, lesions))) or "no particular bone"
    places = re.sub(
        r"(?<![^,] )\b([a-z][a-z ]+ )\d+(?:, \1\d+)+", lambda run: run[1] + run[0].replace(run[1], ""), places
    )
    summary = " ".join(filter(None, ("Lesion:", first.activity, f"{first.kind},", places)))
    summary += f", “{first.description}”" if first.description else ""
    return Edit(after, summary, advise_on_owner(burial, first.individual), measured)


def _describe_place(lesion: Lesion) -> str:
    if not lesion.element:
        return ""
    return f"{lesion.side} {ELEMENTS[lesion.element].name} {format_landmarks([lesion.landmark])}".strip()


def list_distorted_values(burial: Burial, fragment: Fragment, lesions: Sequence[Lesion]) -> list[Measurement]:
    """Return the fragment's scored measurements that take in the place of one of the lesions."""
    if fragment.stray or fragment.species:
        return []
    on_bone = [lesion for lesion in lesions if lesion.element == fragment.element]
    default = find_default_owner(burial) if on_bone else ""
    owner = fragment.individual or default
    landmarks = {
        lesion.landmark or WHOLE
        for lesion in on_bone
        if (lesion.side == fragment.side or not (lesion.side and fragment.side))
        and (not owner or (lesion.individual or default) in ("", owner))
    }

    def is_affected(measurement: Measurement) -> bool:
        kind = MEASUREMENT_TYPES[measurement.key]
        takes_in = WHOLE in landmarks or WHOLE in kind.landmarks or not landmarks.isdisjoint(kind.landmarks)
        return bool(landmarks) and takes_in and not kind.is_score and measurement.status in SCORED_STATUSES

    return list(filter(is_affected, fragment.measurements))


def list_distorted_bones(burial: Burial, fragment: Fragment) -> list[tuple[Fragment, list[Measurement]]]:
    """Return the fragment's values that a lesion may distort, and those of the other bones with the same lesion."""
    touching = [lesion for lesion in burial.lesions if list_distorted_values(burial, fragment, [lesion])]
    alike = {replace(lesion, element="", side="", landmark="", id="") for lesion in touching}
    lesions = [one for one in burial.lesions if replace(one, element="", side="", landmark="", id="") in alike]
    return [
        (one, values) for one in burial.fragments if lesions and (values := list_distorted_values(burial, one, lesions))
    ]


def mark_pathological(burial: Burial, bones: Sequence[tuple[Fragment, Sequence[Measurement]]]) -> Edit:
    """Keep these values of some fragments out of every estimate."""
    descriptions = []
    for fragment, measurements in bones:
        for measurement in measurements:
            burial = replace_measurement(burial, measurement, replace(measurement, status="pathological"))
        names = ", ".join(MEASUREMENT_TYPES[measurement.key].name for measurement in measurements)
        descriptions.append(f"on the {fragment.name}: {names}")
    return Edit(burial, f"Pathological, {'; '.join(descriptions)}")
