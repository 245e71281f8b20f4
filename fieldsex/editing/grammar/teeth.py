"""Read the dental chart: `teeth all`, `caries on 36 and 46`, `LLM1 wear 4`, `18 28 lost in life`."""

import re
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from fieldsex.anatomy.teeth import TEETH
from fieldsex.editing.charting import update_teeth
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_field
from fieldsex.editing.grammar.note_edits import add_note, ask, ask_or_note, make_note, with_note
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, Words
from fieldsex.editing.grammar.tooth_names import NamedTeeth, is_tooth_word, name_teeth, read_numbers
from fieldsex.editing.grammar.vocabulary import TABLES, index_phrases, split_phrases
from fieldsex.editing.joining import record_entry
from fieldsex.editing.ownership import advise_on_owner
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.dentition import ABSENT_STATES, Tooth
from fieldsex.records.owners import find_default_owner, select_owned
from fieldsex.records.scales import PRESENCE

Details = dict[str, Any]

_FIELDS = {name: field for name, field in list_editable_fields(Tooth).items() if name not in ("number", "individual")}
_FINDINGS = {name: name for name in _FIELDS if name not in ("state", "formation")} | {"calc": "calculus"}
# Words that give a value with no field's name before them.
_VALUES = {
    value.casefold(): (name, value)
    for name in ("state", "formation", "resorption")
    for value in _FIELDS[name].scale.options
    if value != "none"
}
_VALUES |= {"root": ("state", "root only"), "edentulous": ("state", "lost in life")}
_GRADES = index_phrases(TABLES["tooth_grades"])
_SURFACES = split_phrases(TABLES["teeth"]["surfaces"])
_LOSS_WORDS = {"absent", "lost", "loss"}
_SILENT_WORDS = {"grade", "stage", "formation", "formed", "very", "some", "dental", "or", "state"}
_UNNUMBERED_WORDS = {
    "loose",
    "root",
    "roots",
    "crown",
    "crowns",
    "fragment",
    "fragments",
    "present",
    "some",
    "unerupted",
}
_ANY_GRADE = "?"  # a finding whose grade has to be asked for
_OF_SINGLE_TEETH = {"caries", "periapical"}  # seldom meant of every tooth, unless the line says so
_FRACTIONS = {"quarter": "1/4", "half": "1/2"}
_FULL_SETS = {"32": "permanent", "20": "milk"}


class _Findings(NamedTuple):
    """What is said of some teeth."""

    details: Details
    is_present: bool = False  # they are said to be there, which leaves a state such as "loose" as it is
    is_lost: bool = False  # with no word on how
    says_more: bool = False  # than the chart holds, such as the surface that has caries


def read_teeth(words: Words, context: Context) -> Statement | None:
    """The teeth are named together, before or after what is said of them. Exceptions come last."""
    if loose := _read_unnumbered_teeth(words, context):
        return loose
    is_new = bool(words.take({"new"}))
    has_all = words.has({"all", "full", "complete"})
    words.take({"complete"} if words.has({"teeth"}) else ())
    kept = {*words.rest, "but"} if has_all else set(words.rest)
    text = " ".join(
        word.replace(" ", "_") if word in _VALUES or word == "not observable" else word
        for word in words.all
        if word in kept
    )
    text = re.sub(
        r"\b(?:all )?(32|20) ((?:milk |permanent )?teeth)", lambda full: f"all {_FULL_SETS[full[1]]} {full[2]}", text
    )
    text = re.sub(r"\ball (32|20)\b(?! \d)", lambda full: f"all {_FULL_SETS[full[1]]} teeth", text)
    text = re.sub(r"\b(upper|lower) (left|right) ([1-8])\b", lambda place: place[1][0] + place[2][0] + place[3], text)
    text = " ".join(_FRACTIONS.get(word, word) for word in text.replace("3 quarters", "3/4").split())
    text = re.sub(r"\b(c?r)(?:own|oot)s? (?:about )?(?=\d/\d)", r"\1", text).replace("edentulous", "teeth edentulous")
    if counted := re.fullmatch(r"(?:(\d\d?) teeth|teeth (\d\d?))(?: present| in_jaw)?|(32) present", text):
        return _ask_about_count(counted[1] or counted[2] or counted[3], words.sentence, context)._replace(is_open=True)
    main, *exceptions = re.split(r" (?:except|but) ", text, maxsplit=1)
    if not (divided := _divide(main.split())):
        return None
    names, findings = divided
    if names:
        named = name_teeth(names)
    elif context.earlier.teeth:
        named = NamedTeeth(list(context.earlier.teeth), is_listed=True)
    else:  # `slight calculus`
        named = NamedTeeth(list(TEETH), is_plural=True, is_set=True) if findings.details.keys() & _FINDINGS else None
    if (
        context.earlier.element
        and findings == _Findings({})
        and words.has({"left", "right"})
        and any(map(str.isdecimal, names))
    ):
        return None  # the `46 right` of `humerus head 45 left, 46 right`
    if not named or _is_other_kind_of_line(names, named, findings):
        return None
    if findings.is_lost and words.all[0] == "no":
        return make_note(words.sentence, "the chart holds teeth and their empty places one by one")
    left_out: dict[str, _Findings] = {}
    if exceptions:
        divided = _divide(exceptions[0].split())
        if not divided or not (excepted := name_teeth(divided[0])) or not (excepted.is_listed or excepted.is_plural):
            return None
        left_out = dict.fromkeys(excepted.numbers, divided[1])
    plan = _Plan(named, findings, left_out, is_new, words.sentence, context.individual)
    is_meant_of_all = (
        named.is_listed
        or has_all
        or words.has({"both"})
        or (bool(names) and not findings.details.keys() & _OF_SINGLE_TEETH)
    )
    action = partial(_record, plan, is_meant_of_all)
    return Statement(
        with_note(action, words.sentence) if findings.says_more else action,
        Subject(teeth=tuple(named.numbers) if named.is_listed else ()),
        is_bare=findings == _Findings({}) and not named.is_set,
        is_open=bool(exceptions),
    )


