"""Simulated cremations, and a simulated pit of loose bone."""

from random import Random

from fieldsex.demo.measured_bones import list_sides
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.cremation import Weights
from fieldsex.records.dentition import Tooth

# Bones that are identified but not measured, with the part that survives a pyre.
_UNMEASURED = (
    *(("cranium", "vault"), ("frontal", "glabella"), ("occipital", "protuberance"), ("temporal", "petrous")),
    *(("zygomatic", "body"), ("maxilla", "alveolus"), ("atlas", "anterior_arch"), ("rib_1", "head")),
    *(("lumbar_vertebra_5", "body"), ("sacrum", "promontory"), ("ulna", "olecranon"), ("scaphoid", "body")),
    *(("metacarpal_2", "base"), ("fibula", "distal"), ("cuboid", "body"), ("metatarsal_5", "base")),
    *(("tooth", ""), ("vertebra", ""), ("rib", ""), ("hand_phalanx", "")),
)
_LOOSE = (("temporal", "petrous"), ("humerus", "trochlea"), ("femur", "head"), ("femur", "distal"), ("tibia", "distal"))
# The usual share of the whole weight in each sieve, and in each region of the body.
_SHARES = {"over_10": 0.55, "from_5_to_10": 0.33, "from_2_to_5": 0.12, "under_2": 0.05}
_SHARES |= {"skull": 0.15, "axial": 0.08, "upper_limb": 0.11, "lower_limb": 0.22}


def simulate_cremation(random: Random, label: str, measured: list[Fragment], usual_grams: float) -> Burial:
    """Return a cremation with these measured fragments among its identified bone."""
    is_urned, white = random.random() < 0.7, random.choice((100.0, 90.0, 80.0, 70.0))
    return Burial(
        label,
        (*_choose_unmeasured_fragments(random, random.randint(14, 22)), *measured),
        rite="cremation",
        weights=_draw_weights(random, usual_grams, ("1", "2", "3") if is_urned and random.random() < 0.5 else ("",)),
        deposit="urned burial" if is_urned else "unurned burial",
        container="urn" if is_urned else "",
        colours=(("grey", 100 - white), ("white", white)) if white < 100 else (("white", white),),
        wahl_stage=random.choice("45"),
        warping=random.choice(("present", "present", "absent")),
        cracks=random.choice(("curved", "curved and transverse", "transverse")),
        pyre_goods=random.choice(("", "", "melted glass bead", "burnt bone pin")),
        pyre_debris=random.choice(("", "charcoal", "charcoal and fuel ash")),
        animal_bone=random.choice(("", "", "", "sheep or goat, 12 g")),
    )


def simulate_charnel_pit(random: Random, label: str) -> Burial:
    """Return a pit of loose bone, which is counted and not measured."""
    fragments = [
        Fragment(element, side, condition="unburnt", landmarks=(landmark,), count=random.randint(1, 5))
        for element, landmark in _LOOSE
        for side in list_sides(element)
    ]
    fragments.append(Fragment("rib", condition="unburnt", count=37))
    fragments.append(Fragment("femur", "left", condition="unburnt", landmarks=("midshaft",), age="child"))
    teeth = (Tooth("36", "loose", wear="5"), Tooth("36", "loose", copy=2, wear="2"), Tooth("13", "loose"))
    return Burial(label, tuple(fragments), rite="disarticulated", teeth=teeth, deposit="charnel pit")


def _choose_unmeasured_fragments(random: Random, number: int) -> list[Fragment]:
    candidates = [(element, side, landmark) for element, landmark in _UNMEASURED for side in list_sides(element)]
    return [
        Fragment(element, side, landmarks=(landmark,) if landmark else ())
        for element, side, landmark in random.sample(candidates, number)
    ]


def _draw_weights(random: Random, usual_grams: float, spits: tuple[str, ...]) -> tuple[Weights, ...]:
    weights = []
    for spit in spits:
        total = usual_grams * random.uniform(0.55, 1.3) / len(spits)
        grams = {name: round(total * share * random.uniform(0.8, 1.2), 1) for name, share in _SHARES.items()}
        weights.append(Weights(spit, longest_fragment=float(random.randint(35, 110)), id="", **grams))
    return tuple(weights)
