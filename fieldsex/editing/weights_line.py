"""Record weights from the entry line: `sieve 512 300 88`, `weight skull 120`, `max fragment 67`."""

import re

from fieldsex.editing.edits import Edit, update_weights
from fieldsex.editing.entry_text import describe_field
from fieldsex.editing.typed_values import list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Weights
from fieldsex.records.weight_sums import SIEVE_FRACTIONS

_FIELDS = {name: field for name, field in list_editable_fields(Weights).items() if name != "spit"}
_FRACTION_WORDS = {">10": "over_10", "5-10": "from_5_to_10", "2-5": "from_2_to_5", "<2": "under_2"}
_FRACTION_WORDS |= {"10-5": "from_5_to_10", "5-2": "from_2_to_5"}
# Every field answers to its own name, and some also to shorter words.
_FIELD_WORDS = {name: name for name in _FIELDS} | _FRACTION_WORDS
_FIELD_WORDS |= {"upper": "upper_limb", "lower": "lower_limb", "residue": "under_2", "cranial": "skull"}
_FIELD_WORDS |= dict.fromkeys(("longest", "largest", "max", "maximum"), "longest_fragment")
_MESH_WORDS = {f"{word}mm": name for word, name in _FRACTION_WORDS.items()}
_MESH_WORDS |= {"10mm": "over_10", "5mm": "from_5_to_10", "2mm": "from_2_to_5"}
_OPENERS = ("sieve", "sieves", "weight", "weights")
_FILLER_WORDS = ("limb", "limbs", "fragment", "frag", "length", "size", "bone", "fraction", "over", "of")
_USAGE = "Type: sieve 512 300 88 (over 10, 5-10, 2-5 mm), or: weight skull 120 (axial, upper, lower, total, longest)"
WEIGHT_WORDS = {"sieve", "weight", "longest", "largest", "residue", "total", "axial", "unidentified"}


def parse_weights_line(tokens: list[str], spit: str, burial: Burial) -> Edit | None:
    """Return None if the line is not about weights. `sieve` takes the fractions from the coarsest down."""
    words = [token.casefold() for token in tokens]
    if any(re.fullmatch(r"[\d.,]*kg", word) for word in words):
        raise FieldsexError("Weights are in grams.", "Such as: total 1200")
    is_spits_total = bool(spit) and len(words) == 1 and re.fullmatch(r"[\d.,]+g", words[0])  # `spit 1 245 g`
    if not is_spits_total and not _is_about_weights(words, burial):
        return None
    is_sieve = words[0].startswith("sieve")
    awaited = list(SIEVE_FRACTIONS) if is_sieve else ["total"]  # the fields that the next values fill
    changes = {}
    for word in words:
        if word in _FIELD_WORDS:
            awaited = [_FIELD_WORDS[word]]
        elif word in _MESH_WORDS and awaited != ["longest_fragment"]:
            awaited = [_MESH_WORDS[word]]
        elif word not in (*_OPENERS, *_FILLER_WORDS):
            if not awaited or word.isalpha() and not is_sieve:
                raise FieldsexError(f"What does “{word}” weigh?", _USAGE)
            name = awaited.pop(0)
            if word != "-":
                changes[name] = parse_field(_FIELDS[name], word)
    if changes and words[-1] in _FIELD_WORDS:
        raise FieldsexError(f"Put “{words[-1]}” before its weight.", _USAGE)
    if not changes:
        raise FieldsexError("No weight yet.", _USAGE)
    old = next((weights for weights in burial.weights if weights.spit == spit), Weights())
    replaced = ", ".join(filter(None, (_FIELDS[name].format(getattr(old, name)) for name in changes)))
    values = ", ".join(describe_field(_FIELDS[name], value) for name, value in changes.items())
    summary = f"Weights of spit {spit}: {values}" if spit else f"Weights: {values}"
    return Edit(update_weights(burial, spit, **changes), summary, f"replaces {replaced}" if replaced else "")


def _is_about_weights(words: list[str], burial: Burial) -> bool:
    """Other lines begin with `max` or `skull` too. These are weights if all their words are, and it is an urn."""
    if not words or words[0] in (*_OPENERS, "longest", "residue"):
        return bool(words)
    names = [word for word in words if word in _FIELD_WORDS or word in _MESH_WORDS]
    others = [word for word in words if word not in (*names, *_OPENERS, *_FILLER_WORDS)]
    if not names or not all(re.fullmatch(r"[\d.,]+(g|mm|cm)?", word) for word in others):
        return False
    if names[0] in ("max", "maximum"):  # and not the maxilla, or a bone's maximum length
        return "fragment" in words or "frag" in words
    has_no_unit = len(words) == 2 and words[1][-1].isdigit()
    if has_no_unit and (names[0] in ("upper", "lower") or (names[0] == "total" and burial.rite == "inhumation")):
        return False  # it may be a count of teeth or of bones
    is_in_doubt = names[0] in ("skull", "cranial", "unidentified", "upper", "lower", "10-5", "5-10", "2-5")
    if is_in_doubt and ("length" in words or "fragment" in words or not others):
        return False
    return not is_in_doubt or burial.rite == "cremation" or any(word in _OPENERS for word in words)
