"""Read entries and records back to the user in words."""

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import Fragment, Measurement
from fieldsex.records.fields import Field
from fieldsex.records.observations import format_observation
from fieldsex.results import Estimate

# These say which bone it is and whose, so they are printed before the details.
_IDENTIFYING_FIELDS = {"element", "side", "landmarks", "individual", "number"}
# Any other field is printed as its label and its value.
_DETAIL_WORDING = {
    "condition": "{}",
    "slight": "under half of {}",
    "refit": "refits {}",
    "weight": "{} g",
    "count": "×{}",
    "note": "“{}”",
    "species": "animal bone: {}",
}


def format_label_in_sentence(field: Field) -> str:
    """Lower the label's first letter only, so that "DNA" keeps its capitals."""
    is_name = field.label.partition(" ")[0].endswith("'s")  # Wahl's stage
    return field.label if is_name else field.label[:1].lower() + field.label[1:]


def format_field_value(field: Field, value: object) -> str:
    """Write a value for the screen, with spaces in place of the underscores in a list of keys."""
    text = field.format(value).replace("\n", " | ")  # a note's lines
    return text.replace("_", " ") if isinstance(value, tuple) else text


def describe_field(field: Field, value: object) -> str:
    """Return words such as "skull 120 g"."""
    return f"{format_label_in_sentence(field)} {format_field_value(field, value)} {field.scale.unit}".strip()


def describe_fragment(fragment: Fragment) -> str:
    """Return words such as "left radius head diameter 19.8 mm, spit 2"."""
    bone = [f"{fragment.side} {ELEMENTS[fragment.element].name}".strip()]
    bone += map(_describe_measurement, fragment.measurements)
    if fragment.landmarks:
        bone.append(f"({format_landmarks(fragment.landmarks)})")
    return ", ".join([" ".join(bone), *describe_owner_and_details(fragment)])


def _describe_measurement(take: Measurement) -> str:
    value = take.text if take.value is None else format_observation(take.value, take.key)
    status = "" if take.status == "exact" else f", {take.status}"
    return f"{MEASUREMENT_TYPES[take.key].name} {value}{status}"


def describe_owner_and_details(fragment: Fragment) -> list[str]:
    owner = [f"individual {fragment.individual}"] if fragment.individual else []
    return owner + describe_details(fragment)


def describe_details(fragment: Fragment) -> list[str]:
    """List what is recorded of a fragment besides its bone, its measurements and its individual."""
    details = []
    if fragment.implied_condition and not fragment.condition:
        details.append(f"{fragment.implied_condition} assumed")
    for name, field in list_editable_fields(Fragment).items():
        value = getattr(fragment, name)
        if name in _IDENTIFYING_FIELDS or value == field.default:
            continue
        if name in _DETAIL_WORDING:
            details.append(_DETAIL_WORDING[name].format(format_field_value(field, value)))
        elif name == "age" and not value[0].isdigit():
            details.append(value)
        elif value is True:  # a mark such as "stray" comes first
            details.insert(0, format_label_in_sentence(field))
        else:
            details.append(describe_field(field, value))
    if fragment.scan:
        details.append(f"scan {fragment.scan.file}")
    return details


def format_as_typed(take: Measurement) -> str:
    """Write a measurement's value and status as they could be typed again."""
    if take.value is None:
        return take.text
    value = format_observation(take.value, take.key, with_unit=False)
    return value if take.status == "exact" else f"{value} {take.status}"


def format_rounded(value: float) -> str:
    """Round to three figures, with no exponent."""
    return f"{float(f'{value:.3g}'):.10g}"


def format_short_bone_name(fragment: Fragment) -> str:
    """Name a bone for a narrow column: "L radius"."""
    return f"{fragment.side[:1].upper()} {ELEMENTS[fragment.element].name}".strip()


def format_short_final_sex(estimate: Estimate) -> str:
    """Give the final sex and its basis for a narrow column: "F (DNA)"."""
    basis = estimate.final_sex_basis
    return f"{estimate.final_sex} ({'DNA' if basis == 'molecular' else basis})"
