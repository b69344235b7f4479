"""Every order in which two callers can take their turns at the access store.

A turn is one read or one transaction. As in the explorer there are no threads: to give a
caller its next turn, run it again from the top, against the file as it stood at each of its
earlier turns. A crash is a caller that gets no more turns, so every state that is reached
is also one that a crash could leave, and each is judged.
"""

from contextlib import suppress

from project.access import receipts
from project.access.approvals import approve
from project.access.desk import Desk
from project.access.world import TakenOver, World
from project.support.database import MEMORY, Database

TEXT, RUN = "Restore Priya Nair's access to payroll.", "RUN-1"
CALLERS = {
    "approved resume": lambda desk, approval: desk.resume(RUN, approval),
    "plain resume": lambda desk, approval: desk.resume(RUN),
    "cleanup": lambda desk, approval: desk.clean_up(RUN),
}


class Pause(BaseException):
    pass


class Turnstile(Database):
    """Loads the next of `files` before each turn, and pauses the caller when they run out."""

    files = None

    def play(self, files):
        self.files, self.heard, self.inside = list(files), [], False

    def turn(self):
        if self.files is not None and not self.inside:
            if not self.files:
                raise Pause
            self.connection.deserialize(self.files.pop(0))

    def read(self, sql, *values):
        self.turn()
        rows = super().read(sql, *values)
        if self.files is not None:
            self.heard.append(repr(rows))
        return rows

    def __enter__(self):
        self.turn()
        self.inside, self.changes = True, self.connection.total_changes
        return super().__enter__()

    def __exit__(self, kind, *rest):
        super().__exit__(kind, *rest)
        self.inside = False
        if self.files is not None:
            self.heard.append((kind, self.connection.total_changes - self.changes))


class Search:
    def __init__(self):
        self.world = World()
        self.desk = Desk(self.world, clock=lambda: 0)
        self.approval = approve(self.desk.start(TEXT).proposal, 0)
        first = self.world.db.connection.serialize()
        self.world.db = self.db = Turnstile(MEMORY, self.world.db._form)
        self.db.connection.deserialize(first)
        self.files, self.moves, self.pasts = {}, {}, {}
        self.first = self.keep()

    def keep(self):
        tables = ("access", "runs", "used_approvals")
        rows = [self.db.connection.execute(f"SELECT * FROM {t}").fetchall() for t in tables]
        self.files.setdefault(repr(rows), self.db.connection.serialize())
        return repr(rows)

    def advance(self, store, caller):
        """The store after one more turn, and the caller, or None if it has finished."""
        if (store, caller) not in self.moves:
            past, rest = [*self.pasts.get(caller, []), self.files[store]], None
            self.db.play(past)
            try:
                with suppress(TakenOver):
                    CALLERS[caller[0]](self.desk, self.approval)
            except Pause:
                rest = (caller[0], *self.db.heard)
                self.pasts[rest] = past
            except ValueError as error:
                assert "has no run" in str(error)
            self.db.files = None
            self.moves[store, caller] = self.keep(), rest
        return self.moves[store, caller]

    def explore(self, one, other):
        waiting = [(self.first, (one,), (other,))]
        states = set(waiting)
        while waiting:
            store, a, b = waiting.pop()
            for mover, idle in ((a, b), (b, a)):
                if mover:
                    after, rest = self.advance(store, mover)
                    if (after, rest, idle) not in states and (after, idle, rest) not in states:
                        states.add((after, rest, idle))
                        waiting.append((after, rest, idle))
        return len(states)

    def judge(self, test):
        """Look at each store that was reached, then resume it, then clean up. Count the writes."""
        written = 0
        for file in self.files.values():
            self.db.connection.deserialize(file)
            record = self.world.record("acme", "E-101", "payroll")
            active = record.status == "active"
            written += active
            test.assertEqual(record.version == 2, active)
            if not receipts.run_ids(self.world, self.desk.caller):
                test.assertFalse(active, "access is active, and no run records it")
                continue
            stored = receipts.load(self.world, self.desk.caller, RUN)
            allowed = ("restored",) if active else ("approval_missing",)
            test.assertIn(stored.reason, (*allowed, "interrupted"))
            resumed = self.desk.resume(RUN)
            writes = [s for s in resumed.steps if s["tool"] == "apply_restore" and "result" in s]
            test.assertEqual((resumed.reason, len(writes)), (*allowed, active))
            test.assertEqual(self.desk.clean_up(RUN), active)
            test.assertEqual(self.world.record("acme", "E-101", "payroll").status, "revoked")
        return written
