"""Parse an entry about a bone: its name, and in any order a measurement or landmarks, a side and other details."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.edits import Edit
from fieldsex.editing.interpretation import NUMBER_TOKEN, interpret, names_a_score
from fieldsex.editing.joining import (
    fill_usual_condition,
    find_current_fragments,
    find_fragment_to_annotate,
    record_entry,
)
from fieldsex.editing.measuring import BoneToMeasure
from fieldsex.editing.phrase_matching import reword
from fieldsex.editing.typed_values import (
    STATUS_WORDS,
    find_numbered_fragment,
    is_age_word,
    list_editable_fields,
    parse_field,
    parse_measurement,
    parse_refit,
)
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import ADULT, AGE_CLASSES, age_span
from fieldsex.parsing.bones import (
    find_leading_bones,
    find_singular,
    format_landmarks,
    join_with_or,
    match_elements,
    match_measurements,
    parse_measurement_name,
    rephrase,
    split_words,
)
from fieldsex.parsing.words import SIDE_SPELLINGS, find_measurement
from fieldsex.records.burial import CONDITIONS, Burial, Fragment
from fieldsex.records.inventory import is_present
from fieldsex.records.owners import find_default_owner, map_ticks
from fieldsex.records.scales import YesNo

# A field is typed as its name and a value, such as `weight 4`, or if it is yes-or-no as its name alone. These are not.
_FIELDS_WITH_OWN_SYNTAX = {"element", "side", "condition", "landmarks", "slight", "number"}
_FIELDS = {name: field for name, field in list_editable_fields(Fragment).items() if name not in _FIELDS_WITH_OWN_SYNTAX}

# Words that give a detail by themselves, with the detail's name and value. They cannot be shortened, so that none is
# taken for part of a bone's name.
_KEYWORDS: dict[str, tuple[str, Any]] = {
    **{word: ("status", word) for word in STATUS_WORDS},
    **{word: ("side", side) for side, spellings in SIDE_SPELLINGS.items() for word in spellings.split("|")},
    **{word: ("condition", word) for word in CONDITIONS},
    **{name: (name, True) for name, field in _FIELDS.items() if isinstance(field.scale, YesNo)},
    "unsided": ("side", ""),
    "unburned": ("condition", "unburnt"),
    "cremated": ("condition", "calcined"),
    "slight": ("slight", True),
    "new": ("is_new", True),
    "another": ("is_new", True),
}
_PLURAL_PIECE_WORDS = ("fragments", "frags", "pieces")
_PIECE_WORDS = (*_PLURAL_PIECE_WORDS, "fragment", "frag", "piece", "present")  # which add nothing to a bone's name
_UNNUMBERED_TOOTH = re.compile(
    r"(?i)(upper |lower )?(incisor|canine|premolar|molar)s?|loose t(oo|ee)th|"
    r"(milk|deciduous) (incisor|canine|molar|tooth)( crown)?|"
    r"tooth (root|crown)s?"
)
# Everyday phrases, and the same in the words and order that the parser takes.
_REWORDINGS = {
    r"^(ribs) (\d+) (l|r|left|right)$": r"\1 \3 \2",
    r"^(max|maximum|greatest) (cranial|skull|femoral|humeral|radial|ulnar|tibial|fibular)\b": r"\2 \1",
    r"^([2-9]) (left|right) (?!rib\b|meta|m[ct]\b)(?=[a-z]{4})": r"x\1 \2 ",
    r"\blong bones\b": "long bone",
    r"(?<=\d )approx\b\.?": "est",
    r"\bnot fused\b": "unfused",
    r"\bwhole length\b": "length",
    r"\b(length )?without (epiphyses|ends)\b": "diaphysis length",
    r"\b(\d+) (fragments|frags|pieces)\b": r"fragments x\1",
    r"(?<!species )\b(sheep|goat|cattle|cow|pig|horse|dog|deer|bird|animal)\b(?= \w)": r"species \1",
}
_SHAFT_WORDS = ("shaft", "shafts", "diaphysis")
DETAIL_WORDS = {*SIDE_SPELLINGS, *CONDITIONS, *AGE_CLASSES, *STATUS_WORDS.values(), *_FIELDS, "slight"}  # Tab completes


def parse_bone_entry(tokens: list[str], given: dict[str, str], burial: Burial) -> Edit:
    """Record a fragment, or add to one. `given` has what was taken out of the line: the individual, spit and note."""
    text = " ".join(tokens)
    name_tokens, details, is_note = _split_entry(text, given, burial)
    target = find_numbered_fragment(burial, details.pop("number")) if "number" in details else None
    status, is_slight, is_new = details.pop("status", ""), details.pop("slight", False), details.pop("is_new", False)
    meaning = interpret(name_tokens, details.get("side", ""), target.element if target else "")
    element = ELEMENTS[meaning.element]
    side = "" if element.paired else details.pop("side", "")
    is_sided_part = side and meaning.key and (element.region == "skull" or MEASUREMENT_TYPES[meaning.key].is_score)
    if side and not is_sided_part and side not in " ".join(meaning.landmarks):
        raise FieldsexError(f"The {element.name} has no side.", f"Leave out {side}.")
    if not meaning.key:
        _check_unmeasured(status, details)
    if "refit" in details:
        details["refit"] = parse_refit(details["refit"], burial, element.key)
    takes = (parse_measurement(f"{meaning.value} {status}", meaning.key),) if meaning.key else ()
    only_landmark = element.landmarks if len(element.landmarks) == 1 and not takes and not target else ()
    entry = Fragment(element.key, measurements=takes, landmarks=meaning.landmarks or only_landmark, **details)
    if is_slight:
        entry = replace(entry, slight=tuple(sorted(entry.proven_landmarks())))
        if not entry.slight:
            raise FieldsexError("Under half of which landmark is there?", "Name it with the word slight.")
    if not target:
        words = set(text.casefold().split())
        _check_count(entry, words, burial)
        _check_childs_length(entry, words, burial)
    if is_note and not (target or takes or meaning.landmarks):
        target = find_fragment_to_annotate(burial, entry)
    if target:
        if entry == Fragment(target.element):
            raise FieldsexError(f"What about the {target.name}?", "Add a measurement, a landmark or a detail.")
        entry = replace(entry, side=entry.side or target.side)
    elif is_sided_part and not is_new:  # the other orbit or suture of the same skull is a second take
        target = next(iter(find_current_fragments(burial, fill_usual_condition(burial, entry))), None)
    return record_entry(burial, entry, target, is_new)


def _split_entry(text: str, given: dict[str, str], burial: Burial) -> tuple[list[str], dict[str, Any], bool]:
    """Return the tokens that name the bone and give its value, the details, and whether a note is the only detail."""
    if text.casefold() in ("unknown", "indeterminate"):
        raise FieldsexError(f"What is {text}?", "Type such as: sex ambiguous, or: unidentified bone")
    if burial.rite == "cremation":  # elsewhere these are the colours of the soil
        text = re.sub(r"(?i)\b(black|brown)\b", "charred", text)
    name_tokens, details = _split_off_details(_rewrite_count(reword(text, _REWORDINGS).split()))
    if re.search(r"(?i)\s[\d.,]+ m\b", " ".join(name_tokens)):
        raise FieldsexError("Bones are measured in mm.", "Leave out the m.")
    if _UNNUMBERED_TOOTH.fullmatch(kind_of_tooth := " ".join(name_tokens)):
        name_tokens, given = ["tooth"], given | {"note": f"{kind_of_tooth}\n{given.get('note', '')}".strip()}
        details["is_new"] = True
    is_note = bool(given.get("note")) and not given.get("spit") and details.keys() <= {"side"}
    details |= given
    name_tokens = _drop_piece_words(name_tokens)
    if _is_unplaced_shaft(name_tokens):  # two pieces of shaft may be one bone, so they prove no landmark
        name_tokens = [token for token in name_tokens if token.casefold() not in _SHAFT_WORDS]
        details["note"] = "\n".join(filter(None, ("" if is_note else "shaft", details.get("note"))))
    return name_tokens, details, is_note


def _check_count(entry: Fragment, words: set[str], burial: Burial) -> None:
    """Ask about a count that the MNI would pass over, or that contradicts the inventory."""
    element = ELEMENTS[entry.element]
    says_pieces = words & {*_PIECE_WORDS, *_SHAFT_WORDS} or entry.species
    if entry.count > 1 and element.landmarks and not (entry.proven_landmarks() or entry.measurements or says_pieces):
        parts = join_with_or([format_landmarks([landmark]) for landmark in (WHOLE, *element.landmarks)], 5)
        raise FieldsexError("Which part of each is there?", f"For the MNI, add {parts}. Otherwise add fragments.")
    if entry.count > 1 and not (element.landmarks or entry.stray or says_pieces) and burial.inventories:
        ticks = map_ticks(burial, entry.individual or find_default_owner(burial))
        if any(bone.element.startswith(f"{entry.element}_") and is_present(state) for bone, state in ticks.items()):
            remedy = "Say which are missing, as in: ribs L 10-12 absent. For extra pieces, add fragments or stray."
            raise FieldsexError("These bones are ticked already.", remedy)


def _check_childs_length(entry: Fragment, words: set[str], burial: Burial) -> None:
    """Ask whether a child's long bone had its ends, since only the shaft's length gives an age."""
    is_length = any(one.key == f"{entry.element}_length" for one in entry.measurements)
    if (
        is_length
        and not (entry.age or entry.stray or WHOLE in words)
        and match_measurements(entry.element, ("diaphysis",))
    ):
        owner = entry.individual or find_default_owner(burial)
        age = next((person.age for person in burial.individuals if person.label == owner), "")
        if (age_span(age) or ADULT)[1] < ADULT[0]:
            remedy = "Type diaphysis length if it has none, or whole length. For another person's bone, add adult."
            raise FieldsexError("Was this child's bone measured with its ends?", remedy)


def _rewrite_count(tokens: list[str]) -> list[str]:
    """Write `x3`, `3x`, `3 left femora` and `ribs L 9` as the field `count`, and a plural as the bone's name."""
    text = re.sub(r"(?i)(?<!\S)(?:[x×] ?(\d+)|(\d+) ?[x×])(?!\S)", r"count \1\2", " ".join(tokens))
    tokens = text.split()
    is_plural = any(_is_plural(token.casefold()) for token in tokens)
    for index in (0, len(tokens) - 1) if is_plural and "count" not in text.casefold().split() else ():
        before = tokens[index - 1].casefold()
        if tokens[index].isdigit() and (index == 0 or before in _KEYWORDS or _is_plural(before)):
            tokens = [*tokens[:index], *tokens[index + 1 :], "count", tokens[index]]
            break
    return [find_singular(token.casefold()) or token for token in tokens]


