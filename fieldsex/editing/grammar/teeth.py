"""Read the dental chart: `teeth all`, `caries on 36 and 46`, `LLM1 wear 4`, `18 28 lost in life`."""

import re
from functools import partial
from itertools import groupby, pairwise

from fieldsex.anatomy.teeth import TEETH
from fieldsex.editing.grammar.bone_entry import BoneEntry
from fieldsex.editing.grammar.bone_lists import BOTH
from fieldsex.editing.grammar.fragment_edits import make_action
from fieldsex.editing.grammar.note_edits import ask, ask_or_note, make_note, with_note
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, Words, apply_in_turn
from fieldsex.editing.grammar.teeth_edits import ToothEntry, chart_teeth
from fieldsex.editing.grammar.tooth_findings import ANY_GRADE, FINDINGS, GRADES, TOOTH_FIELDS, Findings, read_findings
from fieldsex.editing.grammar.tooth_names import (
    NamedTeeth,
    is_tooth_word,
    name_teeth,
    read_numbers,
    read_universal_numbers,
)
from fieldsex.editing.grammar.vocabulary import (
    load_word_sets,
)
from fieldsex.editing.joining import record_entry
from fieldsex.records.burial import Fragment

_WORDS = load_word_sets("tooth_words")
_OF_SINGLE_TEETH = {"caries", "periapical"}  # seldom meant of every tooth, unless the line says so
_STATES_OF_TEETH = set(TOOTH_FIELDS["state"].scale.options)
_COUNT = re.compile(r"(?:(\d\d?)_teeth|teeth_(\d\d?))(?:_present|_in jaw)?|(32)_present")
# Phrases of several words, and the one or two that stand for them. Words are joined by _, since some hold a space.
_REWORDINGS = {
    r"(?:all_)?32_(?:permanent_)?teeth|all_32(?!_\d)": "all_permanent_teeth",
    r"(?:all_)?20_(?:milk_)?teeth|all_20(?!_\d)": "all_milk_teeth",
    r"([ul])(?:pper|ower)_([lr])(?:eft|ight)_([1-8])(?!\d)": r"\1\2\3",
    r"(ul|ur|ll)_(d?[imp]\d|d?c)(?![^_])": r"\1\2",
    r"([1-8][1-8])_((?:[a-z ]+_)*)x2$": r"\1_\1_\2present",
    r"baby(?=_(?:[a-z]+_)?(?:molar|canine|incisor))": "milk",
    r"adult(?=_(?:[a-z]+_)?(?:molar|premolar|canine|incisor))": "permanent",
    r"rest_teeth|teeth_rest": "all_teeth",
    r"holes?(?![^_])": "caries",
    r"only_erupting": "erupting",
    r"3_quarters": "3/4",
    r"quarter": "1/4",
    r"half": "1/2",
    r"(c?r)(?:own|oot)s?_(?:about_)?(?=\d/\d)": r"\1",
    r"edentulous": "teeth_edentulous",
}


def read_teeth(words: Words, context: Context) -> Statement | None:
    """The teeth are named together, before or after what is said of them. Exceptions come last."""
    if not any(
        is_tooth_word(word) or word in FINDINGS or word == "edentulous" for word in " ".join(words.rest).split()
    ) and not (words.all[0].startswith("#") and words.has(_STATES_OF_TEETH)):
        return _read_chart(words, context) if context.earlier.teeth else None
    return _read_unnumbered_teeth(words, context) or _read_chart(words, context)


def _read_chart(words: Words, context: Context) -> Statement | None:
    is_new, has_all = bool(words.take({"new"})), words.has({"all", "full", "complete"})
    text = _reword(words, has_all)
    if not _COUNT.fullmatch(text) and (universal := _read_universal_numbers(words, text, context)):
        return universal
    return _read_text(words, text, is_new, has_all, context)


