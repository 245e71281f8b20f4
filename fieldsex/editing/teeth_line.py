"""Chart teeth from the entry line: `teeth all`, `36 caries`, `LLM1 wear 4`, `18 28 lost in life`."""

import re
from typing import Any

from fieldsex.anatomy.teeth import TEETH, find_tooth, list_chart_row
from fieldsex.editing.charting import update_teeth
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_field
from fieldsex.editing.ownership import advise_on_owner
from fieldsex.editing.phrase_matching import LONGEST_PHRASE, match_start, reword
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import join_with_or
from fieldsex.records.burial import Burial
from fieldsex.records.dentition import ABSENT_STATES, Tooth
from fieldsex.records.owners import find_default_owner, select_owned
from fieldsex.records.scales import PRESENCE

_FIELDS = {name: field for name, field in list_editable_fields(Tooth).items() if name not in ("number", "individual")}
_FIELD_NAMES = {
    spelling.casefold(): name for name, field in _FIELDS.items() for spelling in (name, field.label, *field.headers)
}
_FIELD_NAMES |= {"carious": "caries", "cavity": "caries", "tartar": "calculus", "attrition": "wear"}
_FIELD_NAMES |= {"abscess": "periapical", "periodontitis": "periodontal", "stage": "formation"}
# Words that give a value with no field's name before them.
_VALUES = {
    value.casefold(): (name, value)
    for name in ("state", "formation", "resorption")
    for value in _FIELDS[name].scale.options
    if value != "none"
}
_OTHER_STATE_WORDS = {
    "in jaw": "present|in situ|in the jaw|erupted",
    "root only": "root",
    "lost in life": "amtl|am|antemortem|ante mortem|lost antemortem|lost ante mortem|lost am|lost before death",
    "lost after death": "pmtl|pm|postmortem|post mortem|lost postmortem|lost post mortem|lost pm",
    "never formed": "agenesis|congenitally absent",
}
_VALUES |= {word: ("state", state) for state, words in _OTHER_STATE_WORDS.items() for word in words.split("|")}
_GRADE_WORDS = {"none": "0", "no": "0", "slight": "1", "mild": "1", "moderate": "2", "heavy": "3", "severe": "3"}
_OF_TEETH_ONLY = ("caries", "calculus", "hypoplasia", "periodontal", "wear")
_REWORDINGS = {
    r"\b(on|at|has|with|of|is|are)\b": " ",
    r"\bwisdom tooth\b": "third molar",
    r"\bwisdom teeth\b": "third molars",
    r"\b(?:r|root) (?=\d/\d)": "r",
    r"\b(?:cr|crown) (?=\d/\d)": "cr",
    r"^no (caries|calculus|hypoplasia)$": r"teeth no \1",
    r"\bm3s\b": "third molars",
    # The British shorthand, in which UR6 is the sixth tooth of the upper right.
    **{rf"\b{letters}([1-8])\b": rf"{quadrant}\g<1>" for quadrant, letters in enumerate(("ur", "ul", "ll", "lr"), 1)},
    r"\bnot erupted\b": "unerupted",
    r"\bpermanent (?=molar|premolar|incisor|canine)": "",
    r"\b(u|l)(?:pper|ower) (l|r)(?:eft|ight) (d?[imp][123]|d?c)\b": r"\1\2\3",
    r"\bcrown complete\b": "crc",
    r"\broot complete\b": "rc",
    r"\bapex closed\b": "ac",
}
_UNCLEAR_LOSS = ("missing", "absent", "lost")
_TOOTH_WORDS = {"tooth", "teeth", "dentition"}
_MILK_WORDS = {"milk", "deciduous"}
_SET_WORDS = {"all", "full", "complete", "permanent", "upper", "lower", *_MILK_WORDS}
_KINDS_OF_TEETH = ("incisors", "canines", "molars")  # "premolars" ends so too
_NEW_WORDS = ("new", "another")
TEETH_WORDS = {word for phrase in (*_FIELD_NAMES, *_VALUES, *_TOOTH_WORDS, *_SET_WORDS) for word in phrase.split()}
TEETH_WORDS |= {word for tooth in TEETH.values() for word in tooth.name.split()}


