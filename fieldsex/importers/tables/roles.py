"""The roles that a table's columns can have. They follow from the declared fields, so a new field needs no code here.

A role is named after its field. A label's role is named after its record: "site", "burial", "individual", "fragment".
"""

from fieldsex.records.burial import Burial, Fragment, Individual, Weights
from fieldsex.records.dentition import Tooth
from fieldsex.records.fields import Field, list_fields
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.records.scales import TEXT
from fieldsex.records.site import Site

MEASUREMENT = "measurement"
IGNORED = "ignore"
LABEL_PREFIX = "label_prefix"  # such as a museum's code, which goes before the burial's label
KEPT_AS_NOTE = "note"  # the user has said that the column is nothing that fieldsex records
ONE_TOOTH = "one_tooth"  # a column about one tooth, such as "tooth 36 wear"
ONE_BONE = "inventory"  # a column that says whether one bone is there, such as "inventory left femur"
BURIAL_NAMES = ("burial", "grave", "context", "id", "skeleton", "sample")  # the first that a sheet has is the label


def _list_other_fields(record_type: type, *handled: str) -> dict[str, Field]:
    """Return the record's fields, but for those that the reader has rules of its own for."""
    return {name: field for name, field in list_fields(record_type).items() if name not in handled}


# By role, the fields that go from a cell to their record as they are.
BURIAL_FIELDS = _list_other_fields(Burial, "label", "rite", "notes")
WEIGHT_FIELDS = _list_other_fields(Weights, "spit")
FRAGMENT_FIELDS = {
    "fragment" if name == "number" else f"fragment_{name}" if name in BURIAL_FIELDS else name: field
    for name, field in _list_other_fields(
        Fragment, "element", "side", "condition", "landmarks", "individual", "age", "weight", "note"
    ).items()
    if not field.internal
}
INDIVIDUAL_FIELDS = {
    f"individual_{name}" if name in BURIAL_FIELDS or name in FRAGMENT_FIELDS else name: field
    for name, field in _list_other_fields(Individual, "label", "age", "note").items()
}

# The records that a row may be besides a fragment. Each is in a sheet only if that has the column of its first role.
RECORD_FIELDS: dict[type, dict[str, Field]] = {
    record_type: {
        prefix if field.is_required else f"{prefix}_{name}": field
        for name, field in _list_other_fields(record_type, "individual", "element", "side").items()
    }
    for prefix, record_type in (("tooth", Tooth), ("lesion", Lesion))
}
INVENTORY_FIELDS = {f"inventory_{name}": field for name, field in _list_other_fields(Inventory, "individual").items()}
PRESENCE = "presence"  # beside an element: whether that bone is there

FIELD_OF_ROLE: dict[str, Field] = {
    "site": list_fields(Site)["code"],
    "region": list_fields(Site)["region"],
    "burial": list_fields(Burial)["label"],
    "individual": list_fields(Individual)["label"],
    "age": list_fields(Individual)["age"],
    **{name: list_fields(Burial)[name] for name in ("rite", "notes")},
    **{name: list_fields(Fragment)[name] for name in ("element", "side", "condition", "landmarks", "weight")},
    **BURIAL_FIELDS,
    **WEIGHT_FIELDS,
    **FRAGMENT_FIELDS,
    **INDIVIDUAL_FIELDS,
    **INVENTORY_FIELDS,
    **{role: field for fields in RECORD_FIELDS.values() for role, field in fields.items()},
    PRESENCE: Field(TEXT, name=PRESENCE, label="Presence", headers=("present",), default=""),
}
WEIGHT_ROLES = ("weight", *WEIGHT_FIELDS)  # of one fragment, and of a burial or a spit
