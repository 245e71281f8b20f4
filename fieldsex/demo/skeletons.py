"""Simulated skeletons, each with its inventory, teeth, scores and lesions. They show the record, and test no method."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from random import Random

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE, MeasurementType
from fieldsex.anatomy.skeleton import BODY_PARTS, BONE_GROUPS, SKELETON, Bone
from fieldsex.anatomy.teeth import TEETH
from fieldsex.demo.measured_bones import list_sides
from fieldsex.records.burial import Burial, Fragment, Measurement
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import ABSENT, FRAGMENTS, Inventory, is_present
from fieldsex.records.pathology import Lesion

_SEX_SCORES = [kind for kind in MEASUREMENT_TYPES.values() if kind.is_score and kind.evidence in ("pelvis", "skull")]
_AGE_SCORES = [MEASUREMENT_TYPES[key] for key in ("lovejoy_phase", "suchey_brooks_phase")]
_SMALL_BONES = {*BONE_GROUPS["hands"], *BONE_GROUPS["toes"]}  # which are often missed in the ground
_LESIONS = (
    Lesion("trauma", "ulna", "left", "lower_shaft", "healed", "Well aligned fracture."),
    Lesion("joint disease", "lumbar_vertebra_4", "", "body", description="Lipping of both margins."),
    Lesion("new bone", "tibia", "right", "midshaft", "active", "Woven bone on the medial surface."),
    Lesion("metabolic", "frontal", "", "left_orbit", "healed", "Cribra orbitalia."),
)
# A newborn and children of about 2½ and 7 years, as the age model expects them: shaft lengths in mm, and tooth stages.
_SHAFTS = ("femur", "tibia", "humerus", "radius")
CHILDREN: tuple[tuple[tuple[int, ...], Mapping[str, str]], ...] = (
    ((73, 63, 63, 51), {"74": "Coc", "75": "Cco"}),
    ((169, 139, 127, 96), {"36": "Crc", "33": "Cr3/4"}),
    ((262, 216, 186, 139), {"36": "R3/4", "33": "R1/4", "37": "Ri"}),
)


def simulate_adult_skeleton(random: Random, label: str, measured: list[Fragment], sex: str) -> Burial:
    """Return an adult's grave. Of the measured bones, it keeps those that its inventory has whole."""
    states, oldness = _draw_states(random), random.random()  # 0 is the youngest adult, and 1 the oldest
    maleness = random.gauss(0.87 if sex == "M" else 0.13, 0.06)
    scored = [*_draw_scores(random, _SEX_SCORES, maleness), *_draw_scores(random, _AGE_SCORES, oldness)]
    fragments = [one for one in _join_by_bone(measured + scored) if states.get(Bone(one.element, one.side)) == WHOLE]
    lesions = (one for one in _LESIONS if random.random() < 0.2 and states[Bone(one.element, one.side)] == WHOLE)
    teeth = (_draw_adult_tooth(random, number, oldness) for number in _list_teeth(states, milk=False))
    return _lay_out(random, label, fragments, states, teeth, lesions)


def simulate_child_skeleton(random: Random, label: str, child: int) -> Burial:
    """Return the grave of one of `CHILDREN`."""
    lengths, stages = CHILDREN[child]
    shafts = [
        Fragment(bone, "left", (Measurement(f"{bone}_diaphysis_length", round(length * random.gauss(1, 0.01))),))
        for bone, length in zip(_SHAFTS, lengths, strict=True)
    ]
    states = _draw_states(random) | {Bone(bone, "left"): WHOLE for bone in (*_SHAFTS, "mandible")}
    teeth = {number: Tooth(number, "in jaw" if child else "unerupted") for number in _list_teeth(states, milk=True)}
    for number, stage in stages.items():
        teeth[number] = Tooth(number, "in jaw" if stage == "R3/4" else "unerupted", formation=stage)
    return _lay_out(random, label, shafts, states, teeth.values(), ())


def _lay_out(
    random: Random,
    label: str,
    fragments: Iterable[Fragment],
    states: Mapping[Bone, str],
    teeth: Iterable[Tooth],
    lesions: Iterable[Lesion],
) -> Burial:
    return Burial(
        label,
        tuple(fragments),
        rite="inhumation",
        inventories=(Inventory("1", preservation=random.choice("11223")).with_states(states),),
        teeth=tuple(replace(tooth, individual="1") for tooth in teeth),
        lesions=tuple(replace(lesion, individual="1") for lesion in lesions),
        deposit="earth grave",
        container=random.choice(("", "", "coffin", "shroud")),
        body_position=random.choice(("supine", "supine", "supine", "left side")),
        arm_position=random.choice(("by the sides", "on the pelvis", "across the waist")),
        leg_position=random.choice(("extended", "extended", "flexed")),
        head_toward=random.choice(("W", "W", "WNW", "WSW", "N")),
    )


def _draw_states(random: Random) -> dict[Bone, str]:
    """Draw an inventory. Now and then a later cut has taken the feet, or all but the legs."""
    lost = random.choice(
        ((), (), (), (), (), ("feet",), ("skull",), [p for p in BODY_PARTS if p not in ("legs", "feet")])
    )
    cut_away = {bone for part in lost for bone in BODY_PARTS[part]}
    states = {}
    for bone in SKELETON:
        chance, landmarks = random.random(), ELEMENTS[bone.element].landmarks
        if bone in cut_away or chance < (0.35 if bone in _SMALL_BONES else 0.04):
            states[bone] = ABSENT
        elif chance > 0.88:
            states[bone] = "+".join(landmarks[: len(landmarks) // 2]) or FRAGMENTS
        else:
            states[bone] = WHOLE
    return states


def _draw_scores(random: Random, kinds: Iterable[MeasurementType], position: float) -> Iterator[Fragment]:
    """Yield each score on a fragment of its own. `position` is how far up its scale a score tends to lie."""
    for kind in kinds:
        level = kind.levels[min(max(int(random.gauss(position, 0.12) * len(kind.levels)), 0), len(kind.levels) - 1)]
        yield Fragment(kind.element, list_sides(kind.element)[0], (Measurement(kind.key, float(level.value)),))


def _join_by_bone(fragments: Iterable[Fragment]) -> list[Fragment]:
    bones: dict[Bone, tuple[Measurement, ...]] = {}
    for fragment in fragments:
        bone = Bone(fragment.element, fragment.side)
        bones[bone] = bones.get(bone, ()) + fragment.measurements
    return [Fragment(*bone, measurements) for bone, measurements in bones.items()]


def _list_teeth(states: Mapping[Bone, str], milk: bool) -> list[str]:
    """Return the numbers of the teeth whose jaw is there."""
    return [
        tooth.number
        for tooth in TEETH.values()
        if tooth.is_milk == milk
        and is_present(states[Bone("maxilla" if tooth.jaw == "upper" else "mandible", tooth.side)])
    ]


def _draw_adult_tooth(random: Random, number: str, oldness: float) -> Tooth:
    chance = random.random()
    if chance < 0.2 * oldness**2:
        return Tooth(number, "lost in life")
    if chance > 0.9:
        return Tooth(number, "lost after death")
    return Tooth(
        number,
        "in jaw",
        caries="present" if random.random() < 0.08 else "absent",
        calculus=random.choice("00112"),
        hypoplasia="present" if number[1] == "3" and random.random() < 0.25 else "absent",
        wear=str(round(1 + 5 * oldness + random.random())),
    )