def parse_teeth_line(text: str, label: str, burial: Burial) -> Edit | None:
    """Return None if the line names no tooth. `label` is the individual whom it names, if any."""
    text = re.sub(r"(?<=\d)\s*[-–]\s*(?=\d)", "-", text.casefold())
    text = re.sub(r"(?<=[a-z])-(?=[a-z])|[,;:]|\band\b", " ", text).replace("deciduous", "milk")
    if _is_count_of_teeth(text, burial):
        return None
    text = reword(text, _REWORDINGS)
    main, *exceptions = re.split(r"\b(?:except|but)\b", text, maxsplit=1)
    words = main.split()
    if words[:1] and words[0] in _OF_TEETH_ONLY and not (_split_off_teeth(words)[0] or _TOOTH_WORDS & set(words)):
        words.append("teeth")  # `calculus 2` is of all of them
    numbers, rest = _split_off_teeth(words)
    is_named = bool(_TOOTH_WORDS & set(words))
    is_set = not numbers and bool(_TOOTH_WORDS & set(words) - {"tooth"})
    if is_set:
        numbers = _list_set(words)
        is_set = bool(_SET_WORDS & set(rest) or exceptions or _starts_with_detail(_drop(rest, _TOOTH_WORDS)))
        numbers = numbers if is_set else []
    rest = _drop(rest, _TOOTH_WORDS | (_SET_WORDS if is_set else set()))
    is_new = any(word in _NEW_WORDS for word in rest)
    rest = _drop(rest, set(_NEW_WORDS))
    # A number by itself may be the callipers', so it is no tooth.
    is_by_name = len(numbers) == 1 and any(not word[0].isdigit() for word in words) and not rest
    if not numbers or not (is_by_name or _starts_with_detail(rest) or (is_named and not _starts_with_unit(rest))):
        return None
    details = _read_details(rest)
    is_kind = any(word.endswith(_KINDS_OF_TEETH) for word in words)
    if (is_set or is_kind) and details and not {"state", "formation"} & set(details):
        # `teeth calculus 1` must not add teeth that nobody has seen.
        own = select_owned(burial, burial.teeth, label or find_default_owner(burial))
        if not (numbers := [tooth.number for tooth in own if tooth.is_present and tooth.number in numbers]):
            raise FieldsexError("No such teeth are charted yet.", "Type first, such as: teeth all except 18 28")
    changes = dict.fromkeys(numbers, details)
    remark = ""
    if exceptions:
        left_out, other_words = _split_off_teeth(_drop(exceptions[0].split(), _TOOTH_WORDS))
        if not left_out:
            raise FieldsexError("Except which teeth?", "Such as: teeth all except 18 28 lost in life")
        changes = {number: change for number, change in changes.items() if number not in left_out}
        changes |= dict.fromkeys(left_out, _read_details(other_words)) if other_words else {}
        remark = "" if other_words else f"{', '.join(left_out)} not recorded: add lost in life, lost after death, …"
    return _chart(burial, label, changes, is_new, is_set, remark)


def _is_count_of_teeth(text: str, burial: Burial) -> bool:
    """Say whether the line counts teeth, as `loose teeth 14` does, and names none. Ask where it could be either."""
    without_count, counts = re.subn(r"\b(x ?\d+|\d+ ?x|roots|crowns)\b", "", text)
    if counts and not re.search(r"\b[1-8][1-8]\b", without_count):
        return True
    if not (counted := re.fullmatch(r"\s*(?:(?:loose )?teeth (\d+)|(\d+) (?:loose )?teeth)\b([^\d]*)", text)):
        return False
    after = counted[3].strip()
    if after == "g" or (not after and (burial.rite != "inhumation" or "loose" in text)):
        return True
    remedy = "For one, type tooth 36. For a mouth, type: teeth all except 18 28. For a count, type: teeth x14"
    raise FieldsexError(f"Is {counted[1] or counted[2]} one tooth, or how many there are?", remedy)


