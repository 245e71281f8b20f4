"""How an entry is read back to the user."""

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import Fragment, Measurement
from fieldsex.results import Estimate


def final_sex_with_basis(estimate: Estimate) -> str:
    """For a narrow column: "F (DNA)"."""
    basis = estimate.final_sex_basis
    return f"{estimate.final_sex} ({'DNA' if basis == 'molecular' else basis})"


def describe_fragment(fragment: Fragment) -> str:
    """Such as "left radius head diameter 19.8 mm, spit 2"."""
    parts = [f"{fragment.side} {ELEMENTS[fragment.element].name}".strip()]
    parts += [f"{MEASUREMENT_TYPES[take.key].name} {_value(take)}" for take in fragment.measurements]
    parts += [f"({format_landmarks(fragment.landmarks)})"] * bool(fragment.landmarks)
    whose = [f"individual {fragment.individual}"] * bool(fragment.individual)
    return ", ".join([" ".join(parts), *whose, *describe_details(fragment)])


def _value(take: Measurement) -> str:
    value = f"{take.value:.10g} {MEASUREMENT_TYPES[take.key].unit}".strip()
    return value if take.status == "exact" else f"{value}, {take.status}"


def describe_details(fragment: Fragment) -> list[str]:
    """What is recorded of a fragment beside its bone, its measurements and its individual."""
    said = (
        fragment.species and f"animal bone: {fragment.species}",
        "stray" * fragment.stray,
        fragment.condition or (fragment.implied_condition and f"{fragment.implied_condition} assumed"),
        f"age {fragment.age}" if fragment.age[:1].isdigit() else fragment.age,
        fragment.slight and f"under half of {format_landmarks(fragment.slight)}",
        fragment.spit and f"spit {fragment.spit}",
        fragment.refit and f"refits {fragment.refit}",
        fragment.weight is not None and f"{fragment.weight:g} g",
        fragment.scan and f"scan {fragment.scan.file}",
        fragment.note and f"“{fragment.note}”",
    )
    return [text for text in said if text]


def format_rounded(value: float) -> str:
    """To three figures, with no exponent."""
    return f"{float(f'{value:.3g}'):.10g}"


def format_short_bone_name(fragment: Fragment) -> str:
    """For a narrow column: "L radius"."""
    return f"{fragment.side[:1].upper()} {ELEMENTS[fragment.element].name}".strip()