class _Plan(NamedTuple):
    """A statement about teeth, before its open points are asked about."""

    teeth: NamedTeeth
    findings: _Findings
    exceptions: dict[str, _Findings]  # by the tooth's number
    is_new: bool
    typed: str
    individual: str


def _is_other_kind_of_line(names: list[str], named: NamedTeeth, findings: _Findings) -> bool:
    """A number by itself may be the callipers', `C1 absent` is a vertebra, and `tooth` alone is a fragment."""
    says_nothing = not (findings.details or findings.is_present or findings.is_lost)
    if says_nothing and (names in (["tooth"], ["teeth"]) or not any(word[0].isalpha() for word in names)):
        return True
    return named.is_set and not named.is_plural and bool(names)


def _read_unnumbered_teeth(words: Words, context: Context) -> Statement | None:
    """Read `9 tooth roots` or `a milk molar`: teeth that cannot be charted, and are listed as a fragment."""
    rest = " ".join(words.rest).split()
    counts = [word for word in rest if re.fullmatch(r"x\d{1,3}", word)]
    figures = [word for word in rest if word.isdecimal()]
    is_loose = not context.is_skeleton or bool(counts) or bool({"loose", "roots", "crowns", "crown"} & set(rest))
    if (
        len(figures) == 1
        and not counts
        and (rest[0] == figures[0] or rest[-1] == figures[0])
        and "tooth" not in rest[:1]
    ):
        counts = figures
    if words.has({",", ";"}) and counts:
        return None
    names = [word for word in rest if word not in _UNNUMBERED_WORDS and word not in counts]
    if not is_loose or len(counts) > 1 or not all(map(is_tooth_word, names)) or "all" in names:
        return None
    named = name_teeth(names)
    if not named or named.is_listed or (context.is_skeleton and named.is_plural and not named.is_set and not counts):
        return None
    number = int(counts[0].lstrip("x")) if counts else 1
    if not 0 < number < 1000:
        return None
    is_plain = set(rest) - set(counts) <= {"tooth", "teeth"}
    note = "\n".join(filter(None, ("" if is_plain else words.typed, context.note)))
    entry = Fragment("tooth", count=number, note=note, individual=context.individual, spit=context.spit)
    return Statement(lambda burial: record_entry(burial, entry, is_new=True))


def _ask_about_count(number: str, typed: str, context: Context) -> Statement:
    def chart(numbers: list[str]) -> Action:
        return partial(_chart, dict.fromkeys(numbers, {}), False, len(numbers) > 1, "", context.individual)

    permanent = [key for key, tooth in TEETH.items() if not tooth.is_milk]
    full_sets = {
        "32": ("all 32 teeth", permanent),
        "28": ("all but the third molars", [key for key in permanent if key[1] != "8"]),
    }
    choices = [(full_sets[number][0], chart(full_sets[number][1]))] if number in full_sets else []
    if number in TEETH:
        choices.append((f"tooth {number} ({TEETH[number].name})", chart([number])))
    if number == "32":
        return Statement(partial(ask, "Is 32 one tooth, or how many there are?", choices))
    return Statement(partial(ask_or_note, "A number of teeth does not say which they are.", choices, typed))


