"""Open a SQLite database with care: know whose file it is before writing to it.

Modules 2 and 3 keep their records through this class. The lessons do not depend on
reading it.
"""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from threading import RLock
from typing import Any, Literal, NamedTuple

MEMORY = ":memory:"
BUSY_SECONDS = 30.0
SETTINGS: dict[str, Any] = {"isolation_level": "IMMEDIATE", "check_same_thread": False}


class StoreError(OSError):
    """The store cannot be used. The message names the file and the cause."""


class Format(NamedTuple):
    name: str
    application_id: int  # SQLite keeps these two numbers in the file's header.
    version: int
    schema: Sequence[str]


class _WaitingConnection(sqlite3.Connection):
    """It waits for a lock in short spells, because Ctrl-C is not heard while SQLite waits."""

    path: str

    def execute(self, sql: str, values: Any = (), /) -> sqlite3.Cursor:
        began, has_said_so = time.monotonic(), False
        while True:
            try:
                return super().execute(sql, values)
            except sqlite3.OperationalError as error:
                waited = time.monotonic() - began
                if "BUSY" not in error.sqlite_errorname or waited > BUSY_SECONDS:
                    raise
                if isinstance(error.__context__, KeyboardInterrupt):  # It is only tidying up.
                    raise error.__context__ from None
            if waited > 0.5 and not has_said_so:
                import logging  # Slow to import, and seldom needed.

                text = "%s is locked by another program. Waiting up to %g s; Ctrl-C stops."
                logging.getLogger(__name__).warning(text, self.path, BUSY_SECONDS)
                has_said_so = True
            time.sleep(0.01)

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> Literal[False]:
        try:
            if error is None and self.in_transaction:
                self.execute("COMMIT")  # Without a write-ahead log, this waits for readers.
        finally:
            self.rollback()  # whatever was not committed
        return False


class Database:
    def __init__(self, path: str | os.PathLike[str], form: Format, create: bool = True) -> None:
        self.path = os.fspath(path)
        self._form = form
        self.connection: sqlite3.Connection
        self._lock = RLock()  # Any thread may use the connection, but only one at a time.
        try:
            if self.path == MEMORY:
                self.connection = sqlite3.connect(MEMORY, **SETTINGS)
                self._create()
            else:
                self._open_file(create)
        except (sqlite3.Error, StoreError) as error:
            self.close()
            if isinstance(error, StoreError):
                raise
            raise self._explain(error) from None

    def read(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self.connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def __enter__(self) -> sqlite3.Connection:
        """`with database as sql:` is one transaction. It commits every write in it, or none."""
        self._lock.acquire()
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
        if not create and not os.path.exists(self.path):
            raise StoreError(f"{self.path}: no such file; check the path")
        if create and not (os.path.isfile(self.path) and os.path.getsize(self.path)):
            from project.support.writing import require_outside_packs  # slow to import

            require_outside_packs(self.path)
        if os.path.exists(self.path) and os.path.exists(self.path + "-wal"):
            # Closing a writable connection would fold this log into a stranger's file.
            with closing(self._connect("ro")) as visitor:
                self._is_blank(visitor)
        if self._is_read_only_and_at_rest():
            # Otherwise SQLite leaves read-only -wal and -shm files, which block later writes.
            self.connection = self._connect("ro&immutable=1")
        else:
            self.connection = self._connect("rwc" if create else "rw")
        blank = self._is_blank(self.connection)
        self.connection.execute("PRAGMA synchronous = FULL")
        if blank and not create:
            raise StoreError(f"{self.path}: empty, not a {self._form.name}; check the path")
        if blank:
            self._create()
        if create:
            self.connection.execute("PRAGMA journal_mode = WAL")

    def _is_read_only_and_at_rest(self) -> bool:
        """With no log beside it, the file alone holds every commit."""
        file = os.path.realpath(self.path)
        has_log = os.path.exists(file + "-wal") or os.path.exists(file + "-journal")
        return os.path.isfile(file) and not os.access(file, os.W_OK) and not has_log

    def _connect(self, mode: str) -> sqlite3.Connection:
        from pathlib import Path  # Slow to import, and the demos never open a file.
        from urllib.parse import quote

        # Slashes are escaped too, or SQLite takes a network share's server for a URI's host.
        file = os.fsencode(Path(self.path).absolute())
        uri = f"file:{quote(file, safe='')}?mode={mode}"
        connection = _WaitingConnection(uri, timeout=0.1, uri=True, **SETTINGS)
        connection.path = self.path
        return connection

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        """True for a new database, False for one of ours. Anything else raises."""
        owner, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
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
        with self as connection:
            connection.execute("BEGIN IMMEDIATE")
            if self._is_blank(connection):  # Ask again: another process may have won.
                for statement in self._form.schema:
                    connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {self._form.application_id:d}")
                connection.execute(f"PRAGMA user_version = {self._form.version:d}")

    def _explain(self, error: sqlite3.Error) -> StoreError:
        advice = {
            "NOTADB": f"it is not a {self._form.name}; choose another file",
            "CANTOPEN": "check that the folder exists and that you may write there",
            "READONLY": "make the file and its folder writable, and any -wal or -shm file there",
            "FULL": "nothing was saved; free some space",
            "IOERR": "check that the disk is not full",
            "CORRUPT": "the file is damaged; restore a copy",
            "BUSY": "another program is holding it; try again",
        }
        kind = getattr(error, "sqlite_errorname", "SQLITE_MISUSE").split("_")[1]
        return StoreError(
            f"{self.path}: {error}" + (f" ({advice[kind]})" if kind in advice else "")
        )