def _drop(words: list[str], unwanted: set[str]) -> list[str]:
    return [word for word in words if word not in unwanted]


def _starts_with_unit(words: list[str]) -> bool:
    """Say whether the number before these words is a weight or a count, as in `teeth 12 g`."""
    return bool(words) and words[0] in ("g", "fragments", "x")


def _split_off_teeth(words: list[str]) -> tuple[list[str], list[str]]:
    """Return the teeth that the words name by number, code, name or range, and the other words."""
    numbers: list[str] = []
    rest: list[str] = []
    remaining = list(words)
    while remaining:
        is_value = bool(rest) and _FIELD_NAMES.get(rest[-1]) == "copy"
        for length in range(min(len(remaining), LONGEST_PHRASE), 0, -1):
            if not is_value and (teeth := _read_teeth(" ".join(remaining[:length]))):
                numbers += teeth
                del remaining[:length]
                break
        else:
            rest.append(remaining.pop(0))
    return list(dict.fromkeys(numbers)), rest


def _read_teeth(text: str) -> list[str]:
    """Read one tooth, a kind of teeth, or a range along one jaw such as `13-23`."""
    text = re.sub(r"^(left|right) (upper|lower)", r"\2 \1", text)
    for short, word in (("1st", "first"), ("2nd", "second"), ("3rd", "third")):
        text = text.replace(short, word)
    if text.endswith(_KINDS_OF_TEETH):  # such as "upper canines" or "third molars"
        wanted = set(text[:-1].split())
        is_milk = "milk" in wanted
        return [key for key, tooth in TEETH.items() if tooth.is_milk == is_milk and wanted <= set(tooth.name.split())]
    first, dash, last = text.partition("-")
    ends = [find_tooth(first), find_tooth(last if dash else first)]
    if not (ends[0] and ends[1]):
        return []
    row = [tooth.number for tooth in list_chart_row(TEETH[ends[0]].jaw, TEETH[ends[0]].is_milk)]
    if ends[1] not in row:
        return []
    start, end = sorted((row.index(ends[0]), row.index(ends[1])))
    return row[start : end + 1]


def _list_set(words: list[str]) -> list[str]:
    """Return the teeth that `all teeth`, `upper teeth` or `milk teeth` stands for."""
    jaws = {"upper", "lower"} & set(words) or {"upper", "lower"}
    return [number for number, tooth in TEETH.items() if tooth.is_milk == ("milk" in words) and tooth.jaw in jaws]


def _starts_with_detail(words: list[str]) -> bool:
    is_known = match_start(words, _FIELD_NAMES)[1] or match_start(words, _VALUES)[1]
    return bool(words and (is_known or words[0] in (*_UNCLEAR_LOSS, *_GRADE_WORDS)))


def _take_phrase(words: list[str], known: dict[str, Any]) -> Any:
    """Remove the longest known phrase from the start of the words, and return what it stands for."""
    meaning, length = match_start(words, known)
    del words[:length]
    return meaning


def _read_details(words: list[str]) -> dict[str, Any]:
    """Read words such as `loose caries calculus 2` as the values of a tooth's fields."""
    details: dict[str, Any] = {}
    remaining = list(words)
    while remaining:
        grade = remaining.pop(0) if remaining[0] in _GRADE_WORDS and len(remaining) > 1 else ""  # "no caries"
        if name := _take_phrase(remaining, _FIELD_NAMES):
            value = _take_value(name, [grade] if grade else remaining)
        elif not grade and (found := _take_phrase(remaining, _VALUES)):
            name, value = found
        elif remaining[0] in _UNCLEAR_LOSS:
            raise FieldsexError("How was it lost?", f"Type {join_with_or([*ABSENT_STATES, 'unerupted'])}.")
        else:
            words_known = [
                *_FIELDS["state"].scale.options[1:],
                *(name for name in _FIELDS if name not in ("state", "copy")),
            ]
            raise FieldsexError(f"A tooth has no “{remaining[0]}”.", f"Type {join_with_or(words_known, 20)}.")
        if details.setdefault(name, value) != value:
            raise FieldsexError(f"The line gives both {details[name]} and {value}.", "Use a line for each tooth.")
    return details