def _read_universal_numbers(words: Words, text: str, context: Context) -> Statement | None:
    """Offer to read `tooth 3` or `#19`, which are no FDI numbers, as the Universal numbers of American charts."""
    listed = re.search(r"(?:(?<=tooth_)|(?<=teeth_)|(?=#))#?\d\d?(?:[-_,]#?\d\d?)*(?![^_])", text)
    if not listed:
        return None
    items = re.split("[_,]", listed[0].replace("#", ""))
    numbers = [number for item in items for number in read_universal_numbers(item)]
    is_fdi = all(map(read_numbers, items)) and "#" not in listed[0] and not words.has({"universal"})
    if is_fdi or not all(map(read_universal_numbers, items)):
        return None
    in_fdi = (text[: listed.start()] + "_".join(numbers) + text[listed.end() :]).replace("universal_", "")
    if not (statement := _read_text(words, in_fdi, False, False, context)):
        return None
    names = TEETH[numbers[0]].name if len(numbers) == 1 else f"FDI {', '.join(numbers)}"
    choices = [(f"yes, Universal ({names})", statement.apply)]
    problem = "Teeth here have FDI numbers, such as 36. Is this a Universal one?"
    return statement._replace(apply=partial(ask_or_note, problem, choices, words.sentence))


def _read_text(words: Words, text: str, is_new: bool, has_all: bool, context: Context) -> Statement | None:
    if counted := _COUNT.fullmatch(text):
        return _ask_about_count("".join(filter(None, counted.groups())), words.sentence, context)._replace(is_open=True)
    main, *after = re.split(r"_(?:except|but)_", text, maxsplit=1)
    if not (divided := _divide(main)):
        return None
    names, findings = divided
    teeth = _name_teeth(names, findings, context)
    exceptions = _read_exceptions(after[0]) if after else {}
    if not teeth or exceptions is None:
        return None
    if findings.is_lost and words.all[0] == "no":
        return make_note(words.sentence, "the chart holds teeth and their empty places one by one")
    if teeth.is_listed and (repeats := _list_repeats(names)):
        return _read_repeats(ToothEntry(teeth, findings, {}, words.sentence, context.individual, is_new, True), repeats)
    is_of_a_kind = bool(names) and findings.details.keys().isdisjoint(_OF_SINGLE_TEETH)
    is_meant_of_all = has_all or words.has({BOTH}) or is_of_a_kind
    action = ToothEntry(teeth, findings, exceptions, words.sentence, context.individual, is_new, is_meant_of_all).action
    return Statement(
        with_note(action, words.sentence) if findings.says_more else action,
        Subject(teeth=tuple(teeth.numbers) if teeth.is_listed else ()),
        is_bare=findings.is_empty and not teeth.is_set,
        is_open=bool(exceptions) or (teeth.is_listed and _is_unfinished(findings)),
    )


def _is_unfinished(findings: Findings) -> bool:
    """Say whether the next clause may give what would have to be asked for, as in `lost 36 and 46 antemortem`."""
    return findings.is_lost or ANY_GRADE in findings.details.values()


def _list_repeats(names: list[str]) -> list[str]:
    """Return the second 36 of `11, 36, 36`, and any other tooth that has been named before."""
    numbers = [number for name in names if "-" not in name for number in read_numbers(name)]
    return [number for index, number in enumerate(numbers) if number in numbers[:index]]


def _read_repeats(entry: ToothEntry, repeats: list[str]) -> Statement:
    """Two of one tooth show two people, so a slip must not be taken for that, nor that for a slip."""
    others = [entry._replace(teeth=NamedTeeth([number], True), is_new=True).action for number in repeats]
    choices: list[tuple[str, Action]] = [
        ("yes, chart each", partial(apply_in_turn, [entry.action, *others])),
        ("no, just one", entry.action),
    ]
    return Statement(partial(ask, f"Is there more than one tooth {repeats[0]}?", choices), is_open=True)


def _reword(words: Words, has_all: bool) -> str:
    """Return the words that matter, joined by _. After "all", "but" means "except"."""
    if words.has({"teeth"}):
        words.take({"complete"})
    kept = {*words.rest, "but"} if has_all else set(words.rest)
    text = "_".join(word for word in words.all if word in kept)
    text = re.sub(r" (?=teeth|molar)", "_", text)  # as in "milk teeth", which one synonym stands for
    for phrase, replacement in _REWORDINGS.items():
        text = re.sub(rf"(?<![^_])(?:{phrase})", replacement, text)
    return text


