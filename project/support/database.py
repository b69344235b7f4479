"""Open a SQLite database with care: know whose file it is before writing to it.

Modules 2 and 3 keep their records through this class. The lessons do not depend on
reading it.
"""

import os
import sqlite3
import time
import zlib
from collections.abc import Sequence
from threading import RLock
from typing import Any, NamedTuple, TypeGuard

MEMORY = ":memory:"
BUSY_SECONDS = 30.0
ADVICE = {  # for the errors that SQLite's own words do not explain
    "NOTADB": "it is not a North Quay store; choose another file",
    "CANTOPEN": "check that the folder exists and that you may write there",
    "READONLY": "make the file and its folder writable, and any -wal or -shm file there",
    "CORRUPT": "the file is damaged; restore a copy",
}


class StoreError(OSError):
    """The store cannot be used. The message names the file and the cause."""


class Format(NamedTuple):
    name: str
    application_id: int  # SQLite keeps these two numbers in the file's header.
    version: int
    schema: Sequence[str]


def checksum(text: str) -> int:
    """It notices accidents. Anyone who can edit the file can also recompute it."""
    return zlib.crc32(text.encode())


def is_intact(text: object, stored_sum: object) -> TypeGuard[str]:
    return isinstance(text, str) and checksum(text) == stored_sum


class Database:
    connection: sqlite3.Connection

    def __init__(self, path: str | os.PathLike[str], form: Format, create: bool = True) -> None:
        self.path = os.fspath(path)
        self._form = form
        self._lock = RLock()  # Any thread may use the connection, but only one at a time.
        try:
            if self.path == MEMORY:
                self.connection = sqlite3.connect(MEMORY, check_same_thread=False)
                self._create()
            else:
                self._open_file(create)
        except StoreError:
            self.close()
            raise

    def read(self, sql: str, *values: object) -> list[Any]:
        """It waits for a lock in short spells, because Ctrl-C is not heard while SQLite waits."""
        began, has_said_so = time.monotonic(), False
        while True:
            try:
                with self._lock:
                    return self.connection.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                waited = time.monotonic() - began
                if _kind(error) != "BUSY" or waited > BUSY_SECONDS:
                    raise self._explain(error) from error
                if isinstance(error.__context__, KeyboardInterrupt):  # It is only tidying up.
                    raise error.__context__ from None
            if waited > 0.5 and not has_said_so:
                import logging  # Slow to import, and seldom needed.

                text = "%s is locked by another program. Waiting up to %g s; Ctrl-C stops."
                logging.getLogger(__name__).warning(text, self.path, BUSY_SECONDS)
                has_said_so = True
            time.sleep(0.01)

    def __enter__(self) -> sqlite3.Connection:
        """`with database as sql:` locks the file. It commits every write in it, or none."""
        with self._lock:
            try:
                self.read("BEGIN EXCLUSIVE")  # All the waiting is done here.
            except KeyboardInterrupt:  # It may have come just as the wait ended.
                self.connection.rollback()
                raise
            self._lock.acquire()  # once more, until the transaction ends
        return self.connection

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        try:
            self.connection.__exit__(kind, error, trace)
        except sqlite3.Error as failure:
            error = failure
        finally:
            self._lock.release()
        if isinstance(error, sqlite3.Error):
            raise self._explain(error) from error

    def close(self) -> None:
        if hasattr(self, "connection"):
            with self._lock:
                self.connection.close()

    def __del__(self) -> None:
        self.close()

    def _open_file(self, create: bool) -> None:
        file = os.path.realpath(self.path)
        if not create and not os.path.exists(file):
            raise StoreError(f"{self.path}: no such file; check the path")
        if create and not (os.path.isfile(file) and os.path.getsize(file)):
            from project.support.writing import require_outside_packs  # slow to import

            require_outside_packs(file)
        if os.path.exists(file) and os.path.exists(file + "-wal"):
            # Closing a writable connection would fold this log into a stranger's file.
            self._connect(file, "ro")
            self._is_blank()
            self.close()
        if _is_read_only_and_at_rest(file):
            # Otherwise SQLite leaves read-only -wal and -shm files, which block later writes.
            self._connect(file, "ro&immutable=1")
        else:
            self._connect(file, "rwc" if create else "rw")
        self.read("PRAGMA synchronous = FULL")
        if self._is_blank():
            if not create:
                raise StoreError(f"{self.path}: empty, not a {self._form.name}; check the path")
            self._create()
        if create:
            self.read("PRAGMA journal_mode = WAL")

    def _connect(self, file: str, mode: str) -> None:
        from urllib.parse import quote  # Slow to import, and the demos never open a file.

        # Slashes are escaped too, or SQLite takes a network share's server for a URI's host.
        uri = f"file:{quote(os.fsencode(file), safe='')}?mode={mode}"
        try:
            self.connection = sqlite3.connect(uri, timeout=0.1, uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise self._explain(error) from None

    def _is_blank(self) -> bool:
        """True for a new database, False for one of ours. Anything else raises."""
        [(owner, version, tables)] = self.read(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        # SQLite takes a file of one byte for an empty database, and would overwrite it.
        one_byte = self.path != MEMORY and os.path.getsize(self.path) == 1
        if (owner, version, tables) == (0, 0, 0) and not one_byte:
            return True
        if owner != self._form.application_id:
            raise StoreError(f"{self.path}: not a {self._form.name}; choose another file")
        if version != self._form.version:
            raise StoreError(
                f"{self.path}: format {version}, but this release reads format"
                f" {self._form.version}; open it with a newer North Quay Lab"
            )
        return False

    def _create(self) -> None:
        with self as sql:
            if self._is_blank():  # Ask again: another process may have won.
                for statement in self._form.schema:
                    sql.execute(statement)
                sql.execute(f"PRAGMA application_id = {self._form.application_id:d}")
                sql.execute(f"PRAGMA user_version = {self._form.version:d}")

    def _explain(self, error: sqlite3.Error) -> StoreError:
        advice = f" ({ADVICE[_kind(error)]})" if _kind(error) in ADVICE else ""
        return StoreError(f"{self.path}: {error}{advice}")


def _kind(error: sqlite3.Error) -> str:
    """BUSY, for SQLITE_BUSY_RECOVERY. An error that Python itself raised has no name."""
    return getattr(error, "sqlite_errorname", "SQLITE_MISUSE").split("_")[1]


def _is_read_only_and_at_rest(file: str) -> bool:
    """With no log beside it, the file alone holds every commit."""
    has_log = os.path.exists(file + "-wal") or os.path.exists(file + "-journal")
    return os.path.isfile(file) and not os.access(file, os.W_OK) and not has_log