def _divide(words: list[str]) -> tuple[list[str], _Findings] | None:
    """Return the words that name teeth, and what the others say. Return None for two lists, as in `36 loose 37`."""
    is_name = [is_tooth_word(word) and words[index - 1 : index] != ["copy"] for index, word in enumerate(words)]
    names = [word for word, is_one in zip(words, is_name, strict=True) if is_one]
    specific = [
        is_one
        for word, is_one in zip(words, is_name, strict=True)
        if word not in ("all", "tooth", "teeth", "both", "permanent")
    ]
    runs = [(is_one, len(list(run))) for is_one, run in groupby(specific)]
    is_between = len(runs) == 3 and runs[1][1] > 1 and all(map(read_numbers, names))  # `caries 14 36 loose`
    if sum(is_one for is_one, _ in runs) > 1 or (is_between and words[0] not in _GRADES):
        return None
    findings = _read_findings(
        [word.replace("_", " ") for word, is_one in zip(words, is_name, strict=True) if not is_one]
    )
    return (names, findings) if findings else None


def _read_findings(words: list[str]) -> _Findings | None:
    """Read words such as `loose caries calculus 2`. A grade may stand before its finding or after it."""
    says_more = bool(_SURFACES.intersection(words))
    if says_more and not _FINDINGS.keys() & set(words):
        return None
    words = [
        "no" if word == "not" and len(words) > 1 else word
        for word in words
        if word not in _SURFACES and word not in _SILENT_WORDS
    ]
    details: Details = {}
    is_present = is_lost = is_denied = False
    while words:
        word = words.pop(0)
        grade = ""
        if words and words[0] in _FINDINGS and (word in _GRADES or word.isdecimal()) and word != "absent":
            grade, word = word, words.pop(0)
        if word in _FINDINGS:
            name = _FINDINGS[word]
            is_grade = words and (words[0] in (*_GRADES, "present", "not observable") or words[0].isdecimal())
            belongs_to_next = len(words) > 1 and words[1] in _FINDINGS and (grade or words[0] == "no")
            if is_grade and not belongs_to_next and (not grade or words[0] == "present"):
                after = words.pop(0)
                grade = grade or after
            grade = grade or ("no" if is_denied else "")  # `no caries or calculus`
            is_denied = grade == "no"
            if (value := _read_grade(name, grade)) is None:
                return None
            says_more = says_more or (value == "present" and grade not in ("", "present"))
        elif word in _VALUES:
            name, value = _VALUES[word]
        elif word in _LOSS_WORDS or (word == "no" and not words and not details):
            is_lost = True
            continue
        elif word == "present":
            is_present = True
            continue
        else:
            return None
        if details.setdefault(name, value) != value:
            return None
    if is_lost and details.get("state", ABSENT_STATES[0]) not in (*ABSENT_STATES, "unerupted"):
        return None
    return _Findings(details, is_present, is_lost and "state" not in details, says_more)


def _read_grade(name: str, word: str) -> Any:
    """Return a finding's value, or None if the word is no grade of it. Words such as "heavy" are none of wear."""
    field = _FIELDS[name]
    if field.scale is PRESENCE:
        if word.isdecimal():
            return None  # it may be how many there are
        return word if word == "not observable" else "absent" if _GRADES.get(word) == "0" else "present"
    if "0" in field.scale.options:
        word = _ANY_GRADE if word in ("", "present") else _GRADES.get(word, word)
    if word.isdecimal() and field.scale.read(word) is None:
        raise FieldsexError(f"{field.label} takes {field.scale.expected}.", field.help)
    return word if word == _ANY_GRADE else field.scale.read(word)


