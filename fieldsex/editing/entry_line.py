"""The entry line: `rad head L 19,8` and its kin, read as an edit of a burial."""

import os
import re
from dataclasses import replace

from fieldsex.editing.bone_line import MODIFIERS, BoneToMeasure, bone_edit, bones_begun, named_bone
from fieldsex.editing.edits import Edit, people_of, with_individual, with_weights
from fieldsex.editing.typed_values import EVIDENCE, WEIGHTS, is_age_word, read_age, read_amount, read_sex
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.parsing.bones import join_with_or, words_after
from fieldsex.records.burial import Burial
from fieldsex.reports.weights import SIEVE_FRACTIONS

MOST_WORDS = 30  # before any note

_NAMED = {"ind": "individual", "individual": "individual", "person": "individual", "spit": "spit"}
_PERSON = {"age": "age", "conclusion": "conclusion", "concl": "conclusion", "sex": "conclusion"}
_PERSON |= {"morphology": "morphology", "morph": "morphology", "gender": "grave_goods", "goods": "grave_goods"}
_PERSON |= dict.fromkeys(("dna", "adna", "peptides"), "molecular")
_WEIGHED = {">10": "over_10", "5-10": "from_5_to_10", "2-5": "from_2_to_5", "longest": "longest_fragment"}
_WEIGHED |= {"skull": "skull", "axial": "axial", "upper": "upper_limb", "lower": "lower_limb"}
_SIEVES = {f"{mesh}mm": _WEIGHED[name] for mesh, name in ((10, ">10"), (5, "5-10"), (2, "2-5"))}
_SIEVES |= {f"{name}mm": _WEIGHED[name] for name in (">10", "5-10", "2-5")}
_WEIGHING = ("sieve", "weight", "weights", "longest")
_OPENERS = {"sieve", "weight", "longest", "conclusion", "morphology", "peptides", "gender", "individual", "note"}

_GAPS = re.compile(
    r"[=:;] | ,(?!\d) | (?<=[^\W\d_]),"
    r"| (?<=[^\W\d_])(?=\d+[.,]\d)"
    r"| (?<=\b[lr])(?=\d\d) | (?<=\d)(?=[lr]\b)"  # L44 and 44L, but L5 is a vertebra
    r"| (?<=\bind)(?=\d) | (?<=\bspit)(?=\d)",
    re.IGNORECASE | re.VERBOSE,
)


def parse_line(text: str, burial: Burial) -> Edit:
    """What Enter would do. A line that could mean several things is an error that names them."""
    line, *noted = re.split(r"(?:^|\s)note(?::|\s|$)", text, maxsplit=1, flags=re.IGNORECASE)
    note, tokens = "".join(noted).strip(), _tokens(line)
    if len(tokens) > MOST_WORDS:
        raise FieldsexError("That is too long for one entry.", "Put the word note before free text.")
    if not tokens:
        if not note:
            raise FieldsexError("There is nothing to record.", "Type a bone, or the note's text.")
        return Edit(replace(burial, notes=f"{burial.notes} {note}".strip()), f"Note on the burial: {note}")
    tokens, named = _labelled(tokens)
    first = tokens[0].casefold() if tokens else ""
    if first in _WEIGHING and not note and "individual" not in named:
        return _weights(tokens, named.get("spit", ""), burial)
    aged = _is_age(tokens[:1]) if named else len(tokens) == 1 and is_age_word(first)
    if "spit" not in named and (first in _PERSON or (aged and not bones_begun(tokens[1:2]))):
        return _person(tokens, named.get("individual", ""), note, burial)
    return bone_edit(tokens, named | {"note": note}, burial)


def parse_bone_to_measure(text: str) -> BoneToMeasure | None:
    """What a line such as `femur L ind 2` asks of a form. None where it says more than that."""
    return None if re.search(r"\bnote\b", text, re.IGNORECASE) else named_bone(*_labelled(_tokens(text)))


def _labelled(tokens: list[str]) -> tuple[list[str], dict[str, str]]:
    """The tokens but for an individual and a spit, and the labels of those."""
    rest, named = list(tokens), {}
    for at in reversed(range(len(rest))):
        if name := _NAMED.get(rest[at].casefold()):
            if at + 1 == len(rest) or name in named:
                raise FieldsexError(f"Which {name}?", f"Give one label, such as: {rest[at]} 2")
            named[name] = rest[at + 1]
            del rest[at : at + 2]
    return rest, named


