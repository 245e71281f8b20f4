"""Deal with what no reader understands: `skull crushed` becomes a note, and `femur girth 88` is asked about."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.editing.choices import Choice, ChoiceNeeded
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.bone_lists import TICKED_ELEMENTS, NamedBones, read_bone_list
from fieldsex.editing.grammar.inventory_edits import Ticks, describe_bones, make_ticking
from fieldsex.editing.grammar.note_edits import add_note, label_text
from fieldsex.editing.grammar.quantities import NUMBER
from fieldsex.editing.grammar.spelling import is_known, list_near_words
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, Words, apply_in_turn
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import DOUBTS, OBSERVATIONS, TABLES, split_phrases
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import list_measured_bones
from fieldsex.records.burial import Burial
from fieldsex.records.inventory import FRAGMENTS
from fieldsex.records.owners import find_default_owner, map_ticks

Reader = Callable[[Sequence[Token]], Statement | None]

_REMARKS = {word: remark for words, remark in TABLES["notes"]["remarks"].items() for word in words.split("|")}
_QUALIFIERS = split_phrases(TABLES["notes"]["qualifiers"])
_BEYOND_THE_RECORD = split_phrases(TABLES["notes"]["beyond_the_record"])
_DAMAGE = split_phrases(TABLES["notes"]["damage"])
_OTHER_PARTS = split_phrases(TABLES["notes"]["other_parts"])
_SHORTEST_PROSE = 4  # words: fewer may be a misspelt command
_MEANING_WORDS = {"no", "not", "absent", "fused", "unfused", "fusing", "calcined", "burnt", "root", "wear", *DOUBTS}


def is_observation(words: Sequence[str]) -> bool:
    """Say whether the words do no more than describe a bone, as in `slightly bowed`."""
    return set(words) <= (OBSERVATIONS | _QUALIFIERS) - _MEANING_WORDS and not OBSERVATIONS.isdisjoint(words)


def make_note_statement(words: Words, context: Context, read: Reader) -> Statement:
    """Return what to do with the words. `read` tries other words in their place."""
    is_described = words.has(OBSERVATIONS) or any(word.endswith("%") for word in words.all)
    if words.has({"correction", "undo"}) and not is_described:
        remedy = (
            "Type a new value with its bone. Or press Esc, and then Ctrl+Z to undo, F3 to edit or Ctrl+D to delete."
        )
        raise FieldsexError("That does not say in full what is to change.", remedy)
    has_weight = any(re.fullmatch(r"[\d.,]+k?g", word) for word in words.rest)
    has_value = has_weight or any(map(NUMBER.fullmatch, words.rest))
    if has_value and len(words.rest) == 1 and context.is_first:
        raise FieldsexError(f"What is {words.sentence}?", "Name the bone too, such as: rad head L 19.8")
    keep, names_anatomy = partial(keep_note, words, context), _names_anatomy(words)
    if context.rite == "inhumation" and words.has(_DAMAGE) and not has_value and (ticks := _list_ticks(words)):
        return Statement(partial(_offer_to_tick, ticks, context.individual, keep))
    is_of_some = words.all[0].isdecimal() and int(words.all[0]) < context.earlier.number  # `4 mandibles, 1 toothless`
    says_no_more = not (any(map(NUMBER.fullmatch, words.rest[1:])) or _find_bones(words))
    if (_is_beyond_the_record(words) or (is_of_some and says_no_more)) and not has_weight:
        return Statement(keep)
    if respellings := _list_respellings(words, read):
        unknown = next(word for word in words.all if not is_known(word))
        return Statement(partial(_ask, f"“{unknown}” is not known. Is it misspelt?", respellings, keep))
    reading = _read_known_words(words, context, read)
    if has_weight and context.rite == "cremation" and not reading:
        problem = f"“{words.sentence}” is none of the weights, which Ctrl+W lists."
        return Statement(partial(_ask, problem, [], keep))
    if has_weight or (has_value and names_anatomy):
        problem = f"“{words.sentence}” fits no measurement, score or count."
        return Statement(partial(_offer_partial_reading, problem, reading, keep))
    is_prose = len(words.sentence.split()) >= _SHORTEST_PROSE and context.is_first and not (has_value or names_anatomy)
    doubts_earlier = context.follows_separator and words.has(DOUBTS)  # `male, not sure`
    if (is_described or is_prose) and not (reading or doubts_earlier):
        return Statement(keep)
    return Statement(partial(_offer_partial_reading, f"“{words.sentence}” fits no field.", reading, keep))


def _list_ticks(words: Words) -> list[NamedBones]:
    """Return the whole bones that a remark such as `both scapulae broken` shows to be there."""
    bones = [] if words.has(_MEANING_WORDS) else _find_bones(words)
    return bones if all(TICKED_ELEMENTS.issuperset(one.elements) and not one.landmarks for one in bones) else []


def _offer_to_tick(bones: list[NamedBones], individual: str, keep: Action, burial: Burial) -> Edit:
    ticks = map_ticks(burial, individual or find_default_owner(burial))
    recorded = {bone.element for bone in ticks} | {fragment.element for fragment in burial.fragments}
    if recorded.intersection(element for one in bones for element in one.elements):
        return keep(burial)
    choices: list[tuple[str, Action]] = [
        (f"also tick as {name}", partial(apply_in_turn, [make_ticking(Ticks(bones, state), None, individual), keep]))
        for name, state in (("fragments", FRAGMENTS), ("present", WHOLE))
    ]
    return _ask(f"A note does not tick the {describe_bones(bones)}.", choices, keep, burial)


def _is_beyond_the_record(words: Words) -> bool:
    """Say whether the words are of something that has no field, such as gnawing or the size of the grave."""
    is_size_of_grave = words.all[0] in ("grave", "pit", "cut") and bool(re.search(r"\d ?c?m\b", words.typed))
    has_bone_size = (
        bool(re.search(r"\d\d", words.typed)) and any(map(NUMBER.fullmatch, words.rest)) and _find_bones(words)
    )
    is_tally_of_sexes = words.has({"male", "female"}) and all(
        word.isdecimal() or word in _QUALIFIERS for word in words.rest
    )
    is_vault_thickness = bool(re.search(r"(?i)\b(vault|skull|cranial)\b.*\bthick", words.typed))
    return (
        is_size_of_grave
        or is_vault_thickness
        or (is_tally_of_sexes and len(words.rest) > 2)
        or (words.has(_BEYOND_THE_RECORD) and (words.has({"mni"}) or not has_bone_size))
    )


def _names_anatomy(words: Words) -> bool:
    """Say whether the words name a bone, a tooth or a measurement, and so may be a failed entry."""
    long_words = [word for word in " ".join(words.rest).split() if len(word) > 3]
    return (
        bool(_find_bones(words))
        or words.has({"tooth", "teeth"})
        or any(list_measured_bones((word,)) for word in long_words)
    )


def _ask(problem: str, choices: list[tuple[str, Action]], keep: Action, burial: Burial) -> Edit:
    answers = [Choice(label, partial(action, burial)) for label, action in choices]
    raise ChoiceNeeded(problem, answers, Choice("keep it as a note", partial(keep, burial)))


def _offer_partial_reading(problem: str, reading: Statement | None, keep: Action, burial: Burial) -> Edit:
    """The reading is shown by what it would record. One that would be refused is left out."""
    choices: list[tuple[str, Action]] = []
    if reading:
        both = partial(apply_in_turn, [reading.apply, keep])
        try:
            choices.append((f"also save {reading.apply(burial).summary}", both))
        except ChoiceNeeded:
            choices.append(("also record the bone", both))
        except FieldsexError:
            pass
    return _ask(problem, choices, keep, burial)


def keep_note(words: Words, context: Context, burial: Burial) -> Edit:
    """A note that names no bone is about the one before it on the line, if there is one."""
    text, subject = label_text(words.sentence, context), Subject()
    bones = _find_bones(words)
    if len(bones) == 1 and bones[0].is_one_bone and not bones[0].is_plural:
        subject = Subject(bones[0].elements[0], bones[0].side) if context.is_skeleton else subject
    elif not bones and context.earlier.element:
        subject = context.earlier
    elif not bones and context.earlier.teeth:
        text = f"tooth {', '.join(context.earlier.teeth)}: {text}"
    is_share_of_bones = words.has({"complete", "present"}) and "%" in words.typed
    marks = ["completeness"] if is_share_of_bones else words.all
    remark = next((_REMARKS[word] for word in marks if word in _REMARKS), "")
    edit = add_note(text, burial, subject, remark)
    if subject is context.earlier and subject.element and edit.burial.notes != burial.notes:
        return add_note(f"{subject.side} {ELEMENTS[subject.element].name}: {text}".strip(), burial, remark=remark)
    return edit


def _find_bones(words: Words) -> list[NamedBones]:
    try:
        return read_bone_list(words.all)[0]
    except FieldsexError:
        return []


def _list_respellings(words: Words, read: Reader) -> list[tuple[str, Action]]:
    """Return the readings with a near word in place of the only unknown one."""
    unknown = [token for token in words.tokens if not is_known(token.word)]
    choices: list[tuple[str, Action]] = []
    for near in list_near_words(unknown[0].word) if len(unknown) == 1 else ():
        if near[:-1] in dict(choices):
            continue  # "tibial" after "tibia"
        if statement := read([token._replace(word=near) if token is unknown[0] else token for token in words.tokens]):
            choices.append((near, statement.apply))
    return choices


def _read_known_words(words: Words, context: Context, read: Reader) -> Statement | None:
    """Return what the known words say of a bone or a tooth. The others may change that, so it is only offered."""
    described = (OBSERVATIONS | _QUALIFIERS) - _MEANING_WORDS
    known = [token for token in words.tokens if is_known(token.word) and token.word not in described]
    if not known or len(known) == len(words.tokens) or _OTHER_PARTS.intersection(" ".join(words.all).split()):
        return None
    statement = read(known)
    if not statement or statement.subject == Subject() or (statement.is_bare and context.is_skeleton):
        return None
    return statement
