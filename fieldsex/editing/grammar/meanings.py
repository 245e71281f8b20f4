"""Turn the meanings of a statement about a bone into one action, or for `dens 9.5` into a question."""

from collections.abc import Sequence
from functools import partial

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.grammar.bone_entry import BoneEntry
from fieldsex.editing.grammar.fragment_edits import make_action
from fieldsex.editing.grammar.interpretation import Part, list_measurements, list_parts
from fieldsex.editing.grammar.note_edits import ask
from fieldsex.editing.grammar.quantities import NUMBER
from fieldsex.editing.grammar.statements import Action, Statement, Subject
from fieldsex.editing.grammar.vocabulary import TABLES, index_phrases
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import find_singular, format_landmarks, join_with_or
from fieldsex.parsing.words import find_measurement
from fieldsex.records.observations import find_scale

Name = tuple[str, ...]

PIECE_WORDS = {"fragment", "fragments", "fragmented", "partial"}
SHAFT_WORDS = {"shaft", "diaphysis"}
# Parts that do not say which measurement is meant.
VAGUE_PARTS = {"proximal", "distal", "end", WHOLE, "midshaft", "upper", "lower", "body", *SHAFT_WORDS}
_DIMENSIONS = index_phrases(TABLES["dimensions"])
_MOST_CHOICES = 12


def standardise_name(words: list[str]) -> Name:
    """Drop words such as `fragment`, and write plurals and phrases as the names of bones and measurements have them."""
    has_number = any(map(NUMBER.fullmatch, words))
    meanings = {
        "complete": WHOLE,
        "mostly complete": WHOLE,
        "long bones": "long bone",
        "centra": "vertebra",
        "with epiphyses": "length",
    }
    meanings |= {"without epiphyses": "diaphysis length" if has_number else "shaft"} | (
        _DIMENSIONS if has_number else {}
    )
    meanings |= {"epiphyses": "end"} if {"proximal", "distal"} & set(words) else {}
    dropped = {*PIECE_WORDS, "present", "only", "some", "bones", "weight"}
    name = (
        " ".join(meanings.get(word, word) for word in words if word not in dropped)
        .replace("length bone", "long bone")
        .split()
    )
    name = [find_singular(word) or word for word in name]
    if "across" in words and "head" in name:
        name = ["diameter" if word == "width" else word for word in name]
    if "length" in name:
        name = [word for word in name if word != WHOLE]
    return tuple(word for index, word in enumerate(name) if word != "length" or "length" not in name[:index])


def state_meanings(entries: Sequence[BoneEntry], name: Name, is_bare: bool = False) -> Statement:
    """Return the statement of the only meaning, or one that asks which is meant."""
    entries = [entry.add(side=entry.shared_side) if _takes_shared_side(entry) else entry for entry in entries]
    first = entries[0]
    is_one_bone = len({entry.element for entry in entries}) == 1
    count = min(0 if entry.key else entry.details.get("count", 0) for entry in entries)
    side = first.details.get("side", "")
    subject = Subject(first.element if is_one_bone else "", "" if side == "both" else side, name, number=count)
    if len(entries) == 1:
        return Statement(make_action(first), subject, is_bare)
    if len(entries) > _MOST_CHOICES and not is_one_bone:
        raise FieldsexError("Of which bone?", "Name it too, such as: femur L head 44")
    choices: list[tuple[str, Action]] = [(_label(entry, is_one_bone), make_action(entry)) for entry in entries]
    kinds = {
        "part" if not entry.key else "score" if MEASUREMENT_TYPES[entry.key].is_score else "measurement"
        for entry in entries
    }
    what = "count or measurement" if len(kinds) > 1 else kinds.pop()
    problem = f"Which {what} of the {ELEMENTS[first.element].name}?" if is_one_bone else "Which?"
    return Statement(partial(ask, problem, choices), subject, is_bare)


def _takes_shared_side(entry: BoneEntry) -> bool:
    """Only the measurements of limb bones are listed a side at a time."""
    is_measured = bool(entry.key) and not MEASUREMENT_TYPES[entry.key].is_score
    return bool(entry.shared_side) and is_measured and ELEMENTS[entry.element].region.endswith("limb")


def _label(entry: BoneEntry, is_one_bone: bool) -> str:
    if not entry.key:
        part = (is_one_bone and "count" not in entry.details and format_landmarks(entry.landmarks)) or str(
            Part(entry.element, entry.landmarks)
        )
        return f"{part} ×{entry.details['count']}" if "count" in entry.details else part
    kind = MEASUREMENT_TYPES[entry.key]
    if kind.is_score and "(" in kind.definition:  # it names its authors
        return kind.definition
    return kind.name if is_one_bone else kind.title


def list_pieces(entry: BoneEntry, name: Name, known: str) -> list[BoneEntry]:
    """Two pieces of shaft may be one bone, so `shaft` by itself proves no landmark."""
    side = entry.details.get("side", "")
    others = tuple(word for word in name if word not in SHAFT_WORDS)
    if others != name and len(parts := list_parts(others, side, known)) == 1 and not parts[0].landmarks:
        return [entry.add_note("shaft")._replace(element=parts[0].element, is_piece=True)]
    parts = list_parts(name, "" if side == "both" else side, known)
    return [entry._replace(element=part.element, landmarks=part.landmarks) for part in parts]


def check_for_missing_value(name: Name, known: str) -> None:
    """Say what is still to come after the name of a measurement."""
    keys = list_measurements(name, "", known) if name and not known else []
    if len(keys) == 1 and len(name[-1]) > 1 and (find_measurement(" ".join(name)) or len(name) > 1):
        kind = MEASUREMENT_TYPES[keys[0]]
        levels = f": {join_with_or(find_scale(kind.key).options, 12)}" if kind.is_score else ""
        first = f" ({kind.levels[0].spellings[0]}: {kind.levels[0].description})" if kind.is_score else ""
        raise FieldsexError("Now the value:", f"{kind.title}{levels}{first}")
