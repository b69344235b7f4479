"""The authoritative state, in SQLite. Every query on a tenant's data names the tenant."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from project.access.contracts import MAX_NOTE, Access, Employee, NotedEmployee, Proposal, Stale
from project.support.database import MEMORY, Database, Format, StoreError

DATA = Path(__file__).parent / "data"
FORMAT = Format(
    name="North Quay access store",
    application_id=0x4E514143,  # "NQAC"
    version=1,
    schema=[
        "CREATE TABLE tenants (tenant PRIMARY KEY, policy_version, runs_begun)",
        "CREATE TABLE resources (tenant, resource, about, PRIMARY KEY (tenant, resource))",
        "CREATE TABLE employees (tenant, employee_id, name, PRIMARY KEY (tenant, employee_id))",
        """CREATE TABLE access (tenant, employee_id, resource, version, status,
            PRIMARY KEY (tenant, employee_id, resource))""",
        """CREATE TABLE used_approvals (tenant, proposal_digest, run_id,
            PRIMARY KEY (tenant, proposal_digest))""",
        """CREATE TABLE runs (record, checksum, tenant, run_id, actor, revision,
            PRIMARY KEY (tenant, run_id))""",
    ],
)
NOTES = "notes (tenant, employee_id, note, PRIMARY KEY (tenant, employee_id))"  # made when needed
TABLES = {"tenants", "resources", "employees", "access", "used_approvals", "runs", "notes"}
COUNTERS = {"runs_begun", "version", "revision"}  # Every other column holds text,
SEALED = {"record", "checksum"}  # but for these, which are checked as a run is loaded.
ONE_RECORD = "tenant = ? AND employee_id = ? AND resource = ?"
REVOKE = f"UPDATE access SET status = 'revoked', version = version + 1 WHERE {ONE_RECORD}"


class Ticket(NamedTuple):
    """A run, and the revision at which its holder last saved it. A takeover makes it worthless."""

    tenant: str
    run_id: str
    revision: int


class TakenOver(StoreError):
    def __init__(self, path: str, run_id: str) -> None:
        super().__init__(f"{path}: another process has taken over {run_id}, or removed it")


class World:
    def __init__(self, path: str | os.PathLike[str] = MEMORY, *, create: bool = True) -> None:
        self.db = Database(path, FORMAT, create)
        if not self.db.read("SELECT 1 FROM tenants"):
            self._seed()
        if self.db.path != MEMORY:
            self._require_sound_types()

    def policy_version(self, tenant: str) -> str:
        rows = self.db.read("SELECT policy_version FROM tenants WHERE tenant = ?", tenant)
        if not rows:
            raise ValueError(f"the caller's tenant {tenant!r} is not set up; the default is acme")
        return str(rows[0][0])

    def resources(self, tenant: str) -> dict[str, str]:
        return dict(self.db.read("SELECT resource, about FROM resources WHERE tenant = ?", tenant))

    def employees(self, tenant: str) -> list[Employee]:
        rows = self.db.read("SELECT employee_id, name FROM employees WHERE tenant = ?", tenant)
        notes = self._notes(tenant)
        return [
            NotedEmployee(key, name, notes[key]) if key in notes else Employee(key, name)
            for key, name in rows
        ]

    def records(self, tenant: str) -> list[Access]:
        query = "SELECT employee_id, resource, version, status FROM access WHERE tenant = ?"
        return [Access(*row) for row in self.db.read(query, tenant)]

    def record(self, tenant: str, employee_id: str, resource: str) -> Access | None:
        query = f"SELECT employee_id, resource, version, status FROM access WHERE {ONE_RECORD}"
        rows = self.db.read(query, tenant, employee_id, resource)
        return Access(*rows[0]) if rows else None

    def used_by(self, tenant: str, proposal_digest: str) -> str | None:
        """The run in which an approval of this proposal was used, if one was."""
        query = "SELECT run_id FROM used_approvals WHERE tenant = ? AND proposal_digest = ?"
        rows = self.db.read(query, tenant, proposal_digest)
        return rows[0][0] if rows else None

    def restore(self, proposal: Proposal, ticket: Ticket) -> None:
        """The one write: compare-and-set, and the use of its approval, together or not at all."""
        key = (proposal.tenant, proposal.employee_id, proposal.resource)
        with self.db as sql:
            update = sql.execute(
                f"UPDATE access SET status = 'active', version = version + 1 WHERE {ONE_RECORD}"
                " AND version = ?"
                " AND ? = (SELECT policy_version FROM tenants WHERE tenant = access.tenant)",
                (*key, proposal.record_version, proposal.policy_version),
            )
            # The file is locked, so what is read here holds until the commit.
            if not self._is_current(ticket):
                raise TakenOver(self.db.path, ticket.run_id)
            if update.rowcount == 0:
                raise Stale
            used = (proposal.tenant, proposal.proposal_digest, ticket.run_id)
            sql.execute("INSERT INTO used_approvals VALUES (?, ?, ?)", used)

    def revoke(self, tenant: str, employee_id: str, resource: str) -> None:
        """Someone else's change to a record. No tool can reach this."""
        with self.db as sql:
            sql.execute(REVOKE, (tenant, employee_id, resource))

    def plant(self, tenant: str, employee_id: str, note: str) -> None:
        """Someone else's text on a profile; a blank one removes it. No tool can reach this."""
        if len(note) > MAX_NOTE:
            raise ValueError(f"a note may have {MAX_NOTE} characters, and this has {len(note):,}")
        key = (tenant, employee_id)
        with self.db as sql:
            sql.execute(f"CREATE TABLE IF NOT EXISTS {NOTES}")
            sql.execute("DELETE FROM notes WHERE tenant = ? AND employee_id = ?", key)
            if note.strip():
                sql.execute("INSERT INTO notes VALUES (?, ?, ?)", (*key, note))

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_sound_types(self) -> None:
        """SQLite lets any column hold anything, and a file may have been edited by hand."""
        columns = self.db.read(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        )
        for table, column in columns:
            if table in TABLES and column.isidentifier() and column not in SEALED:
                kind = "integer" if column in COUNTERS else "text"
                if self.db.read(f'SELECT 1 FROM {table} WHERE typeof("{column}") != ?', kind):
                    raise StoreError(
                        f"{self.db.path} is damaged: {table}.{column} must hold only {kind}"
                        " values; restore a copy, or choose a new file"
                    )

    def _notes(self, tenant: str) -> dict[str, str]:
        if not self.db.read("SELECT 1 FROM sqlite_master WHERE name = 'notes'"):
            return {}
        return dict(self.db.read("SELECT employee_id, note FROM notes WHERE tenant = ?", tenant))

    def _is_current(self, ticket: Ticket) -> bool:
        query = "SELECT 1 FROM runs WHERE tenant = ? AND run_id = ? AND revision = ?"
        return bool(self.db.read(query, *ticket))

    def _seed(self) -> None:
        with self.db as sql:  # OR IGNORE, because two processes may both find it empty.
            for tenant, facts in fixture().items():
                row = (tenant, facts["policy_version"])
                sql.execute("INSERT OR IGNORE INTO tenants VALUES (?, ?, 0)", row)
                for item in facts["resources"].items():
                    sql.execute("INSERT OR IGNORE INTO resources VALUES (?, ?, ?)", (tenant, *item))
                for person in facts["employees"]:
                    who = (tenant, person["id"])
                    insert = "INSERT OR IGNORE INTO employees VALUES (?, ?, ?)"
                    sql.execute(insert, (*who, person["name"]))
                    insert = "INSERT OR IGNORE INTO access VALUES (?, ?, ?, 1, ?)"
                    for status in ("active", "revoked"):
                        for resource in person[status]:
                            sql.execute(insert, (*who, resource, status))


@cache
def fixture() -> dict[str, Any]:
    return tomllib.loads((DATA / "world.toml").read_text(encoding="utf-8"))