def _divide(text: str) -> tuple[list[str], Findings] | None:
    """Return the words that name teeth, and what the others say. Return None for two lists, as in `36 loose 37`."""
    words = text.split("_") if text else []
    marked = [(word, is_tooth_word(word) and before != "copy") for before, word in pairwise(["", *words])]
    if words[-1:] == ["rc"] and any(map(_names_teeth, words[:-1])):
        marked[-1] = "rc", False  # after another tooth it is "root complete", and no right canine
    names = [word for word, is_name in marked if is_name]
    passed_over = _WORDS["anywhere"] | _WORDS["surfaces"] | (GRADES.keys() - {"no", "absent"})
    runs = [is_name for is_name, _ in groupby(is_name for word, is_name in marked if word not in passed_over)]
    is_between = runs == [False, True, False] and len(names) > 1 and all(map(read_numbers, names))
    is_between = is_between and words[0] not in _WORDS["loss"]
    if sum(runs) > 1 or (is_between and words[0] not in GRADES):  # `caries 14 36 loose`
        return None
    findings = read_findings([word for word, is_name in marked if not is_name])
    return (names, findings) if findings else None


def _names_teeth(word: str) -> bool:
    """Say whether a word such as `36`, `dm2` or `molars` names teeth without the help of other words."""
    return is_tooth_word(word) and word not in ("tooth", "teeth") and name_teeth([word]) is not None


def _name_teeth(names: list[str], findings: Findings, context: Context) -> NamedTeeth | None:
    """With no name, the teeth are those that the line has just spoken of, or for a finding all of them."""
    if findings.is_empty:
        has_number, has_word = (any(map(test, names)) for test in (str.isdecimal, lambda name: name[0].isalpha()))
        if not has_word or names in (["tooth"], ["teeth"]):
            return None  # a number by itself may be the callipers'
        if has_number and context.earlier.element and {"left", "right"} & set(names):
            return None  # the `46 right` of `humerus head 45 left, 46 right`
    if names:
        teeth = name_teeth(names)
        return None if teeth and teeth.is_set and not teeth.is_plural else teeth  # `a tooth is loose`
    if context.earlier.teeth:
        return NamedTeeth(list(context.earlier.teeth), is_listed=True)
    return NamedTeeth(list(TEETH), is_plural=True, is_set=True) if findings.details.keys() & FINDINGS else None


def _read_exceptions(text: str) -> dict[str, Findings] | None:
    divided = _divide(text)
    teeth = name_teeth(divided[0]) if divided else None
    return (
        dict.fromkeys(teeth.numbers, divided[1]) if divided and teeth and (teeth.is_listed or teeth.is_plural) else None
    )


def _read_unnumbered_teeth(words: Words, context: Context) -> Statement | None:
    """Read `9 tooth roots` or `a milk molar`: teeth that cannot be charted, and are listed as a fragment."""
    rest = " ".join(words.rest).split()
    counts = [word for word in rest if re.fullmatch(r"x\d{1,3}", word)]
    if context.is_skeleton and not counts and _WORDS["out_of_the_jaw"].isdisjoint(rest):
        return None
    figures = [word for word in rest if word.isdecimal()]
    if (
        not counts
        and len(figures) == 1
        and figures[0] in (rest[0], rest[-1])
        and (rest[0] != "tooth" or "roots" in rest)
    ):
        counts = figures
    names = [word for word in rest if word not in _WORDS["unnumbered"] and word not in counts]
    if len(counts) > 1 or (counts and words.has({",", ";"})) or "all" in names or not all(map(is_tooth_word, names)):
        return None
    teeth, count = name_teeth(names), int(counts[0].lstrip("x")) if counts else 1
    if not teeth or teeth.is_listed or not 0 < count < 1000:
        return None
    if context.is_skeleton and teeth.is_plural and not (teeth.is_set or counts):
        return None  # `lower molars loose` can be charted
    note = "" if set(rest) - set(counts) <= {"tooth", "teeth"} else words.typed
    if context.is_correction:
        details = {"count": count, "note": note, "is_correction": True}
        details |= {"individual": context.individual, "spit": context.spit}
        return Statement(make_action(BoneEntry("tooth", details, words.typed, is_piece=True)))
    entry = Fragment("tooth", count=count, note=note, individual=context.individual, spit=context.spit)
    return Statement(partial(record_entry, entry=entry, is_new=True))


def _ask_about_count(number: str, typed: str, context: Context) -> Statement:
    def chart(numbers: list[str]) -> Action:
        return partial(chart_teeth, dict.fromkeys(numbers, {}), False, len(numbers) > 1, "", context.individual)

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
