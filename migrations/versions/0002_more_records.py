"""Records have fields that format 0001 lacks. The table is the same, but an older fieldsex must refuse the file."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
