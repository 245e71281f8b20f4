"""Make the tables, and bring older ones up to date. This is slow to import, so import it only for those jobs."""

import sqlite3

from sqlalchemy import Connection, StaticPool, create_engine

from fieldsex.files import find_bundled_folder


def create_tables(database: sqlite3.Connection, version: str) -> None:
    """Make the tables of an empty season, and mark them with this format."""
    from fieldsex.storage.schema import RevisionRow

    RevisionRow.metadata.create_all(_wrap_for_sqlalchemy(database))
    database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    database.execute("INSERT INTO alembic_version VALUES (?)", (version,))


def upgrade(database: sqlite3.Connection) -> None:
    """Run every migration that is due in one transaction, so that a failure leaves the file as it was."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(find_bundled_folder("migrations")).replace("%", "%%"))
    config.attributes["connection"] = connection = _wrap_for_sqlalchemy(database)
    database.execute("PRAGMA foreign_keys = OFF")  # with them on, rebuilding a table deletes its children
    try:
        with connection.begin():
            database.execute("BEGIN IMMEDIATE")  # the driver would not begin one before a change of schema
            command.upgrade(config, "head")
            if database.execute("PRAGMA foreign_key_check").fetchone():
                raise sqlite3.IntegrityError("a record has lost the one that it belongs to")
    finally:
        database.execute("PRAGMA foreign_keys = ON")


def _wrap_for_sqlalchemy(database: sqlite3.Connection) -> Connection:
    return create_engine(
        "sqlite://", creator=lambda: database, poolclass=StaticPool, pool_reset_on_return=None
    ).connect()
