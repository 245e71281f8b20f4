"""Read a burial's own details: `supine`, `cut 104`, `wooden coffin`, `iron knife by the hip`."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise, takewhile

from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.burial_edits import (
    BURIAL_FIELDS,
    LIST_FIELDS,
    set_field,
    state_field,
)
from fieldsex.editing.grammar.burning import read_colours, read_heat_changes
from fieldsex.editing.grammar.note_edits import add_note, ask, ask_or_note, label_text
from fieldsex.editing.grammar.position import LIMBS, read_direction, read_limbs
from fieldsex.editing.grammar.spelling import is_known
from fieldsex.editing.grammar.statements import Action, Context, Statement, Words
from fieldsex.editing.grammar.tokens import standardise
from fieldsex.editing.grammar.vocabulary import (
    LESION_KINDS_BY_NAME,
    OBSERVATIONS,
    SEPARATORS,
    TABLES,
    index_phrases,
    load_word_sets,
)
from fieldsex.editing.typed_values import is_age_word
from fieldsex.parsing.bones import (
    find_singular,
)
from fieldsex.parsing.words import find_element
from fieldsex.records.burial import Burial
from fieldsex.records.fields import list_child_types
from fieldsex.records.scales import PRESENCE, Text

_WORDS = load_word_sets("burial_words")
_FIELD_WORDS = load_word_sets("field_words")
_NUMBERED = ("skeleton_number", "fill", "cut")  # `cut 104` is a context, and `cut marks` is not
_MAY_BE_ABSENT = ("warping", "cracks", "pyre_goods", "pyre_debris", "animal_bone", "grave_goods")  # `no cracks`
_CONTEXT_NUMBER = re.compile(r"[(\[#]?([^\s,;%]*\d[^\s,;%()\[\]]*)[)\]]?")
_LABEL = re.compile(
    r"(?i)(start |new |next |begin )*(?:burial|grave|tomb|urn|crem|cremation|feature|(?:charnel )?pit)"
    r"(?: no\.?| number)? [#(\[]?([a-z]?\d+[a-z]?)[)\]]?"
)
_CENTURIES = re.compile(
    r"(?i)^(dat\w+ (to |from )?(the )?)?(early |mid |late )?\d\d?(st|nd|rd|th)?([-/]\d\d?)?(st|nd|rd|th) "
    r"(c|cent|century|centuries)\.?( ?(ad|bc|ce|bce))?$|^dat\w+ (to )?(ad )?\d{3,4} ?- ?\d{2,4}( ?(ad|bc|ce|bce))?$"
)
# What may follow a level, as in `64.32 m OD`.
_DATUM = re.compile(r"(?i) ?(m\b\.?|m(?=a?od|asl))? ?(a?od|nh?n|nap|a\.?s\.?l\.?)?$")
_MOST_WORDS_IN_A_LABEL = 3


@cache
def _index_names() -> dict[tuple[str, ...], str]:
    """Return each field by the standard words of its names."""
    names = {
        spelling: name for name, field in BURIAL_FIELDS.items() for spelling in (name, field.label, *field.headers)
    }
    names |= index_phrases(TABLES["field_names"])
    return {standardise(spelling): name for spelling, name in names.items()}


@cache
def _index_values() -> dict[tuple[str, ...], str]:
    return {standardise(phrase): value for phrase, value in index_phrases(TABLES["field_values"]).items()}


@cache
def list_opening_words() -> frozenset[str]:
    """Return the words that begin a statement about the burial, and so may follow another with no comma."""
    return frozenset({*(words[0] for words in (*_index_names(), *_index_values()) if words), *LIMBS, "lying", "facing"})


def read_named_field(text: str) -> Statement | None:
    """Read a line such as `deposit: urn`. After the colon, any text is the value."""
    spelling, colon, typed = text.partition(":")
    name = _index_names().get(standardise(spelling)) if colon else None
    if not name or spelling.strip().casefold() in ("head", "skeleton", "orientation", "position"):
        return None
    has_next_field = any(standardise(other) in _index_names() for other in re.findall(r"[,;]([^,;:]+):", typed))
    if has_next_field or (name == "colours" and not re.search(r"\d", typed)):
        return None
    return Statement(partial(set_field, name, typed, may_add=name in LIST_FIELDS))


def read_burial_detail(words: Words, context: Context) -> Statement | None:
    """Read one detail. A field that holds text gets it as it was typed."""
    for read in (_read_fixed_phrase, _read_label, _read_context, read_direction, read_colours, read_heat_changes):
        if statement := read(words, context):
            return statement
    for read in (_read_name_and_value, _read_container, read_limbs, _read_description):
        if statement := read(words, context):
            return statement._replace(is_loose=True)
    return None


def _read_fixed_phrase(words: Words, context: Context) -> Statement | None:
    """Read a phrase such as `supine`, `lying on the left side` or `no warping`."""
    plain = tuple(word for word in words.all if word not in _WORDS["beside_positions"])
    if found := _index_values().get(tuple(words.all)) or _index_values().get(plain):
        if found.endswith(" side") and (context.earlier.element or context.earlier.teeth):
            return None  # `fracture of the tibia, on the left side`
        return state_field(*found.split(": "))
    name = _index_names().get(tuple(word for word in words.rest if word not in ("no", "absent", "present")))
    if name not in _MAY_BE_ABSENT:
        return None
    if words.has({"no", "absent"}):
        return state_field(name, "absent" if BURIAL_FIELDS[name].scale is PRESENCE else "none")
    return state_field(name, "present") if words.has({"present"}) or name in ("warping", "cracks") else None


def _read_label(words: Words, context: Context) -> Statement | None:
    """`grave 58` may be the number of this burial, or be meant to start another."""
    if not (label := _LABEL.fullmatch(words.typed)):
        return None

    def keep(burial: Burial) -> Edit:
        if not label[1] and (_is_empty(burial) or label[2].casefold() in burial.label.casefold()):
            return add_note(words.typed, burial, remark=f"this is burial {burial.label}; Ctrl+N starts another")
        return ask_or_note(
            f"This is burial {burial.label}. For another, press Esc and Ctrl+N.", [], words.typed, burial
        )

    return Statement(keep)


def _read_context(words: Words, context: Context) -> Statement | None:
    if words.all[0] != "context" or not (number := _CONTEXT_NUMBER.fullmatch(words.quote(words.tokens[1:]))):
        return None
    choices = [(BURIAL_FIELDS[name].label.lower(), state_field(name, number[1]).apply) for name in _NUMBERED]
    return Statement(partial(ask_or_note, "Which context is that?", choices, words.typed))


def _read_name_and_value(words: Words, context: Context) -> Statement | None:
    """Read `cut 104`, `phase 2` or `grave goods beads, a pin`."""
    every = tuple(words.all)
    length = next((length for length in (3, 2, 1) if every[:length] in _index_names()), 0)
    name = _index_names()[every[:length]] if length else ""
    if name in ("", "head_toward", "colours") or (name == "phase" and context.earlier.element):
        return None
    value = words.tokens[length + (every[length : length + 1] in ((":",), ("-",))) :]
    if name in _NUMBERED:
        value = [token for token in value if token.word not in ("context", "number", "no")]
    typed, own = words.quote(value), [token.word for token in value]
    if not own:  # which asks for the value
        return state_field(name, "") if context.is_first and name not in _NUMBERED else None
    if name == "level" and re.fullmatch(r"-?[\d.,]+", height := _DATUM.sub("", typed, count=1)):
        return state_field(name, height)
    if name in LIST_FIELDS:
        is_a_fragment = every[:length] == ("animal",) and _names_a_bone(own)
        return None if is_a_fragment else state_field(name, label_text(typed, context))
    if name in _NUMBERED:
        number = _CONTEXT_NUMBER.fullmatch(typed)
        if number and name == "skeleton_number":
            return Statement(partial(_set_skeleton_number, number[1]))
        return state_field(name, number[1]) if number else None
    return state_field(name, typed) if _may_be_value(name, own, typed) else None


def _set_skeleton_number(number: str, burial: Burial) -> Edit:
    """Another number on a burial with bones on record may be meant to start the next skeleton."""
    if _is_empty(burial) or number == burial.skeleton_number or (number in burial.label and not burial.skeleton_number):
        return set_field("skeleton_number", number, burial)
    choices = [(f"no, this one is skeleton {number}", state_field("skeleton_number", number).apply)]
    return ask("Is that another burial? Then press Esc and Ctrl+N.", choices, burial)


def _is_empty(burial: Burial) -> bool:
    return not any(getattr(burial, name) for name in list_child_types(Burial))


def _may_be_value(name: str, words: list[str], typed: str) -> bool:
    """Say whether the words after a field's name are its value: `area B` is one, and `area of porosity` is not."""
    scale = BURIAL_FIELDS[name].scale
    if not isinstance(scale, Text):
        return len(words) == 1 and (words[0][-1].isdigit() or scale.read(typed) is not None)
    if name in ("cracks", "disturbance", "date"):
        return name == "cracks" or not {",", ";"} & set(words)
    is_section = name == "area" and re.fullmatch(r"\d+%? \d\S*", typed)  # `area 50 512` is a cross-section's
    goes_on = set(words) & {*SEPARATORS, *list_opening_words(), "of"}
    return len(words) <= _MOST_WORDS_IN_A_LABEL and not (goes_on or is_section)