def _take_value(name: str, words: list[str]) -> Any:
    """Remove a field's value from the start of the words. `caries` by itself means present."""
    field = _FIELDS[name]
    for length in range(min(len(words), 3), 0, -1):
        text = " ".join(words[:length])
        if "0" in field.scale.options:  # a grade of 0 to 3; wear has no such words
            text = _GRADE_WORDS.get(text, text)
        elif field.scale is PRESENCE and text in _GRADE_WORDS:
            text = "absent" if _GRADE_WORDS[text] == "0" else "present"
        if (value := field.scale.read(text)) is not None:
            del words[:length]
            return value
    if field.scale is PRESENCE:
        return "present"
    raise FieldsexError(f"{field.label} takes {field.scale.expected}.", field.help)


def _chart(
    burial: Burial, label: str, changes: dict[str, dict[str, Any]], is_new: bool, is_set: bool, remark: str
) -> Edit:
    """Change the teeth, adding those that are not charted. Loose teeth in a pit may be anyone's, so each is new."""
    owner = label or find_default_owner(burial)
    is_pooled = burial.rite == "disarticulated" and not owner
    own = select_owned(burial, burial.teeth, owner)
    updates: dict[tuple[str, int], dict[str, Any]] = {}
    is_all_present = is_set and next(iter(changes.values()), {}) in ({}, {"state": "in jaw"})
    for number, details in changes.items():
        copies = {tooth.copy: tooth for tooth in own if tooth.number == number}
        copy = details.get("copy") or (max(copies, default=0) + 1 if is_new or is_pooled else 1)
        old = copies.get(copy)
        is_of_the_set = is_set and details is next(iter(changes.values()))
        if old and is_of_the_set and ((is_all_present and old.state) or not old.is_present):
            continue  # a word for all the teeth leaves the exceptions that were charted before
        if old and not old.is_present and "state" not in details and set(details) - {"periapical", "periodontal"}:
            raise FieldsexError(f"Tooth {number} is charted as {old.state}.", "If it is there, add in jaw or loose.")
        state = "in jaw" if burial.rite == "inhumation" and not (old and old.state) and not details else ""
        updates[number, copy] = {"state": state} if state else details
    after, has_copies = update_teeth(burial, owner, updates), any(copy > 1 for _, copy in updates)
    if after.teeth == burial.teeth:
        raise FieldsexError("That is charted already.", "For a second tooth of the same place, add the word new.")
    remarks = [remark, "another tooth of this place" if has_copies else "", advise_on_owner(burial, owner)]
    return Edit(after, _summarise(changes, label), "; ".join(filter(None, remarks)))


def _summarise(changes: dict[str, dict[str, Any]], label: str) -> str:
    by_words: dict[str, list[str]] = {}
    for number, details in changes.items():
        values = [describe_field(_FIELDS[name], value).removeprefix("state ") for name, value in details.items()]
        by_words.setdefault(", ".join(values) or "present", []).append(number)
    parts = []
    for words, numbers in by_words.items():
        if len(numbers) == 1:
            parts.append(f"tooth {numbers[0]} ({TEETH[numbers[0]].name}): {words}")
        else:
            parts.append(
                f"teeth {', '.join(numbers)}: {words}" if len(numbers) < 9 else f"{len(numbers)} teeth: {words}"
            )
    return "; ".join(parts) + (f", individual {label}" if label else "")