def _record(plan: _Plan, is_meant_of_all: bool, burial: Burial) -> Edit:
    """Ask about whatever the statement leaves open, and then chart it."""
    teeth, findings, details = plan.teeth, plan.findings, plan.findings.details

    def vary(**changes: Any) -> Action:
        return partial(_record, plan._replace(**changes), True)

    if not (teeth.is_listed or teeth.is_plural):
        choices = [(TEETH[number].name, vary(teeth=NamedTeeth([number], True))) for number in teeth.numbers]
        return ask("Which tooth?", [("all of that kind", vary(teeth=teeth._replace(is_plural=True))), *choices], burial)
    if findings.is_lost or any(one.is_lost for one in plan.exceptions.values()):
        return ask(
            "How was it lost?",
            [(state, vary(**_fill_loss(plan, state))) for state in (*ABSENT_STATES, "unerupted")],
            burial,
        )
    numbers = teeth.numbers
    if not teeth.is_listed and details and not (findings.is_present or {"state", "formation"} & set(details)):
        # `teeth calculus 1` must not add teeth that nobody has seen.
        own = select_owned(burial, burial.teeth, plan.individual or find_default_owner(burial))
        numbers = [tooth.number for tooth in own if tooth.is_present and tooth.number in numbers]
        if not numbers and teeth.is_set:
            return add_note(
                plan.typed, burial, remark="no teeth are charted yet; after teeth all, this goes on the chart"
            )
        if not numbers:
            choice = f"chart {_list_numbers(teeth.numbers)} as there", vary(teeth=teeth._replace(is_listed=True))
            return ask_or_note("These teeth are not charted yet.", [choice], plan.typed, burial)
        if not is_meant_of_all and not set(details.values()) <= {"absent", "0"}:
            return ask_or_note("On which teeth?", [(f"on all of {_list_numbers(numbers)}", vary())], plan.typed, burial)
    if name := next((name for name, value in details.items() if value == _ANY_GRADE), ""):
        grades = {"1": "slight", "2": "moderate", "3": "heavy"}
        choices = [
            (f"{n} {word}", vary(findings=findings._replace(details=details | {name: n}))) for n, word in grades.items()
        ]
        return ask(f"What grade of {_FIELDS[name].label.lower()}?", choices, burial)
    if not details and findings.is_present and teeth.is_listed and burial.rite == "inhumation":
        details = {"state": "in jaw"}
    changes = {number: details for number in numbers if number not in plan.exceptions}
    changes |= {number: one.details for number, one in plan.exceptions.items() if one.details}
    blank = [number for number, one in plan.exceptions.items() if not one.details]
    remark = (
        f"{', '.join(blank)} not recorded: add lost in life, lost after death, …"
        if blank and details in ({}, {"state": "in jaw"})
        else ""
    )
    return _chart(changes, plan.is_new, teeth.is_set, remark, plan.individual, burial)


def _fill_loss(plan: _Plan, state: str) -> dict[str, Any]:
    """Return the plan's findings and exceptions, with this state for the teeth that are said to be missing."""

    def fill(findings: _Findings) -> _Findings:
        return (
            findings._replace(details=findings.details | {"state": state}, is_lost=False)
            if findings.is_lost
            else findings
        )

    return {
        "findings": fill(plan.findings),
        "exceptions": {number: fill(one) for number, one in plan.exceptions.items()},
    }


def _list_numbers(numbers: list[str]) -> str:
    return f"teeth {', '.join(numbers)}" if len(numbers) < 9 else f"{len(numbers)} teeth"


def _chart(changes: dict[str, Details], is_new: bool, is_set: bool, remark: str, label: str, burial: Burial) -> Edit:
    """Change the teeth, adding those that are not charted. Loose teeth in a pit may be anyone's, so each is new."""
    owner = label or find_default_owner(burial)
    is_pooled = burial.rite == "disarticulated" and not owner
    own = select_owned(burial, burial.teeth, owner)
    updates: dict[tuple[str, int], Details] = {}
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
        remark = "charted already; for a second tooth of the same place, add the word new"
    remarks = [remark, "another tooth of this place" if has_copies else "", advise_on_owner(burial, owner)]
    return Edit(after, _summarise(changes, label), "; ".join(filter(None, remarks)))


def _summarise(changes: dict[str, Details], label: str) -> str:
    by_words: dict[str, list[str]] = {}
    for number, details in changes.items():
        values = [describe_field(_FIELDS[name], value).removeprefix("state ") for name, value in details.items()]
        by_words.setdefault(", ".join(values) or "present", []).append(number)
    parts = []
    for words, numbers in by_words.items():
        if len(numbers) == 1:
            parts.append(f"tooth {numbers[0]} ({TEETH[numbers[0]].name}): {words}")
        else:
            parts.append(f"{_list_numbers(numbers)}: {words}")
    return "; ".join(parts) + (f", individual {label}" if label else "")
