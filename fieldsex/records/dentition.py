"""One tooth, or its empty place in the jaw."""

from typing import Annotated, ClassVar

from fieldsex.anatomy.teeth import TEETH, find_tooth
from fieldsex.frozen import frozen_dataclass
from fieldsex.records.fields import Field, RecordKind
from fieldsex.records.inventory import NOT_OBSERVABLE
from fieldsex.records.scales import LABEL, PRESENCE, Categories, WholeNumber

PRESENT_STATES = ("in jaw", "loose", "root only", "unerupted", "erupting")  # the tooth itself is there
ABSENT_STATES = ("lost after death", "lost in life", "never formed")  # only its place in the jaw is
# The stages of Moorrees, Fanning and Hunt: cusp, crown, root and apex.
FORMATION_STAGES = ("Ci", "Cco", "Coc", "Cr1/2", "Cr3/4", "Crc", "Ri", "R1/4", "R1/2", "R3/4", "Rc", "A1/2", "Ac")
RESORPTION_STAGES = ("none", "Res1/4", "Res1/2", "Res3/4")


def _make_grades(first: int, last: int) -> Categories:
    return Categories((*map(str, range(first, last + 1)), NOT_OBSERVABLE))


@frozen_dataclass
class Tooth:
    """One tooth, or its empty place. A blank field is not recorded, which is not "absent" or "not observable"."""

    KIND: ClassVar = RecordKind("tooth", plural="teeth", key=("individual", "number", "copy"))

    number: Annotated[
        str,
        Field(
            Categories(tuple(TEETH), find_tooth, "a tooth, such as 36 or LLM1"),
            label="Tooth",
            column="tooth",
            headers=("tooth", "fdi"),
        ),
    ]
    state: Annotated[str, Field(Categories((*PRESENT_STATES, *ABSENT_STATES)), headers=("tooth state",))] = ""
    individual: Annotated[str, Field(LABEL)] = ""  # blank is the burial's only person, or nobody's
    copy: Annotated[int, Field(WholeNumber(least=1, most=999), help="2 for a second tooth of the same place.")] = 1
    caries: Annotated[str, Field(PRESENCE)] = ""
    calculus: Annotated[str, Field(_make_grades(0, 3), help="0 none, 1 slight, 2 moderate, 3 heavy.")] = ""
    hypoplasia: Annotated[str, Field(PRESENCE, label="Enamel hypoplasia", headers=("enamel hypoplasia", "leh"))] = ""
    periodontal: Annotated[
        str,
        Field(
            _make_grades(0, 3),
            label="Periodontal disease",
            help="0 none, 1 slight, 2 moderate, 3 severe.",
            headers=("periodontal disease",),
        ),
    ] = ""
    periapical: Annotated[str, Field(PRESENCE, label="Periapical lesion", headers=("periapical lesion",))] = ""
    wear: Annotated[
        str, Field(_make_grades(1, 8), help="1 is unworn, and 8 has lost its crown. It is not used for age.")
    ] = ""
    formation: Annotated[
        str,
        Field(
            Categories(FORMATION_STAGES),
            hint="Ci to Ac",
            help="C is the cusps, Cr the crown, R the root and A the apex; i is begun and c complete.",
            headers=("formation stage",),
        ),
    ] = ""
    resorption: Annotated[str, Field(Categories(RESORPTION_STAGES), help="Of a milk tooth's root.")] = ""
    id: str = ""

    @property
    def is_present(self) -> bool:
        """Whether the tooth itself is there. One that is scored and has no state is."""
        return self.state not in ABSENT_STATES
