"""Read a score that is given in words: `distal femur unfused`, `no ventral arc`, `sciatic notch wide`."""

import re
from functools import partial
from itertools import groupby

from fieldsex.anatomy import MEASUREMENT_TYPES, WHOLE
from fieldsex.anatomy.skeleton import Bone
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.bone_entry import BoneEntry
from fieldsex.editing.grammar.bone_lists import BOTH, GROUPS, SIDES
from fieldsex.editing.grammar.fragment_details import take_details
from fieldsex.editing.grammar.fragment_edits import make_action
from fieldsex.editing.grammar.interpretation import (
    index_levels,
    is_own_name,
    list_measurements,
)
from fieldsex.editing.grammar.meanings import (
    VAGUE_PARTS,
    standardise_name,
    state_meanings,
)
from fieldsex.editing.grammar.note_edits import add_note, ask, ask_or_note
from fieldsex.editing.grammar.statements import Context, Statement, Subject, Words, apply_in_turn
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import (
    DOUBTS,
    LINKS,
    SEPARATORS,
    TABLES,
    index_phrases,
    split_phrases,
)
from fieldsex.formatting import format_count
from fieldsex.parsing.bones import (
    find_singular,
)
from fieldsex.parsing.words import find_element, find_measurement
from fieldsex.records.burial import Burial
from fieldsex.records.owners import find_default_owner, map_ticks

_SCORE_WORDS = {name: index_phrases(ends) for name, ends in TABLES["score_words"].items()}
_DESCRIBING_WORDS = set().union(*_SCORE_WORDS.values())
_LEVELS_AT = {"low": ("1", "2"), "middle": ("3",), "high": ("5", "4")}
_DEGREE_WORDS = split_phrases(TABLES["degree_words"])
_EVERYDAY_LEVELS = ("present", "absent", "male", "female", "intermediate")  # which may also be said of a bone
_LONGEST_CODE = 3  # letters, as in the levels "III" and "f"
_STAGES_OF_UNION = {"0": "unfused", "1": "fusing", "2": "fused"}  # as after Buikstra and Ubelaker 1994
_ENDS = ("proximal", "distal")


def read_score_in_words(entry: BoneEntry, words: list[str], known: str) -> Statement | None:
    """`known` is the bone, where it need not be named."""
    words = ["absent" if word == "no" else word for word in words if word not in _DEGREE_WORDS]
    words = re.sub(r"\|(\d)\|or\|(?:possible\|)?(\d)$", r"|\1-\2", "|".join(words)).split("|")  # `2 or maybe 3`
    if words[-2:-1] == ["union"] and words[-1] in _STAGES_OF_UNION and not find_measurement(" ".join(words[:-1])):
        words = [*words[:-2], _STAGES_OF_UNION[words[-1]]]
    return _read_level(entry, words, known) or _read_description(entry, words, known)


def _read_level(entry: BoneEntry, words: list[str], known: str) -> Statement | None:
    """Read a word that is one of the score's levels. A short one must come last."""
    for level in words:
        is_code = len(level) <= _LONGEST_CODE
        if level not in index_levels() or not level.isalpha() or (is_code and level != words[-1]):
            continue
        name = standardise_name([word for word in words if word != level])
        keys = [key for key in list_measurements(name, level, known) if key in index_levels()[level]]
        if is_code or level in _EVERYDAY_LEVELS:
            exact = find_measurement(" ".join(name))
            keys = [key for key in keys if is_own_name(key, name[-1:]) and exact in (None, key)]
        if keys:
            if "side" not in entry.details and any(map(find_singular, words)):  # `distal femora fused`
                entry = entry.add(side=BOTH)
            return state_meanings([entry.measure(key, level) for key in keys], name)
    return None


