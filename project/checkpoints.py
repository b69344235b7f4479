"""Module 2's store: a save succeeds only against the revision that its writer read.

`jobs` holds each job's current snapshot and `history` every one it has had. A save
writes both in one transaction, so a crash cannot leave them disagreeing.

Both tables keep a snapshot as JSON beside its CRC-32, which notices damage but not forgery. The
file has a write-ahead log and full sync. Its `application_id` marks it as ours and its
`user_version` is the format: an SQL dump omits both, so set them again after restoring one.
"""

import json
import os
from importlib.util import find_spec
from typing import Self

if not __package__ and find_spec("_launch"):  # Started from inside project/: see _launch.py.
    __import__("_launch").join(__name__)

from project.snapshots import Phase, Snapshot
from project.support.database import MEMORY, Database, Format, StoreError, checksum, is_intact

__all__ = ["Checkpoints", "Snapshot", "StaleRevision", "UnknownRequest"]

PHASE_NAMED = {str(phase): phase for phase in Phase}
# Quicker than json.dumps and json.loads, whose extra checks our own snapshots do not need.
ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)
DECODER = json.JSONDecoder()

FORMAT = Format(
    name="North Quay checkpoint store",
    application_id=0x4E514350,  # "NQCP"
    version=1,
    schema=[
        """CREATE TABLE jobs (
            request_id TEXT PRIMARY KEY, revision INTEGER NOT NULL,
            snapshot TEXT NOT NULL, checksum INTEGER NOT NULL)""",
        """CREATE TABLE history (
            request_id TEXT NOT NULL, revision INTEGER NOT NULL,
            snapshot TEXT NOT NULL, checksum INTEGER NOT NULL,
            PRIMARY KEY (request_id, revision))""",
    ],
)


class UnknownRequest(LookupError):
    def __init__(self, request_id: str) -> None:
        super().__init__(f"no job has the request ID {request_id!r}; start it first")


class StaleRevision(Exception):
    """Someone else saved first. Reload, and decide again from what is there now."""


class Checkpoints:
    """In memory by default. Given a path, jobs outlive the process."""

    def __init__(self, path: str | os.PathLike[str] = MEMORY, *, create: bool = True) -> None:
        self._db = Database(path, FORMAT, create)

    def add(self, snapshot: Snapshot) -> Snapshot:
        """Store a new job. If its ID is taken, give the job that holds it instead."""
        text = ENCODER.encode(snapshot)
        row = (snapshot["request_id"], snapshot["revision"], text, checksum(text))
        with self._db as sql:
            if sql.execute("INSERT OR IGNORE INTO jobs VALUES (?, ?, ?, ?)", row).rowcount:
                sql.execute("INSERT INTO history VALUES (?, ?, ?, ?)", row)
                return snapshot
        return self.get(snapshot["request_id"])

    def get(self, request_id: str) -> Snapshot:
        """Parse a fresh copy. Changing the copy does not change the record."""
        rows = self._db.read("SELECT * FROM jobs WHERE request_id = ?", request_id)
        if not rows:
            raise UnknownRequest(request_id)
        return self._parse(*rows[0])

    def save(self, snapshot: Snapshot, expected_revision: int) -> Snapshot:
        """Store and return the next revision, or raise and change nothing."""
        saved: Snapshot = {**snapshot, "revision": expected_revision + 1}
        request_id, text = saved["request_id"], ENCODER.encode(saved)
        row = (request_id, saved["revision"], text, checksum(text))
        with self._db as sql:
            # The check and the write are one statement, so nobody can come between them.
            update = sql.execute(
                "UPDATE jobs SET revision = ?, snapshot = ?, checksum = ?"
                " WHERE request_id = ? AND revision = ?",
                (*row[1:], request_id, expected_revision),
            )
            if update.rowcount == 0:
                raise StaleRevision(
                    f"{request_id} is at revision {self.get(request_id)['revision']},"
                    f" not {expected_revision}; reload and reconsider"
                )
            sql.execute("INSERT INTO history VALUES (?, ?, ?, ?)", row)
        return saved

    def history(self, request_id: str) -> list[Snapshot]:
        """Every revision's snapshot, oldest first."""
        query = "SELECT * FROM history WHERE request_id = ? ORDER BY revision"
        rows = self._db.read(query, request_id)
        if not rows:
            raise UnknownRequest(request_id)
        return [self._parse(*row) for row in rows]

    def request_ids(self) -> list[str]:
        return [row[0] for row in self._db.read("SELECT request_id FROM jobs ORDER BY 1")]

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _parse(self, request_id: str, revision: int, text: object, stored_sum: int) -> Snapshot:
        if is_intact(text, stored_sum):
            parsed, _length = DECODER.raw_decode(text)
            snapshot: Snapshot = parsed
            if snapshot["request_id"] == request_id and snapshot["revision"] == revision:
                if snapshot.get("phase") in PHASE_NAMED:  # JSON has no enums.
                    snapshot["phase"] = PHASE_NAMED[snapshot["phase"]]
                return snapshot
        raise StoreError(
            f"{self._db.path}: the snapshot of {request_id} at revision {revision} is damaged;"
            " restore a copy of the file, or start again under a new request ID"
        )
