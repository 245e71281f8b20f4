"""A sign of disease or injury on a bone."""

from typing import Annotated, ClassVar

from fieldsex.anatomy import Side
from fieldsex.frozen import frozen_dataclass
from fieldsex.records.fields import Field, Merge, RecordKind
from fieldsex.records.scales import ELEMENT, LABEL, LANDMARK, SIDE, TEXT, Categories

LESION_KINDS = ("trauma", "joint disease", "new bone", "infection", "metabolic", "congenital", "neoplasm", "other")


@frozen_dataclass
class Lesion:
    """One lesion. With no `element` it is of the skeleton as a whole."""

    KIND: ClassVar = RecordKind(
        "lesion", matched_by=("kind", "element", "side", "landmark", "individual", "description")
    )

    kind: Annotated[str, Field(Categories(LESION_KINDS), column="lesion", headers=("lesion", "lesion kind"))]
    element: Annotated[str, Field(ELEMENT, label="Bone")] = ""
    side: Annotated[Side, Field(SIDE)] = ""
    landmark: Annotated[str, Field(LANDMARK)] = ""
    activity: Annotated[str, Field(Categories(("active", "healed", "healing")), label="Active or healed")] = ""
    description: Annotated[str, Field(TEXT, merge=Merge.CHOOSE_OR_JOIN, headers=("lesion description",))] = ""
    individual: Annotated[str, Field(LABEL)] = ""  # blank is the burial's only person, or nobody's
    id: str = ""
