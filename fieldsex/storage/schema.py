"""The tables of a season file. A change here needs a migration, and a new `database.FORMAT`."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel


class RevisionRow(SQLModel, table=True):
    """What one change did to one burial or site. Rows are only ever added, and a merge is the union of two tables."""

    __tablename__ = "revision"
    __table_args__ = (
        Index("revision_identity", "owner", "header", "change", "depth", unique=True),
        Index("revision_header", "header"),
        Index("revision_depth", "depth"),
        Index("revision_laptop", "laptop", "depth"),
    )

    arrival: int | None = Field(default=None, primary_key=True)  # its place in this file, which differs by laptop
    owner: str  # the burial or site
    header: bool  # the owner's own fields, which are listed without reading its contents
    change: str  # shared by the revisions of one step
    depth: int  # greater than that of any revision that its author had seen
    action: str  # edit, import, undo or redo
    reverses: str  # the change that an undo or a redo cancels
    laptop: str
    numbered: int  # the highest fragment number that the laptop gave in this change
    made_at: str  # by the laptop's clock, for display only
    summary: str
    replaces: str  # JSON: {record: {field: [the changes whose value this one replaces]}}
    recorder: str = Field(default="", sa_column_kwargs={"server_default": ""})  # who was recording, if they said
    records: str  # JSON: {record: {field: value}}
