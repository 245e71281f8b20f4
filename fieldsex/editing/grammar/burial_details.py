"""Read a burial's own details: `supine`, `head to W`, `cut 104`, `white 80 grey 20`, `iron knife by the hip`."""

import re
from dataclasses import replace
from functools import cache, partial
from typing import Any

from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_field, format_label_in_sentence
from fieldsex.editing.grammar.note_edits import add_note, ask, ask_or_note, label_text, make_note, with_note
from fieldsex.editing.grammar.statements import Action, Context, Statement, Words, apply_in_turn
from fieldsex.editing.grammar.tokens import standardise
from fieldsex.editing.grammar.vocabulary import LESION_KINDS_BY_NAME, SEPARATORS, TABLES, index_phrases, split_phrases
from fieldsex.editing.typed_values import list_editable_fields, parse_field
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import find_singular
from fieldsex.parsing.words import find_element
from fieldsex.records.burial import Burial
from fieldsex.records.cremation import COLOUR_SHARES, is_only_charred
from fieldsex.records.fields import Field, Merge, list_child_types
from fieldsex.records.scales import PRESENCE, Text

_FIELDS = {name: field for name, field in list_editable_fields(Burial).items() if name not in ("label", "notes")}
_WORDS = {name: split_phrases(listed) for name, listed in TABLES["burial_words"].items()}
_FIELD_WORDS = {name: split_phrases(listed) for name, listed in TABLES["field_words"].items()}
_OBSERVATIONS = split_phrases(TABLES["notes"]["words"])
_NUMBERED = ("cut", "fill", "skeleton_number")  # `cut 104` is a context, and `cut marks` is not
_LISTS = [name for name, field in _FIELDS.items() if field.merge is Merge.CHOOSE_OR_JOIN and name != "deposit"]
_MAY_BE_ABSENT = ("warping", "cracks", "pyre_goods", "pyre_debris", "animal_bone", "grave_goods")  # `no cracks`
_LIMBS = dict.fromkeys(("arm", "arms", "hand", "hands", "forearm", "forearms"), "arm_position")
_LIMBS |= dict.fromkeys(("leg", "legs", "knee", "knees", "ankles", "feet"), "leg_position")
_STATE_WORDS = {"absent", "present", "complete", "truncated", "not observable", "fragmented", "partial", "only"}
_POSITION_FILLERS = (
    "body",
    "individual",
    "skeleton",
    "burial",
    "position",
    "lying",
    "in",
    "baby",
    "child",
    "inhumation",
)
_COLOURS = COLOUR_SHARES.keys.words
_WAHL_STAGE_OF_COLOUR = {"brown": "1", "black": "2"}
_ROMAN_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}
_LABEL = re.compile(
    r"(?i)(?:burial|grave|tomb|urn|crem|cremation|feature|(?:charnel )?pit)(?: no\.?| number)? "
    r"[#(\[]?([a-z]?\d+[a-z]?)[)\]]?"
)
_NEARLY_ALL = 90  # per cent
_MOST_WORDS_IN_A_LABEL = 3


@cache
def _index_names() -> dict[tuple[str, ...], str]:
    """Return each field by the standard words of its names."""
    names = {spelling: name for name, field in _FIELDS.items() for spelling in (name, field.label, *field.headers)}
    names |= index_phrases(TABLES["field_names"])
    return {standardise(spelling): name for spelling, name in names.items()}


@cache
def _index_values() -> dict[tuple[str, ...], str]:
    return {standardise(phrase): value for phrase, value in index_phrases(TABLES["field_values"]).items()}


@cache
def list_opening_words() -> frozenset[str]:
    """Return the words that begin a statement about the burial, and so may follow another with no comma."""
    return frozenset({*(words[0] for words in (*_index_names(), *_index_values()) if words), *_LIMBS, "lying"})