def _read_description(entry: BoneEntry, words: list[str], known: str) -> Statement | None:
    """Read `sciatic notch wide` or `auricular surface phase 3-4`, and ask which of two levels it is."""
    described = [word for word in words if word in _DESCRIBING_WORDS]
    figures = [word for word in words if re.fullmatch(r"\(?\d(-\d)?\)?", word)]
    if not (described or "-" in "".join(figures)) or len(figures) > 1:
        return None
    doubts = () if figures else DOUBTS  # the user is asked for the score anyway
    name = tuple(word for word in words if word not in (*described, *figures, *doubts))
    kinds = [MEASUREMENT_TYPES[key] for key in list_measurements(name, "1", known) if is_own_name(key, name)]
    if len(kinds) != 1 or not ((kind := kinds[0]).is_score and kind.usual):
        return None
    own_words = _SCORE_WORDS["any"] | _SCORE_WORDS.get(kind.key, _SCORE_WORDS.get(kind.evidence, {}))
    ends = {own_words.get(word, "") for word in described}
    if described and (len(ends) > 1 or "" in ends or kind.evidence not in ("pelvis", "skull")):
        return None
    levels = figures[0].strip("()").split("-") if figures else _LEVELS_AT[ends.pop()]
    if len(levels) == 1:
        return state_meanings([entry.measure(kind.key, levels[0])], name)
    looks = {level.spellings[0]: level.description.partition(",")[0].lower() for level in kind.levels}
    if described:
        looks[levels[1]] = "less so"
    choices = [
        (f"{level} {looks.get(level, '')}".strip(), make_action(entry.measure(kind.key, level))) for level in levels
    ]
    subject = Subject(kind.element, entry.details.get("side", ""), name)
    return Statement(partial(ask, f"Which score for the {kind.name}?", choices), subject, is_open=True)


def read_list_of_scores(words: Words, context: Context) -> Statement | None:
    """Read `distal radius and ulna unfused`, in which one level holds for a list."""
    *listed, level = words.tokens
    if level.word not in index_levels() or not level.word.isalpha() or not words.has(SEPARATORS):
        return None
    if listed[-1].word == BOTH:  # `ventral arc and subpubic concavity both present`
        listed.pop()
    runs = groupby((token for token in listed if token.word not in LINKS), lambda token: token.word in SEPARATORS)
    parts = [list(run) for is_separator, run in runs if not is_separator]
    if len(parts) < 2:
        return None
    actions = []
    for part in parts:
        named = Words(words.line, _fill_in(part, parts))
        if (details := take_details(named, context)) is None:
            return None
        if not (statement := read_score_in_words(BoneEntry("", details, words.typed), [*named.rest, level.word], "")):
            return None
        actions.append(statement.apply)
    return Statement(partial(apply_in_turn, actions))


def read_fusion_of_all(words: Words, context: Context) -> Statement | None:
    """Read `all epiphyses unfused`, which is offered for the ends of the long bones that are on record."""
    levels = ["fused" if word == "closed" else word for word in words.take({"open", "unfused", "fused", "closed"})]
    has_long_bones = bool(words.take({"long bone", "long bones"}))
    named = {"epiphyses" if word == "end" and has_long_bones else word for word in words.rest}
    if len(levels) != 1 or context.rite != "inhumation" or named not in ({"all", "epiphyses"}, {"epiphyses"}):
        return None
    return Statement(partial(_offer_fusion_of_all, levels[0], words.sentence, context.individual))


def _offer_fusion_of_all(level: str, typed: str, individual: str, burial: Burial) -> Edit:
    owner = individual or find_default_owner(burial)
    ticks, long_bones = map_ticks(burial, owner), GROUPS["long"]
    own = [one for one in burial.fragments if one.individual in ("", owner) and not (one.stray or one.species)]
    measured = {
        Bone(one.element, one.side) for one in own if any(take.key.endswith("length") for take in one.measurements)
    }
    scored = {(one.side, take.key) for one in own for take in one.measurements}
    bones = [bone for bone in long_bones if bone in measured or ticks.get(bone) == WHOLE]
    details = {"individual": individual} if individual else {}
    actions = [
        make_action(BoneEntry("", details | {"side": bone.side}, typed).measure(key, level))
        for bone in bones
        for key, kind in MEASUREMENT_TYPES.items()
        if key.startswith("fusion_") and kind.element == bone.element and (bone.side, key) not in scored
    ]
    if not actions:
        return add_note(typed, burial, remark="to score the fusion, first tick or measure the long bones")

    def score(burial: Burial) -> Edit:
        return Edit(
            apply_in_turn(actions, burial).burial,
            f"{format_count(len(actions), 'end')} of {format_count(len(bones), 'long bone')}: {level}",
        )

    return ask_or_note(
        "Of the long bones that are whole or measured?", [("score all their ends", score)], typed, burial
    )


def _fill_in(part: list[Token], parts: list[list[Token]]) -> list[Token]:
    """Give one item of a list the side and the end of the first, and another's bone, where it has none."""
    own = {token.word for token in part}
    lacking = [word for words in (SIDES, _ENDS) if own.isdisjoint(words) for word in words]
    shared = [token for token in parts[0][:-1] if token.word in lacking]
    if own <= VAGUE_PARTS | set(SIDES):
        return shared + part + [token for token in parts[-1] + parts[0] if find_element(token.word)][:1]
    return shared + part
