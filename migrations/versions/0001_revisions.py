"""The table of revisions."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "revision",
        sa.Column("arrival", sa.Integer, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("header", sa.Boolean, nullable=False),
        sa.Column("change", sa.String, nullable=False),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("action", sa.String, nullable=False),
        sa.Column("reverses", sa.String, nullable=False),
        sa.Column("laptop", sa.String, nullable=False),
        sa.Column("numbered", sa.Integer, nullable=False),
        sa.Column("made_at", sa.String, nullable=False),
        sa.Column("summary", sa.String, nullable=False),
        sa.Column("replaces", sa.String, nullable=False),
        sa.Column("records", sa.String, nullable=False),
    )
    op.create_index("revision_identity", "revision", ["owner", "header", "change", "depth"], unique=True)
    op.create_index("revision_header", "revision", ["header"])
    op.create_index("revision_depth", "revision", ["depth"])
    op.create_index("revision_laptop", "revision", ["laptop", "depth"])