def read_named_field(text: str) -> Statement | None:
    """Read a line such as `deposit: urn`. After the colon, any text is the value."""
    spelling, colon, typed = text.partition(":")
    name = _index_names().get(standardise(spelling)) if colon else None
    if not name or spelling.strip().casefold() in ("head", "skeleton", "orientation", "position"):
        return None
    return Statement(partial(_set_field, name, typed, may_add=name in _LISTS))


def read_burial_detail(words: Words, context: Context) -> Statement | None:
    """Read one detail. A field that holds text gets it as it was typed."""
    for read in (
        _read_fixed_phrase,
        _read_label,
        _read_direction,
        _read_colours,
        _read_name_and_value,
        _read_description,
    ):
        if statement := read(words, context):
            is_open, is_loose = (
                read in (_read_direction, _read_colours),
                read in (_read_name_and_value, _read_description),
            )
            return statement._replace(is_open=is_open, is_loose=is_loose)
    return None


def _state(name: str, text: str) -> Statement:
    return Statement(partial(_set_field, name, text))


def _read_fixed_phrase(words: Words, context: Context) -> Statement | None:
    """Read a phrase such as `supine`, `lying on the left side` or `no warping`."""
    every = tuple(words.all)
    plain = tuple(word for word in every if word not in (*_POSITION_FILLERS, ":"))
    if found := _index_values().get(every) or _index_values().get(plain):
        if found.endswith(" side") and (context.earlier.element or context.earlier.teeth):
            return None  # `fracture of the tibia, on the left side`
        return _state(*found.split(": "))
    rest = tuple(word for word in words.rest if word not in ("no", "absent", "present"))
    name = _index_names().get(rest)
    if every[0] == "no" and set(rest) == {"warping", "or", "cracks"}:
        return Statement(partial(apply_in_turn, [_state("warping", "absent").apply, _state("cracks", "none").apply]))
    if name in _MAY_BE_ABSENT and words.has({"no", "absent"}):
        return _state(name, "absent" if _FIELDS[name].scale is PRESENCE else "none")
    if name in _MAY_BE_ABSENT and (words.has({"present"}) or name in ("warping", "cracks")):
        return _state(name, "present")
    return None


def _read_label(words: Words, context: Context) -> Statement | None:
    """`grave 58` may be the number of this burial, or be meant to start another."""
    if not (label := _LABEL.fullmatch(words.typed)):
        return None

    def keep(burial: Burial) -> Edit:
        is_empty = not any(getattr(burial, name) for name in list_child_types(Burial))
        if is_empty or label[1].casefold() in burial.label.casefold():
            return add_note(words.typed, burial, remark=f"this is burial {burial.label}; Ctrl+N starts another")
        return ask_or_note(
            f"This is burial {burial.label}. For another, press Esc and Ctrl+N.", [], words.typed, burial
        )

    return Statement(keep)


def _read_direction(words: Words, context: Context) -> Statement | None:
    """Read `head to the west`. An axis such as `W-E` does not say where the head is, unless the head is given too."""
    silent = {"orientation", "grave", "body", "burial", "lying", "end", "toward", "towards", "pointing", "direction"}
    kept = [token for token in words.tokens if token.word in words.rest and token.word not in silent]
    pieces: dict[str, list] = {"": [], "head": [], "feet": []}
    current = ""
    for token in kept:
        if token.word in pieces:
            current = token.word
        else:
            pieces[current].append(token)
    read = _FIELDS["head_toward"].scale.read
    axis, head, feet = (words.quote(tokens) for tokens in pieces.values())
    ends = re.split(r"(?i) to |(?<!north)(?<!south) ?[-/–] ?|(?<=th)[-/](?=[ns])", axis)
    ends = axis.split() if re.fullmatch(r"(?i)north south|south north|east west|west east", axis) else ends
    is_axis = len(ends) == 2 and all(re.fullmatch(r"(?i)[a-z -]+", end) and read(end) for end in ends)
    if head and read(head) and (is_axis or not axis) and (not feet or read(feet)):
        is_bearing = head[0].isalpha() or words.has({"to", "toward", "towards"}) or head[-1] not in "0123456789"
        return _state("head_toward", head) if is_bearing else None  # `head 44` is a measurement
    if head or feet:
        return None
    if is_axis:
        return Statement(
            partial(ask, "Where is the head?", [(f"at {read(end)}", _state("head_toward", end).apply) for end in ends])
        )
    return _state("head_toward", axis) if words.has({"orientation"}) and axis and read(axis) else None


