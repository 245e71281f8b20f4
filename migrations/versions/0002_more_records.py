"""A revision names its recorder. Records also have kinds and fields that format 0001 lacks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("revision", sa.Column("recorder", sa.String, nullable=False, server_default=""))
