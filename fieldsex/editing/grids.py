"""The edits that one key makes in the skeleton's grid, the dental chart and the score sheets.

`individual` is a label, or blank where the burial has no individuals. A record with a blank label belongs to the
burial's only person.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, MeasurementType, Side
from fieldsex.anatomy.skeleton import Bone
from fieldsex.anatomy.teeth import TEETH
from fieldsex.editing import edits
from fieldsex.editing.charting import update_inventory, update_teeth
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_field
from fieldsex.editing.joining import record_entry
from fieldsex.records.burial import Burial, Fragment, Measurement
from fieldsex.records.dentition import Tooth
from fieldsex.records.fields import list_fields
from fieldsex.records.observations import format_observation
from fieldsex.records.owners import find_default_owner, list_teeth


def list_labels(burial: Burial) -> list[str]:
    """List the people whom a grid can show. Where there are no individuals, that is one blank label."""
    return [person.label for person in edits.list_individuals(burial)] or [""]


def tick_bones(burial: Burial, individual: str, bones: Sequence[Bone], state: str) -> Edit:
    """Give the bones this state. A blank one makes them not recorded."""
    what = bones[0].name if len(bones) == 1 else f"{len(bones)} bones"
    summary = f"Inventory: {what} {state.replace('+', ', ').replace('_', ' ') or 'not recorded'}"
    return Edit(update_inventory(burial, individual, dict.fromkeys(bones, state)), summary)


def map_teeth(burial: Burial, individual: str) -> dict[str, Tooth]:
    """Return the person's charted teeth by number. A second tooth of one place is left out."""
    return {tooth.number: tooth for tooth in list_teeth(burial, individual) if tooth.copy == 1}


def group_teeth(teeth: Iterable[Tooth]) -> dict[str, list[Tooth]]:
    """Return the teeth of each place, by its number. Any second tooth comes after the first."""
    places: dict[str, list[Tooth]] = {}
    for tooth in sorted(teeth, key=lambda tooth: tooth.copy):
        places.setdefault(tooth.number, []).append(tooth)
    return places


def chart_teeth(burial: Burial, individual: str, numbers: Sequence[str], changes: Mapping[str, Any]) -> Edit:
    """Change fields of these teeth, adding those that are not charted yet."""
    after = update_teeth(burial, individual, {(number, 1): changes for number in numbers})
    values = ", ".join(describe_field(list_fields(Tooth)[name], value or "cleared") for name, value in changes.items())
    return Edit(after, f"{_name_teeth(numbers)}: {values.removeprefix('state ')}")


def clear_teeth(burial: Burial, individual: str, numbers: Sequence[str]) -> Edit:
    """Remove the tooth of each place. Of two in one place, the second goes."""
    cleared = [same[-1] for number, same in group_teeth(list_teeth(burial, individual)).items() if number in numbers]
    teeth = tuple(tooth for tooth in burial.teeth if not edits.is_among(tooth, cleared))
    outcome = "the second is removed" if any(tooth.copy > 1 for tooth in cleared) else "not recorded"
    return Edit(replace(burial, teeth=teeth), f"{_name_teeth(numbers)}: {outcome}")


def _name_teeth(numbers: Sequence[str]) -> str:
    return f"Tooth {numbers[0]}, {TEETH[numbers[0]].name}" if len(numbers) == 1 else f"{len(numbers)} teeth"


def group_scores() -> dict[str, list[str]]:
    """Return the keys on each score sheet, by the sheet's name. The first holds all that the estimate of sex uses."""
    scores = [kind for kind in MEASUREMENT_TYPES.values() if kind.is_score]
    for_sex = [kind.key for evidence in ("pelvis", "skull") for kind in scores if kind.evidence == evidence]
    sheets = {"Sex: all of pelvis and skull": for_sex}
    for kind in sorted(scores, key=lambda kind: not kind.usual):
        sheets.setdefault(kind.group or "Other scores", []).append(kind.key)
    return sheets


def assign_level_keys(kind: MeasurementType) -> str:
    """Return the key for each of a score's levels: its own digit or letter, else an initial, else a, b, c."""
    for keys in (
        [level.spellings[0] for level in kind.levels],
        [level.spellings[-1][0] for level in kind.levels],
    ):
        if all(len(key) == 1 and key.isalnum() for key in keys) and len(set(keys)) == len(keys):
            return "".join(keys).casefold()
    return "abcdefghijklmnopqrstuvwxyz"[: len(kind.levels)]


class ScoreSheet:
    """The scores of one side of one person. `template` has the side, the individual and the condition.

    In a disarticulated context the sheet sees only the fragments that it has made, since the others may be anyone's.
    """

    def __init__(self, template: Fragment) -> None:
        self.template = template
        self.fragment_ids: dict[tuple[str, Side], str] = {}  # the last fragment saved for each bone and side

    def _make_entry(self, key: str) -> Fragment:
        element = MEASUREMENT_TYPES[key].element
        return replace(self.template, element=element, side=self.template.side if ELEMENTS[element].paired else "")

    def map_unsided_scores(self, burial: Burial) -> dict[str, Measurement]:
        """Return the scores that were typed with no side, and that this side does not have."""
        own = self.map_scores(burial)
        return {key: take for key, take in self._make_unsided_sheet().map_scores(burial).items() if key not in own}

    def _make_unsided_sheet(self) -> "ScoreSheet":
        return ScoreSheet(replace(self.template, side=""))

    def map_scores(self, burial: Burial) -> dict[str, Measurement]:
        """Return the scores that are recorded, by key."""
        if burial.rite == "disarticulated" and not self.template.individual:
            fragments = [fragment for fragment in burial.fragments if fragment.id in self.fragment_ids.values()]
        else:
            default = find_default_owner(burial)
            owner = self.template.individual or default
            fragments = [fragment for fragment in burial.fragments if (fragment.individual or default) == owner]
        return {
            take.key: take
            for fragment in fragments
            if not (fragment.stray or fragment.species)
            if fragment.side == self.template.side or not ELEMENTS[fragment.element].paired
            for take in fragment.measurements
        }

    def set_score(self, burial: Burial, key: str, value: float) -> Edit:
        """Record a score. One that is already there, on this side or with none, is replaced and not doubled."""
        entry, new = self._make_entry(key), Measurement(key, value)
        if old := self.map_scores(burial).get(key):
            after = edits.replace_measurement(burial, old, replace(new, id=old.id, source=old.source))
            return Edit(after, f"Correct {MEASUREMENT_TYPES[key].title} to {format_observation(value, key)}")
        if key in self.map_unsided_scores(burial) and (cleared := self._make_unsided_sheet().clear_score(burial, key)):
            burial = cleared.burial
        in_hand_id = self.fragment_ids.get((entry.element, entry.side), "")
        return record_entry(burial, replace(entry, measurements=(new,)), in_hand_id=in_hand_id)

    def clear_score(self, burial: Burial, key: str) -> Edit | None:
        """Delete a score, and its fragment too if that holds nothing else."""
        if not (take := self.map_scores(burial).get(key)):
            return None
        fragment = next(one for one in burial.fragments if edits.is_among(take, one.measurements))
        if len(fragment.measurements) == 1 and not (fragment.landmarks or fragment.note):
            return edits.delete_fragment(burial, fragment)
        return edits.delete_measurement(burial, take)