def _read_colours(words: Words, context: Context) -> Statement | None:
    """Read `white 80 grey 20` or `80% white`. In a grave, a colour by itself may be the soil's."""
    rest = [
        word for word in words.rest if word not in ("colours", "bone", "bones", "all", "about", "completely", "fully")
    ]
    colours = [word for word in rest if word in _COLOURS]
    shares = [word.rstrip("%") for word in rest if re.fullmatch(r"\d+([.,]\d+)?%?", word)]
    others = set(rest) - set(colours) - {*shares, *(f"{share}%" for share in shares)}
    if not colours or not (shares or context.rite == "cremation" or words.has({"colours"})) or context.spit:
        return None
    if shares and others <= {"calcined", "charred"} and len(shares) == len(colours):
        return Statement(partial(_set_colours, "; ".join(map(": ".join, zip(colours, shares, strict=True)))))
    if shares or not others <= {"mostly", "some", "rest", "or", "calcined", "charred", "fragments", "little", "chalky"}:
        return None
    if len(colours) == 1 and not others and not context.follows_separator:
        return Statement(partial(_set_colours, f"{colours[0]}: 100"))
    if (stage := _WAHL_STAGE_OF_COLOUR.get(colours[0])) and "some" not in rest[:1]:
        charred = f"it is charred (Wahl's stage {stage})", with_note(_state("wahl_stage", stage).apply, words.typed)
        return Statement(partial(ask_or_note, "Bone that is mostly charred is not sexed.", [charred], words.typed))
    return make_note(words.sentence, "to chart the colours, give their shares: white 80 grey 20")


def _read_name_and_value(words: Words, context: Context) -> Statement | None:
    """Read `cut 104`, `wahl 4` or `grave goods beads, a pin`."""
    every = tuple(words.all)
    if every[:1] == ("context",) and re.fullmatch(r"\W*(\d\w*)\W*", label := words.quote(words.tokens[1:])):
        choices = [
            (_FIELDS[name].label.lower(), _state(name, label.strip("()[]")).apply) for name in reversed(_NUMBERED)
        ]
        return Statement(partial(ask_or_note, "Which context is that?", choices, words.typed))
    stages = [word for word in every if word in _ROMAN_NUMERALS or word.isdecimal()]
    if "wahl" in every and len(stages) == 1 and set(words.rest) - set(stages) <= _WORDS["wahl"]:
        return _state("wahl_stage", _ROMAN_NUMERALS.get(stages[0], stages[0]))
    length = next((length for length in (3, 2, 1) if every[:length] in _index_names()), 0)
    name = _index_names().get(every[:length], "") if length else ""
    if not name or name in ("head_toward", "colours") or (name == "phase" and context.earlier.element):
        return None
    value = words.tokens[length:]
    value = value[1:] if value and value[0].word in (":", "-") else value
    typed, own = words.quote(value), [token.word for token in value]
    if not own:
        return _state(name, "") if context.is_first and name not in _NUMBERED else None
    if name in _LISTS:
        is_a_bone = every[0] == "animal" and any(find_element(word) or find_singular(word) for word in own)
        return None if is_a_bone and length == 1 else _state(name, label_text(typed, context))
    if name in _NUMBERED:
        number = re.fullmatch(r"[(\[#]?([^\s,;%]*\d[^\s,;%()\[\]]*)[)\]]?", typed)
        return _state(name, number[1]) if number else None
    if not isinstance(_FIELDS[name].scale, Text):
        return (
            _state(name, typed) if len(own) == 1 and (own[0][-1].isdigit() or _FIELDS[name].scale.read(typed)) else None
        )
    if name in ("cracks", "disturbance") or (name == "date" and not words.has(SEPARATORS)):
        return None if words.has({",", ";"}) and name != "cracks" else _state(name, typed)
    is_label = len(own) <= _MOST_WORDS_IN_A_LABEL and not set(own) & {*SEPARATORS, *list_opening_words(), "of"}
    is_section = name == "area" and re.fullmatch(r"\d+%? \d\S*", typed)  # `area 50 512` is a cross-section's
    return _state(name, typed) if is_label and not is_section else None