def _tokens(line: str) -> list[str]:
    """Callipers may type straight after a word (`L19.80`), and may add their unit."""
    line = _GAPS.sub(" ", clean_label(line))
    return re.sub(r"(?<=\d)\s+(?=(?:mm[24²⁴]?|cm|g)(?:\s|$))", "", line, flags=re.IGNORECASE).split()


def _is_age(tokens: list[str]) -> bool:
    """Or the start of a person's other details. True for no tokens."""
    try:
        read_age(" ".join(tokens))
    except FieldsexError:
        return False
    return True


def _weights(tokens: list[str], spit: str, burial: Burial) -> Edit:
    """`sieve 512 300 88` gives the fractions from the coarsest, and `weight skull 120` names what was weighed."""
    usage = "Type: sieve 512 300 88 (over 10, 5-10, 2-5 mm), or: weight skull 120 (axial, upper, lower, longest)"
    waiting = list(SIEVE_FRACTIONS) if tokens[0].casefold() == "sieve" else []
    changes: dict[str, float | None] = {}
    for token in (token.casefold() for token in tokens):
        if token in _WEIGHED or (token in _SIEVES and waiting != ["longest_fragment"]):
            waiting = [(_WEIGHED | _SIEVES)[token]]
        elif token not in (*_WEIGHING, "limb", "fragment"):
            if not waiting:
                raise FieldsexError(f"What does “{token}” weigh?", usage)
            name = waiting.pop(0)
            changes |= {} if token == "-" else {name: read_amount(token, WEIGHTS[name][1])}
    if not changes:
        raise FieldsexError("No weight yet.", usage)
    old = next((weights for weights in burial.weights if weights.spit == spit), None)
    lost = [f"{value:g}" for name in changes if (value := getattr(old, name, None)) is not None]
    said = (f"{WEIGHTS[name][0]} {value:g} {WEIGHTS[name][1]}" for name, value in changes.items())
    summary = f"Weights{f' of spit {spit}' if spit else ''}: {', '.join(said)}"
    return Edit(with_weights(burial, spit, **changes), summary, f"replaces {', '.join(lost)}" if lost else "")


def _person(tokens: list[str], label: str, note: str, burial: Burial) -> Edit:
    labels = [person.label for person in people_of(burial)]
    if not label and len(labels) != 1:
        raise FieldsexError("Which individual?", f"Add {join_with_or([f'ind {one}' for one in labels or ['1']])}.")
    label, typed, name = label or labels[0], {"note": note} if note else {}, "age"
    for token in tokens:
        if token.casefold() in _PERSON:
            name = _PERSON[token.casefold()]
            typed[name] = ""
        else:
            typed[name] = f"{typed.get(name, '')} {token}".strip()
    changes = {}
    for name, text in typed.items():
        if not text:
            raise FieldsexError(f"The {EVIDENCE.get(name, name)} is missing.", "Such as: age 30-40, or: conclusion F?")
        changes[name] = text if name == "note" else read_age(text) if name == "age" else read_sex(text)
    said = ", ".join(f"{EVIDENCE.get(name, name)} {value}" for name, value in changes.items())
    summary = f"Individual {label}: {said}" if said else f"Individual {label}"
    return Edit(with_individual(burial, label, **changes), summary, "" if label in labels else "a new individual")


def complete_line(text: str) -> str:
    """The line with its last word spelt out as far as it is certain."""
    match = re.fullmatch(r"(.*?)([A-Za-z]{2,})", text)
    if not match or re.search(r"\b(note\b.*|(ind|individual|spit|refit) +)$", match[1], re.IGNORECASE):
        return text
    before, word = match[1].split(), match[2].casefold()
    bones = bones_begun(before)
    for known in (words_after(bones) | (set() if bones else _OPENERS), MODIFIERS if before else ()):
        if begun := [other for other in known if other.startswith(word)]:
            return text + os.path.commonprefix(begun)[len(word) :] + " " * (len(begun) == 1)
    return text