def _is_plural(word: str) -> bool:
    return bool(find_singular(word)) or word in (*_PLURAL_PIECE_WORDS, "roots", "crowns", "molars", "incisors", "teeth")


def _drop_piece_words(tokens: list[str]) -> list[str]:
    """Drop words such as `fragment`. `present` stays where it is a score's level, as in `ventral arc present`."""
    kept = [token for token in tokens if token.casefold() not in _PIECE_WORDS]
    if len(kept) > 1 and kept[-1].casefold() == "bone" and not match_elements(split_words(" ".join(kept))):
        kept.pop()  # "petrous bone", but "long bone" is a name
    return tokens if names_a_score(tokens) else kept


def _is_unplaced_shaft(tokens: list[str]) -> bool:
    """Say whether the entry is a bone's name and the word shaft, with nothing on which part of the shaft it is."""
    others = [token for token in tokens if token.casefold() not in _SHAFT_WORDS]
    return len(others) < len(tokens) and bool(match_elements(split_words(" ".join(rephrase(others)))))


def _check_unmeasured(status: str, details: dict[str, Any]) -> None:
    """Refuse signs of a lost value. Callipers type no space before theirs, so it can run into a label."""
    if status:
        raise FieldsexError(f"“{status}” describes a measurement.", "Add the value.")
    for name, text in details.items():
        if name != "note" and isinstance(text, str) and re.search(r"\d[.,]\d\d$", text):
            raise FieldsexError(f"Has a value run into the {name} “{text}”?", "Put a space between them.")