def _read_description(words: Words, context: Context) -> Statement | None:
    """Read words whose subject shows which field they belong in, such as `wooden coffin` or `arms by the sides`."""
    every, rest, is_urn = words.all, set(words.rest), context.rite == "cremation"
    crack_words = {"cracks", "fracture", "fracturing", "cracked"}
    patterns = rest - crack_words - {"long bones", "bone", "bones", "present", "warping"}
    if is_urn and rest & crack_words and patterns and patterns <= _WORDS["crack_patterns"] and "warping" not in rest:
        return _state("cracks", words.quote([token for token in words.tokens if token.word in patterns]))
    containers = _FIELD_WORDS["container"] | ({"pot", "vessel"} if is_urn else set())
    if rest & containers and rest <= containers | _WORDS["container"]:
        return _state("container", re.sub(r"(?i)^(in|inside) (an? )?", "", words.typed))
    if (
        is_urn
        and "warping" in rest
        and rest <= {"warping", "some", "strong", "slight", "heavy", "marked", "bone", "bones"}
    ):
        return Statement(with_note(_state("warping", "present").apply, words.typed))
    if words.has(SEPARATORS - {"and"}) or words.has(LESION_KINDS_BY_NAME):
        return None
    period = " ".join(word for word in every if word not in _WORDS["period_parts"])
    if period in _WORDS["periods"]:
        return _state("phase", words.typed)
    if statement := _read_limbs(words):
        return statement
    if words.has({"and"}) and words.has(list_opening_words() - {"on", "animal"}):
        return None
    if rest & _FIELD_WORDS["disturbance"] or every[:2] == ["cut", "by"] or every[1:3] == ["cut", "by"]:
        return _state("disturbance", words.typed)
    if is_urn and rest & _FIELD_WORDS["pyre_debris"]:
        return _state("pyre_debris", label_text(words.typed, context))
    names_a_bone = any(find_element(word) or find_singular(word) for word in rest if len(word) > 2)
    if rest & _WORDS["animals"] and not names_a_bone and not rest & (_OBSERVATIONS - {"burnt", "calcined"}):
        return _state("animal_bone", label_text(words.typed, context))
    if rest & _FIELD_WORDS["grave_goods"] and not rest & {
        *(_OBSERVATIONS - {"burnt", "broken"}),
        "fill",
        "age",
        "no",
        "not",
    }:
        return _read_goods(label_text(words.typed, context), "burnt" in rest, context)
    return None


def _read_limbs(words: Words) -> Statement | None:
    """`legs crossed` is a position, and `legs absent below the knee` is not."""
    every = words.all
    start = 1 if every[0] in ("left", "right", "both") else 0
    name = _LIMBS.get(every[start]) if len(every) > start + 1 else None
    if not name or every[start + 1] not in _WORDS["limb_positions"] | {"slightly", "tightly", "in"}:
        return None
    other_limbs = [
        before not in _WORDS["limb_positions"] and before not in ("left", "right", "of")
        for before, word in zip(every[start + 1 :], every[start + 2 :], strict=False)
        if _LIMBS.get(word, name) != name or word in ("head", "supine", "prone")
    ]
    if words.has(_STATE_WORDS) or any(other_limbs) or re.search(r"\d(?!\d*°)", words.typed):
        return None
    return _state(name, words.quote(words.tokens[1:]) if every[0] in ("arms", "legs") else words.typed)


