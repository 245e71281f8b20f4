"""Record a burial's own details from the entry line: `supine`, `head to W`, `white 80 grey 20`, `pyre goods pin`."""

import re
from dataclasses import replace
from typing import Any

from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_field, format_label_in_sentence
from fieldsex.editing.phrase_matching import match_start, reword
from fieldsex.editing.typed_values import list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial
from fieldsex.records.cremation import COLOUR_SHARES, is_only_charred
from fieldsex.records.fields import Field, Merge
from fieldsex.records.scales import PRESENCE

_FIELDS = {name: field for name, field in list_editable_fields(Burial).items() if name not in ("label", "notes")}
_NAMES = {
    spelling.casefold().replace("_", " "): name
    for name, field in _FIELDS.items()
    for spelling in (name, field.label, *field.headers)
}
_NAMES |= {"position": "body_position", "body": "body_position", "orientation": "head_toward", "head": "head_toward"}
_NAMES |= {"head towards": "head_toward", "arms": "arm_position", "legs": "leg_position", "goods": "grave_goods"}
_NAMES |= {"oriented": "head_toward", "period": "phase", "finds": "grave_goods"}
_NAMES |= {"skeleton": "skeleton_number", "sk": "skeleton_number", "color": "colours", "colors": "colours"}
_NAMES |= {
    "drawing": "drawings",
    "plan": "drawings",
    "cracking": "cracks",
    "warped": "warping",
    "wahl stage": "wahl_stage",
}
# Words that give a value with no field's name before them, such as "supine" and "urned burial".
_VALUES = {
    value: (name, value)
    for name, field in _FIELDS.items()
    for value in getattr(field.scale, "usual", ())
    if name != "arm_position" and not value.endswith(" side")
}
_VALUES |= {word: ("container", word) for word in ("coffin", "shroud", "urn", "cist", "sarcophagus")}
_VALUES |= {word: ("deposit", f"{word} burial") for word in ("urned", "unurned")}
_VALUES |= {f"on {side} side": ("body_position", f"{side} side") for side in ("left", "right")}
del _VALUES["crossed"]  # arms are crossed too
# Everyday phrases, and the field and value that they give.
_REWORDINGS = {
    r"^(lying )?(on (the )?back|face up)\b": "supine",
    r"^(lying )?(on (the )?front|face down)\b": "prone",
    r"^lying ": "",
    r"\blegs straight$": "legs extended",
    r"^(inhumation|cremation)$": r"rite \1",
    r"^((?:truncated|disturbed|cut) by .*)": r"disturbance \1",
    r"^((?:left|right|[lr]) (arm|leg) (?:flexed|extended|bent|crossed|folded|on|across|by|under|over)\b.*)": r"\2s \1",
    r"^(hands? (on|at|by|under|over|across|crossed|folded)\b.*)": r"arms \1",
    r"\bhead (?:at|to|in) (?:the )?(\S+) end\b": r"head to \1",
    r"\b(head to \S+?),? feet to \S+": r"\1",
    r"^(?:in )?(?:an? )?((?:\w+ )?(?:coffin|shroud|urn|cist|sarcophagus))$": r"container \1",
    r"^((?:coffin|urn) (?!burial)\w+)$": r"container \1",
    r"^((?:un)?urned) cremation( burial)?$": r"\1 burial",
    r"^((?:mostly|mainly) (?:white|gr[ae]y|blue|black|brown)\b)": r"colours \1",  # which asks for the shares
    r"^(charcoal|fuel ash|slag)\b": r"pyre debris \1",
}
_HEAT_CRACKS = re.compile(
    r"(?:^|(?<=warping )and |(?<=warping, ))((?:(?:transverse|longitudinal|curved|thumbnail|heat|u-shaped|and),? )+)"
    r"(?:cracks|cracking|fractures|fissures)$",
    re.IGNORECASE,
)
_NUMBERED = ("cut", "fill", "skeleton_number")  # `cut 104` is a context, and `cut marks` is not
_MAY_BE_ABSENT = ("warping", "cracks", "pyre_goods", "pyre_debris", "animal_bone", "grave_goods")  # `no cracks`
_COLOURS = (*COLOUR_SHARES.keys.words, "gray")
_NEARLY_ALL = 90  # per cent
BURIAL_WORDS = {word for phrase in (*_NAMES, *_VALUES, *_COLOURS) for word in phrase.split()}


def parse_named_field(text: str, burial: Burial) -> Edit | None:
    """Read a line such as `deposit: urn`. After the colon, any text is the value."""
    spelling, colon, typed = text.partition(":")
    name = _NAMES.get(" ".join(spelling.casefold().replace("_", " ").split()))
    if not (colon and name) or spelling.strip().casefold() in ("head", "body", "skeleton", "arms", "legs"):
        return None
    return _set_fields(burial, {name: _parse_value(_FIELDS[name], typed, burial)})


def parse_burial_line(text: str, burial: Burial) -> Edit | None:
    """Read details that have no colon, several of which may share a line. Return None if it is about something else."""
    changes: dict[str, Any] = {}
    text = reword(text, _REWORDINGS)
    if burial.rite == "cremation":
        text = _HEAT_CRACKS.sub(r"cracks \1", text)
    words = text.split()
    while words:
        name, length = match_start(words, _NAMES)
        found, found_length = match_start(words, _VALUES)
        if found and found_length >= length:
            changes[found[0]], words = found[1], words[found_length:]
            continue
        first = words[0].casefold()
        if first == "no":
            name, length = match_start(words[1:], _NAMES)
            if not name or name not in _MAY_BE_ABSENT:
                return None
            changes[name], words = "absent" if _FIELDS[name].scale is PRESENCE else "none", words[1 + length :]
            continue
        if re.split(r"\W", first)[0] in _COLOURS or (re.fullmatch(r"\d+%", first) and len(words) > 1):
            name, length = "colours", 0
        if not name or (len(words) == 1 and first in _COLOURS and burial.rite == "inhumation"):
            return None  # there, a colour by itself may be the soil's
        end = _find_end_of_value(name, words, length)
        typed = " ".join(words[length:end]).strip(",;")
        if not _names_the_field(name, first if length == 1 else "", typed):
            return None
        changes[name], words = _parse_value(_FIELDS[name], typed, burial), words[end:]
    return _set_fields(burial, changes) if changes else None