def _names_a_bone(words: Sequence[str]) -> bool:
    return any(find_element(word) or find_singular(word) for word in words if len(word) > 2)


def _read_container(words: Words, context: Context) -> Statement | None:
    containers = _FIELD_WORDS["container"] | ({"pot", "vessel"} if context.rite == "cremation" else set())
    described = set(words.rest)
    if words.has(_WORDS["fittings"]):  # `12 iron coffin nails`
        described = {word for word in described - _WORDS["fittings"] if not re.fullmatch(r"x?\d+", word)}
    if words.has(containers) and described <= containers | _WORDS["container"]:
        return state_field("container", re.sub(r"(?i)^(buried )?(in|inside) (an? )?", "", words.typed))
    return None


def _read_description(words: Words, context: Context) -> Statement | None:
    """Read words whose subject shows which field they belong in, such as `cut by a drain` or `glass beads`."""
    rest, text = set(words.rest), label_text(words.sentence, context)
    is_one_clause = not words.has(SEPARATORS - {"and"}) or _goes_on_describing(words)
    if not is_one_clause or words.has(LESION_KINDS_BY_NAME):
        return None
    period = " ".join(word for word in words.all if word not in _WORDS["period_parts"])
    if period in _WORDS["periods"] or _CENTURIES.search(words.typed):
        return state_field("phase", re.sub(r"(?i)^((burial|grave|is|dat\w+|to|from|the) )+", "", words.typed))
    if rest & _WORDS["deposits"] and _is_a_deposit(rest, context):
        deposit = words.quote([token for token in words.tokens if token.word in rest - {"lying"}])
        return Statement(
            partial(_describe_deposit, deposit), field=None if context.rite == "cremation" else ("deposit", deposit)
        )
    if words.has({"and"}) and words.has(list_opening_words() - {"on", "animal"}):
        return None
    if rest & _FIELD_WORDS["disturbance"] or ("cut", "by") in pairwise(words.all[:3]):
        return state_field("disturbance", words.typed)
    if context.rite == "cremation" and rest & _FIELD_WORDS["pyre_debris"]:
        return state_field("pyre_debris", text)
    observed = rest & OBSERVATIONS - {"burnt"}  # as in `bronze stain` and `rodent gnawing`
    is_listed_bone = _names_a_bone(words.rest) and "fill" not in rest  # `sheep rib` is a fragment
    if rest & _WORDS["animals"] and observed <= {"calcined", "mixed"} and not is_listed_bone:
        return state_field("animal_bone", text)
    if _is_of_the_container(words) and observed <= {"lid", "grey", "nails", "broken", "cracked"}:
        return state_field("container", words.typed)
    if rest & {"pot", "vessel"} and any(map(is_age_word, rest)):  # `infant in a pot`
        return _offer_as_container(text, text)
    if rest & _FIELD_WORDS["grave_goods"] and observed <= {"broken"} and rest.isdisjoint(_WORDS["not_goods"]):
        return _read_goods(text, "burnt" in rest, context)
    if rest & _FIELD_WORDS["container"] and not (
        observed or _names_a_bone(words.rest) or re.search(r"\d ?[cm]?[mg]\b", text)
    ):
        return _offer_as_container(words.typed, words.sentence)
    return None