def _read_goods(text: str, is_burnt: bool, context: Context) -> Statement:
    if context.rite != "cremation":
        return _state("grave_goods", text)
    if is_burnt:
        return _state("pyre_goods", text)
    choices: list[tuple[str, Action]] = [
        (_FIELDS[name].label.lower(), _state(name, text).apply) for name in ("pyre_goods", "grave_goods")
    ]
    return Statement(partial(ask_or_note, "Was it on the pyre?", choices, text))


def _set_field(name: str, typed: str, burial: Burial, may_add: bool = True) -> Edit:
    """A list of finds, and a description of the container or the disturbance, add to what is on record."""
    field, old = _FIELDS[name], getattr(burial, name)
    if name == "colours":
        return _set_colours(
            "; ".join(f"{colour}: {share}" for colour, share in re.findall(r"([a-z]+)\W*(\d+)", typed.casefold())),
            burial,
        )
    if not typed.strip():
        options = ", ".join(getattr(field.scale, "usual", ())) or field.hint or field.scale.expected
        raise FieldsexError(f"The {format_label_in_sentence(field)} is missing.", f"Type {options}.")
    new = parse_field(field, typed.strip())
    is_other_limb = name in _LIMBS.values() and re.match(r"(?i)(l|r|left|right|hands?|feet)\b", new)
    if (
        may_add
        and (name in (*_LISTS, "container", "disturbance", "cracks") or is_other_limb)
        and old not in ("", "none", "present", new)
    ):
        new = new if new == "none" else f"{old}; {new}"
    return _change_burial(field, new, burial)


def _set_colours(pairs: str, burial: Burial) -> Edit:
    """Shares add to those on record, as long as there is room for them."""
    if not (new := COLOUR_SHARES.read(pairs)):
        raise FieldsexError(
            "Give each colour its share.", f"Such as: white 80 grey 20. The colours are {', '.join(_COLOURS)}."
        )
    if sum(share for _, share in new) > 100:
        raise FieldsexError("The colours add up to more than 100%.", "Check their shares.")
    together = dict(burial.colours) | dict(new)
    colours = COLOUR_SHARES.from_json(together) if sum(together.values()) <= 100 else new
    known = sum(share for _, share in colours)
    if is_only_charred(colours, "") and known < _NEARLY_ALL:  # the rest decides whether the bone is sexed
        so_far = COLOUR_SHARES.format(colours)
        others = [colour for colour in reversed(_COLOURS) if colour not in dict(colours)]
        return ask(
            "What colour is the rest?",
            [(one, partial(_set_colours, f"{so_far}; {one}: {100 - known:g}")) for one in others],
            burial,
        )
    return _change_burial(_FIELDS["colours"], colours, burial)


def _change_burial(field: Field, new: Any, burial: Burial) -> Edit:
    old, after = getattr(burial, field.name), replace(burial, **{field.name: new})
    is_kept = set(old) <= set(new) if isinstance(old, tuple) else str(new).startswith(f"{old};") or old == new
    remarks = [] if old == field.default or is_kept else [f"replaces {field.format(old)}"]
    if is_only_charred(after.colours, after.wahl_stage) and not is_only_charred(burial.colours, burial.wahl_stage):
        remarks.append("the bone now counts as charred, and is not sexed")
    if field.name == "phase" and new[0].isdigit():
        remarks.append("the site's phase; for an age, name the bone too")
    if isinstance(new, str) and new.startswith(f"{old}; "):
        new, remarks = new.removeprefix(f"{old}; "), [f"added to “{old}”"]
    return Edit(after, f"Burial {burial.label}: {describe_field(field, new)}", "; ".join(remarks))