def _find_end_of_value(name: str, words: list[str], start: int) -> int:
    """Return where a field's value ends: where another field of its group begins, or else at the end of the line."""
    field = _FIELDS[name]
    if field.merge is Merge.CHOOSE_OR_JOIN or not field.group:
        return len(words)
    for index in range(start + (field.scale is not PRESENCE), len(words)):
        other, _ = match_start(words[index:], _NAMES)
        if other and other != name and _FIELDS[other].group == field.group and words[index - 1].casefold() != "the":
            return index
        if name != "colours" and words[index - 1][-1] in ",;" and (other or match_start(words[index:], _VALUES)[0]):
            return index
    return len(words)


def _names_the_field(name: str, word: str, typed: str) -> bool:
    """Say whether a word with other meanings names the field here: `head W` does, and `head 44` does not."""
    if name in _NUMBERED:
        return bool(re.fullmatch(r"\S*\d[^\s%]*", typed))
    if word in ("arms", "legs"):  # `legs absent below the knee` is about the inventory
        return not re.search(r"(?i)\d|\b(absent|missing|present|excavated|truncated)\b", typed)
    if word == "area" and typed.casefold().startswith("of "):
        return False
    if word == "head":
        return not re.search(r"\d", typed) and _FIELDS[name].scale.read(typed) is not None
    if word == "body":
        return typed.casefold() in getattr(_FIELDS[name].scale, "usual", ())
    if name == "colours":
        return (
            all(part in _COLOURS or part == "and" for part in re.findall(r"[a-z]+", typed.casefold()))
            or word[:3] == "col"
        )
    return not (word == "area" and re.fullmatch(r"\d+%? \d\S*", typed))  # `area 50 512` is a cross-section's


def _parse_value(field: Field, typed: str, burial: Burial) -> Any:
    """Return the field's new value, which for a list of finds includes what is on record."""
    typed = typed.strip()
    if field.scale is PRESENCE and not typed:
        return "present"
    if not typed:
        options = ", ".join(getattr(field.scale, "usual", ())) or field.hint or field.scale.expected
        raise FieldsexError(f"The {format_label_in_sentence(field)} is missing.", f"Type {options}.")
    if field.name == "colours":
        return _parse_colours(typed, burial)
    if field.name == "head_toward":
        typed = re.sub(r"^((to|at|the) )+", "", typed, flags=re.IGNORECASE)
    new, old = parse_field(field, typed), getattr(burial, field.name)
    if field.name in ("arm_position", "leg_position") and {str(old)[:1].casefold(), new[0].casefold()} == {"l", "r"}:
        return f"{old}; {new}"  # the other limb
    is_list = field.merge is Merge.CHOOSE_OR_JOIN and field.name != "deposit"  # another find adds to the first
    return f"{old}; {new}" if is_list and old not in ("", "none", new) else new


def _parse_colours(typed: str, burial: Burial) -> tuple[tuple[str, float], ...]:
    """Read `white 80 grey 20` or `80% white`. Shares add to those on record, as long as there is room for them."""
    parts = re.findall(r"[a-z]+|\d+(?:[.,]\d+)?", typed.casefold().replace("gray", "grey").replace(" and ", " "))
    colours, shares = [part for part in parts if part.isalpha()], [part for part in parts if not part.isalpha()]
    shares = ["100"] if len(colours) == 1 and not shares else shares
    pairs = "; ".join(f"{colour}: {share}" for colour, share in zip(colours, shares, strict=False))
    new = COLOUR_SHARES.read(pairs) if len(colours) == len(shares) else None
    if not new:
        remedy = f"Such as: white 80 grey 20. The colours are {', '.join(COLOUR_SHARES.keys.words)}."
        raise FieldsexError("Give each colour its share.", remedy)
    if sum(share for _, share in new) > 100:
        raise FieldsexError("The colours add up to more than 100%.", "Check their shares.")
    together = dict(burial.colours) | dict(new)
    colours_now = COLOUR_SHARES.from_json(together) if sum(together.values()) <= 100 else new
    if is_only_charred(colours_now, "") and sum(share for _, share in colours_now) < _NEARLY_ALL:
        raise FieldsexError("What colour is the rest?", "Give all the shares on one line, such as: white 95 black 5")
    return colours_now


def _set_fields(burial: Burial, changes: dict[str, Any]) -> Edit:
    after = replace(burial, **changes)
    remarks = []
    for name, new in changes.items():
        field, old = _FIELDS[name], getattr(burial, name)
        is_kept = set(old) <= set(new) if isinstance(old, tuple) else str(new).startswith(f"{old};") or old == new
        if old != field.default and not is_kept:
            remarks.append(f"replaces {field.format(old)}")
    if is_only_charred(after.colours, after.wahl_stage) and not is_only_charred(burial.colours, burial.wahl_stage):
        remarks.append("the bone now counts as charred, and is not sexed")
    if "phase" in changes:
        remarks.append("the site's phase; for an age, name the bone too")
    values = ", ".join(describe_field(_FIELDS[name], value) for name, value in changes.items())
    return Edit(after, f"Burial {burial.label}: {values}", "; ".join(remarks))
