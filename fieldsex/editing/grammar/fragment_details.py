"""Take out of a statement what it says besides its bone and its value: the `L x2 charred` after `rad head`."""

import re
from typing import Any

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.editing.grammar.bone_lists import SIDES
from fieldsex.editing.grammar.quantities import convert
from fieldsex.editing.grammar.statements import Context, Words
from fieldsex.editing.grammar.vocabulary import TABLES, split_phrases
from fieldsex.editing.typed_values import STATUS_WORDS, is_age_word, list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import age_span
from fieldsex.parsing.bones import parse_measurement_name
from fieldsex.parsing.words import find_measurement
from fieldsex.records.burial import CONDITIONS, Fragment
from fieldsex.records.scales import YesNo

# A field is typed as its name and a value, such as `weight 4`, or if it is yes-or-no as its name alone. These are not.
_FIELDS_WITH_OWN_SYNTAX = {
    "element",
    "side",
    "condition",
    "landmarks",
    "slight",
    "number",
    "individual",
    "spit",
    "note",
}
_FIELDS = {name: field for name, field in list_editable_fields(Fragment).items() if name not in _FIELDS_WITH_OWN_SYNTAX}

# Words that give a detail by themselves, with the detail's name and value. They cannot be shortened, so that none is
# taken for part of a bone's name.
KEYWORDS: dict[str, tuple[str, Any]] = {
    **{word: ("status", word) for word in STATUS_WORDS},
    **{side: ("side", side) for side in SIDES},
    **{word: ("condition", word) for word in CONDITIONS},
    **{name: (name, True) for name, field in _FIELDS.items() if isinstance(field.scale, YesNo)},
    **{word: ("species", word) for word in split_phrases(TABLES["burial_words"]["animals"])},
    "unsided": ("side", ""),
    "slight": ("slight", True),
    "new": ("is_new", True),
    "about": ("is_rough", True),
}
DETAIL_WORDS = {*KEYWORDS, *_FIELDS} - {"est", "path"}


def take_details(words: Words, context: Context) -> dict[str, Any] | None:
    """Remove the details from the words, and return them by name. Return None if one is given twice, differently."""
    details: dict[str, Any] = {}
    remaining, kept = words.tokens, []
    while remaining:
        token, *remaining = remaining
        word = token.word
        if word in KEYWORDS:
            name, value = KEYWORDS[word]
        elif word in ("black", "brown") and context.rite == "cremation":  # elsewhere these are the colours of the soil
            name, value = "condition", "charred"
        elif is_age_word(word) and not _is_in_a_name(word, words):
            name, value = "age", word
        elif word in _FIELDS and remaining:
            remaining = remaining[1:] if remaining[0].word == ":" and remaining[1:] else remaining
            length = (
                2
                if word == "age"
                and remaining[1:]
                and remaining[1].word.isalpha()
                and age_span(words.quote(remaining[:2]))
                else 1
            )
            text = convert(remaining[0].word, "g") if word == "weight" else words.quote(remaining[:length])
            name, value, remaining = word, parse_field(_FIELDS[word], text), remaining[length:]
        elif word.startswith("#"):
            name, value = "number", word
        elif re.fullmatch(r"x\d+", word):
            name, value = "count", parse_field(_FIELDS["count"], word[1:])
        elif re.fullmatch(r"[\d.,]+k?g", word):
            name, value = "weight", parse_field(_FIELDS["weight"], convert(word, "g"))
        elif (
            word[0] in "lr"
            and word[1:].isalpha()
            and not find_measurement(word)
            and len(word) > 3
            and find_measurement(word[1:])
        ):
            kept.append(token._replace(word=word[1:]))  # a code with its side in front, such as LFHD
            name, value = "side", "left" if word[0] == "l" else "right"
        else:
            kept.append(token)
            continue
        if details.setdefault(name, value) != value:
            return None
    words.tokens = kept
    if context.is_correction:
        details["is_correction"] = True
    return details | {
        name: label for name, label in (("individual", context.individual), ("spit", context.spit)) if label
    }


def _is_in_a_name(word: str, words: Words) -> bool:
    """Say whether an age word is part of the measurement's name, as in `scapula immature width 40`."""
    key = parse_measurement_name(" ".join(one for one in words.rest if one not in KEYWORDS and one[0].isalpha()))
    return key is not None and word in MEASUREMENT_TYPES[key].name


def check_unmeasured(details: dict[str, Any]) -> None:
    """Refuse signs of a lost value. Callipers type no space before theirs, so it can run into a label."""
    if status := details.get("status"):
        raise FieldsexError(f"“{status}” describes a measurement.", "Add the value.")
    for name, text in details.items():
        if name != "note" and isinstance(text, str) and re.search(r"\d[.,]\d\d$", text):
            raise FieldsexError(f"Has a value run into the {name} “{text}”?", "Put a space between them.")