def _offer_as_container(container: str, note: str) -> Statement:
    choices = [("yes", state_field("container", container).apply)]
    return Statement(partial(ask_or_note, "Does that describe the container?", choices, note))


def _goes_on_describing(words: Words) -> bool:
    """Say whether a second clause is only more of the first, as in `bronze pin, melted` or `primary burial, single`."""
    first, *others = words.clauses
    is_deposit = not _WORDS["deposits"].isdisjoint(first)
    return others == [["burnt"]] or (is_deposit and all(set(clause) <= _WORDS["pits"] for clause in others))


def _is_of_the_container(words: Words) -> bool:
    """`urn covered by a bowl` describes the container. `beads in the urn` and `bone at the foot of the urn` do not."""
    before = list(takewhile(lambda word: word not in _FIELD_WORDS["container"] | {"covered"}, words.all))
    is_named_first = all(word in _WORDS["container"] or not is_known(word) or word in ("in", "grey") for word in before)
    has_value = re.search(r"\d ?[cm]?[mg]\b", words.typed)
    is_named_first = is_named_first and (words.has({"covered"}) or not words.has(_FIELD_WORDS["grave_goods"]))
    return len(before) < len(words.all) and is_named_first and not (has_value or _names_a_bone(words.rest))


def _describe_deposit(text: str, burial: Burial) -> Edit:
    """`small pit` replaces nothing. A cremation's kind of deposit, such as urned burial, is counted, and so stays."""
    if burial.deposit and burial.rite == "cremation":
        return add_note(text, burial)
    return set_field("deposit", text if burial.deposit in ("", text) else f"{burial.deposit}; {text}", burial)


def _is_a_deposit(words: set[str], context: Context) -> bool:
    described = words - _WORDS["deposits"]
    return described <= _WORDS["pits"] and (
        "pit" in words or (bool(described or "primary burial" in words) and context.rite != "cremation")
    )


def _read_goods(text: str, is_burnt: bool, context: Context) -> Statement:
    if context.rite != "cremation":
        return state_field("grave_goods", text)
    if is_burnt:
        return state_field("pyre_goods", text)
    choices: list[tuple[str, Action]] = [
        (BURIAL_FIELDS[name].label.lower(), state_field(name, text).apply) for name in ("pyre_goods", "grave_goods")
    ]
    if re.search(r"(?i)\b(pot|bowl|vessel)\b", text):
        choices.append(("the container", state_field("container", text).apply))
    return Statement(partial(ask_or_note, f"Was “{text}” on the pyre?", choices, text))