def parse_bone_name(tokens: list[str], given: dict[str, str]) -> BoneToMeasure | None:
    """Return None unless the line names one bone and holds nothing that a measuring form would drop."""
    name_tokens, details = _split_off_details(tokens)
    elements, is_new = match_leading_bones(name_tokens), details.pop("is_new", False)
    has_number = any(map(NUMBER_TOKEN.fullmatch, name_tokens))
    has_value = has_number and not match_elements(split_words(" ".join(name_tokens)))
    if len(elements) != 1 or has_value or details.keys() - {"side", "condition", "age", "stray"}:
        return None
    if not ELEMENTS[elements[0]].paired:
        details.pop("side", None)
    details.update(given)
    return BoneToMeasure(Fragment(elements[0], **details), is_new)


def match_leading_bones(tokens: Sequence[str]) -> list[str]:
    """Return the bones that the first words may name, passing over details such as the side."""
    return find_leading_bones(split_words(" ".join(token for token in tokens if token.casefold() not in _KEYWORDS)))


def _split_off_details(tokens: list[str]) -> tuple[list[str], dict[str, Any]]:
    """Return the tokens that name the bone and give its value, and what the other tokens say."""
    name_tokens: list[str] = []
    details: dict[str, Any] = {}
    remaining = list(tokens)
    while remaining:
        token = remaining.pop(0)
        word = token.casefold()
        if word.strip("().") in _KEYWORDS:
            name, value = _KEYWORDS[word.strip("().")]
        elif is_age_word(word) and not _is_in_a_name(word, tokens):
            name, value = "age", word
        elif not NUMBER_TOKEN.fullmatch(word) and re.search("[?*~≈<>]", word):
            raise FieldsexError(f"What is in doubt in “{token}”?", "Leave out an unsure side. Put est after a value.")
        elif word in _FIELDS:
            name, value = word, parse_field(_FIELDS[word], _pop_value(word, remaining))
        elif word.startswith("#"):
            name, value = "number", token
        elif re.fullmatch(r"[\d.,]+g", word):
            name, value = "weight", parse_field(_FIELDS["weight"], token)
        elif word[0] in "lr" and not find_measurement(word) and word[1:].isalpha() and find_measurement(word[1:]):
            name_tokens.append(word[1:])  # a code with its side in front, such as LFHD
            name, value = _KEYWORDS[word[0]]
        else:
            name_tokens.append(token)
            continue
        if details.setdefault(name, value) != value:
            raise FieldsexError(f"The line gives both {details[name]} and {value}.", "Keep one.")
    return name_tokens, details


def _is_in_a_name(word: str, tokens: list[str]) -> bool:
    """Say whether an age word is part of the measurement's name, as in `scapula immature width 40`."""
    words = [token for token in tokens if token.casefold() not in _KEYWORDS and not NUMBER_TOKEN.fullmatch(token)]
    key = parse_measurement_name(" ".join(words))
    return key is not None and word in MEASUREMENT_TYPES[key].name


def _pop_value(field_name: str, tokens: list[str]) -> str:
    """A value is one token, except an age with its unit, such as `6 months`."""
    if not tokens:
        raise FieldsexError(f"The {field_name} is missing.", f"Type it after the word {field_name}.")
    value = tokens.pop(0)
    if field_name == "age" and tokens and tokens[0].isalpha() and age_span(f"{value} {tokens[0]}"):
        return f"{value} {tokens.pop(0)}"
    return value
