"""The conditional save that Modules 2 and 3 share: a row changes only if nobody else changed it."""

import sqlite3
import zlib
from collections.abc import Sequence
from typing import TypeGuard

Sealed = tuple[str, int]  # a record as text, and its checksum


class Table:
    """Rows that each hold one record as text, with its `checksum` and its `revision`."""

    def __init__(self, name: str, text_column: str, key: str) -> None:
        # The check and the write are one statement, so nobody can come between them.
        self._update = (
            f"UPDATE {name} SET {text_column} = ?, checksum = ?, revision = revision + 1"
            f" WHERE {key} AND revision = ?"
        )

    def save(
        self, sql: sqlite3.Connection, key: Sequence[str], revision: int, sealed: Sealed
    ) -> bool:
        """Store the next revision. If the row is gone, or is past `revision`, say False."""
        return sql.execute(self._update, (*sealed, *key, revision)).rowcount == 1


def seal(text: str) -> Sealed:
    """The checksum notices accidents. Anyone who can edit the file can also recompute it."""
    return text, zlib.crc32(text.encode())


def is_intact(text: object, checksum: object) -> TypeGuard[str]:
    return isinstance(text, str) and zlib.crc32(text.encode()) == checksum
