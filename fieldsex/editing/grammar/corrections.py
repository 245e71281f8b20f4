"""Read a line that corrects an earlier one: `femur 448 not 484`, `sorry, 428`, `clavicle right not left`."""

import re
from dataclasses import replace
from functools import partial
from typing import cast

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import Bone
from fieldsex.editing.charting import update_inventory
from fieldsex.editing.choices import continue_after
from fieldsex.editing.edits import Edit, replace_measurement
from fieldsex.editing.entry_text import describe_fragment, format_as_typed
from fieldsex.editing.grammar.bone_lists import read_bone_list
from fieldsex.editing.grammar.count_edits import correct_count
from fieldsex.editing.grammar.fragment_edits import move_to_side
from fieldsex.editing.grammar.note_edits import ask
from fieldsex.editing.grammar.quantities import NUMBER, convert
from fieldsex.editing.grammar.splitting import read_statement
from fieldsex.editing.grammar.statements import Action, Context, Statement, Words, apply_in_turn
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.typed_values import parse_measurement
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Fragment, Side
from fieldsex.records.owners import find_default_owner, map_ticks

_OTHER_SIDE: dict[str, Side] = {"left": "right", "right": "left"}


def read_correction(line: str, tokens: list[Token], context: Context) -> Statement | None:
    """Return None unless the line says that it is a correction, and what is to change."""
    if sides := _read_wrong_side(Words(line, tokens)):
        return sides
    is_old_value = len(tokens) > 3 and tokens[-2].word == "not" and tokens[-1].word[0].isdigit()
    kept = [token for token in (tokens[:-2] if is_old_value else tokens) if token.word != "correction"]
    if len(kept) == len(tokens):
        return None
    words = Words(line, kept)
    if len(words.rest) == 1 and NUMBER.fullmatch(words.rest[0]):
        return Statement(partial(_offer_latest_value, words.rest[0]))
    statement = read_statement(words, context._replace(is_correction=True))
    if not statement or statement.is_bare:
        return None
    return Statement(partial(_check_correction, tokens[-1].word if is_old_value else "", statement.apply))


def _check_correction(old: str, correct: Action, burial: Burial) -> Edit:
    """A correction must not add a bone unasked, and `6 right femora, not 5` must not replace a count of 3."""

    def check(edit: Edit) -> Edit:
        replaced = re.search(r"replaces ×(\d+)", edit.remark)
        if old and replaced and replaced[1] != old:
            raise FieldsexError(f"The count on record is {replaced[1]}, and not {old}.", "Check which bones you mean.")
        if len(edit.burial.fragments) > len(burial.fragments):
            return ask("That replaces nothing on record.", [(f"add {edit.summary}", lambda _: edit)], burial)
        return edit

    return continue_after(partial(correct, burial), check)


def _offer_latest_value(value: str, burial: Burial) -> Edit:
    """Other lines may have come since the latest bone, so the user confirms that it is the one."""
    latest = burial.fragments[-1] if burial.fragments else Fragment("")
    if latest.measurements:
        old = latest.measurements[-1]
        kind = MEASUREMENT_TYPES[old.key]
        new = replace(parse_measurement(convert(value, kind.unit), old.key), id=old.id)
        title, was = f"{latest.side} {kind.title}".strip(), format_as_typed(old)
        edit = Edit(
            replace_measurement(burial, old, new), f"Correct {title}: {format_as_typed(new)}", f"replaces {was}"
        )
        return ask(f"Does {value} replace this?", [(f"{title} {was}", lambda _: edit)], burial)
    if latest.count > 1 and value.isdecimal() and int(value):
        choices = [(describe_fragment(latest), partial(correct_count, latest, int(value)))]
        return ask(f"Does {value} replace this count?", choices, burial)
    raise FieldsexError(f"What does {value} replace?", "Name it too, such as: sorry, femur L length 428")


def _read_wrong_side(words: Words) -> Statement | None:
    """Read `clavicle right not left`, `that was the right tibia` and `left radius and ulna should be right`."""
    sides = [word for word in words.all if word in _OTHER_SIDE]
    if len(sides) == 1 and re.match(r"(?i)(\w+,? )?(that|it) was ", words.line):
        wrong: str | None = _OTHER_SIDE[sides[0]]
    elif len(sides) == 2 and sides[0] != sides[1] and words.all[-1] == sides[1]:
        wrong = {"not": sides[1], "correction": sides[0]}.get(words.all[-2])
        words.take_matching(r"\d\d\d(mm)?")  # the length by which the user knows the bone
    else:
        return None
    words.take({"not", "correction", *sides})
    items, unknown = read_bone_list(words.all)
    if not wrong or unknown or not items or not all(item.is_paired and not item.landmarks for item in items):
        return None
    moves = [partial(_change_side, element, wrong) for item in items for element in item.elements]
    return Statement(partial(apply_in_turn, moves))


def _change_side(element: str, wrong: str, burial: Burial) -> Edit:
    """Move the bone's fragment to the other side, or with no fragment its tick."""
    old, new = Bone(element, cast(Side, wrong)), Bone(element, _OTHER_SIDE[wrong])
    found = [one for one in reversed(burial.fragments) if (one.element, one.side) == (element, wrong)]
    if len(found) == 1:
        return move_to_side(found[0], new.side, burial)
    if found:
        choices: list[tuple[str, Action]] = [
            (describe_fragment(one), partial(move_to_side, one, new.side)) for one in found
        ]
        return ask("Which of these?", choices, burial)
    owner = find_default_owner(burial)
    ticks = map_ticks(burial, owner)
    if old not in ticks:
        raise FieldsexError(f"There is no {old.name} on record.", "Type the bone with its true side.")
    after = update_inventory(burial, owner, {old: ticks.get(new, ""), new: ticks[old]})
    return Edit.with_heading(after, "Inventory", f"{new.name} in place of {old.name}")
