"""The checkpoint file under real crashes, real races and bad files."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from project.engine import Checkpoints, Engine, Request, StaleRevision, StoreError
from project.lab.tests import ROOT
from project.lab.tests.support import python, quay, scratch, sql
from project.lab.tests.workers import LoggedCatalogue, finish

WORKER = ["-m", "project.lab.tests.workers"]


class FaultCase(unittest.TestCase):
    def setUp(self):
        self.path = scratch(self) / "jobs #1 %3f.db"
        self.log = self.path.with_name("calls")
        self.log.mkdir()

    def calls(self):
        return [job for file in self.log.iterdir() for job in file.read_text().split()]

    def assert_whole(self, store, job):
        history = store.history(job)
        self.assertEqual([s["revision"] for s in history], list(range(len(history))))
        self.assertEqual(history[-1], store.get(job))

    def race(self, jobs):
        command = [sys.executable, *WORKER, "race", self.path, self.log]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        children = [
            self.enterContext(
                subprocess.Popen([*command, name, str(jobs)], cwd=ROOT, text=True, **pipes)
            )
            for name in "012345"
        ]
        for child in children:
            self.addCleanup(child.kill)
            child.stdout.readline()
        for child in children:
            print(file=child.stdin, flush=True)
        outputs = [child.communicate(timeout=120) for child in children]
        said = [line for _, err in outputs for line in err.splitlines()]
        self.assertEqual([line for line in said if "Waiting up to" not in line], [])  # when busy
        names = sorted(map(str, range(jobs)))
        self.assertEqual(sorted(self.calls()), names)
        decisions = sorted(line.split() for out, _ in outputs for line in out.splitlines())
        self.assertEqual([job for job, _, _ in decisions], names)
        with Checkpoints(self.path) as store:
            for job, reviewer, phase in decisions:
                self.assert_whole(store, job)
                stored = store.get(job)
                self.assertEqual(
                    (stored["revision"], stored["review"]["reviewer"], stored["phase"]),
                    (5, reviewer, phase),
                )


class CrashTests(FaultCase):
    def test_killed_before_and_after_every_commit(self):
        for moment in range(16):  # eight commits: the schema, then revisions 0 to 6
            self.setUp()
            self.assertEqual(python(*WORKER, "die", self.path, self.log, moment).code, 9)
            with Checkpoints(self.path) as store:
                stored = len(store.history("A")) if store.request_ids() else 0
                self.assertEqual(stored, max((moment + 1) // 2 - 1, 0))
                job = finish(Engine(store, LoggedCatalogue(self.log)))
                self.assert_whole(store, "A")
            self.assertEqual(job["phase"], "SIMULATED")
            self.assertTrue(len(self.calls()) <= job["attempts"] <= 2)
        self.setUp()
        self.assertEqual(python(*WORKER, "die", self.path, self.log, 16).out, "SIMULATED\n")

    def test_four_kills_inside_the_tool_make_two_calls(self):
        runs = [python(*WORKER, "die", self.path, self.log, "tool") for _ in range(4)]
        self.assertEqual([ran.out for ran in runs], ["", "", "STOPPED\n", "STOPPED\n"])
        self.assertEqual(self.calls(), ["A", "A"])

    def test_six_processes_race_over_a_new_file(self):
        self.race(jobs=10)

    def test_a_loser_holds_no_lock(self):
        with Checkpoints(self.path) as store:
            job = Engine(store).start(Request("A", "EX-001", 1927))
            self.assertRaises(StaleRevision, store.save, job, 7)
            sql(self.path, "PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; COMMIT")
            settings = "SELECT * FROM pragma_journal_mode, pragma_synchronous"
            self.assertEqual(store._db.read(settings), [("wal", 2)])


class BadFileTests(FaultCase):
    def assert_refused(self, cause):
        before = self.path.read_bytes()
        for action in ("start", "run", "show"):
            ran = quay("job", action, "A", "--db", self.path)
            self.assertEqual(ran.code, 2)
            self.assertIn(str(self.path), ran.err)
            self.assertIn(cause, ran.err)
        self.assertEqual(self.path.read_bytes(), before)

    def test_text_is_left_alone(self):
        for text in ("x", "a shopping list\n" * 50):
            self.path.write_text(text)
            self.assert_refused("not a North Quay")

    def test_another_programs_database_is_left_alone_with_its_log(self):
        leave = "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]); "
        leave += "c.executescript('PRAGMA journal_mode=WAL; CREATE TABLE jobs (x)'); os._exit(0)"
        python("-c", leave, self.path)
        self.assert_refused("not a North Quay")
        sql(self.path, "PRAGMA journal_mode = DELETE")
        self.assert_refused("not a North Quay")

    def test_a_newer_format_is_left_alone(self):
        Checkpoints(self.path).close()
        sql(self.path, "PRAGMA user_version = 2")
        self.assert_refused("newer")

    def test_a_damaged_snapshot_is_named(self):
        quay("job", "start", "A", "--db", self.path)
        for damage in ("replace(snapshot, '1927', '1928')", "'{'", "x'00'"):
            sql(self.path, f"UPDATE jobs SET snapshot = {damage}")
            self.assert_refused("damaged")
        quay("job", "start", "HEALTHY", "--db", self.path)
        listed = quay("job", "list", "--db", self.path)
        self.assertEqual((listed.code, "HEALTHY" in listed.out), (2, True))

    @unittest.skipIf(os.name == "nt", "needs POSIX file limits")
    def test_a_full_or_read_only_disk_loses_nothing(self):
        quay("job", "start", "A", "--db", self.path)
        before = self.path.read_bytes()
        for how in ("full", "read-only"):
            ran = python(*WORKER, "cramped", self.path, how)
            self.assertEqual(ran.code, 2, ran.err)
            self.assertIn(str(self.path), ran.err)
            self.assertEqual(self.path.read_bytes(), before)

    def test_a_read_only_store_is_read_and_works_again_once_it_is_writable(self):
        ran = python(*WORKER, "protected", scratch(self))
        self.assertEqual(ran.out.splitlines(), ["0 2 True jobs.db", "0 0 False jobs.db"], ran.err)

    def test_a_mistyped_path_creates_nothing(self):
        for call in (["list"], ["show", "A"], ["run", "A"], ["start", "A", "--year", 1]):
            self.assertEqual(quay("job", *call, "--db", self.path).code, 2)
        self.assertRaisesRegex(StoreError, "folder exists", Checkpoints, self.path / "deeper.db")
        self.assertFalse(self.path.exists())

    def test_format_one_opens_whole(self):
        sql(self.path, (Path(__file__).parent / "data/checkpoints-format-1.sql").read_text())
        with Checkpoints(self.path) as store:
            engine = Engine(store, clock=lambda: 1001)
            self.assertEqual([len(store.history(job)) for job in store.request_ids()], [6, 3])
            same = engine.start(Request("AUDIT-001", "EX-001", 1927, "fictional caf\u00e9"))
            self.assertEqual(same["review"]["reviewer"], "fictional reviewer")
            self.assertEqual(engine.simulate("AUDIT-001")["phase"], "SIMULATED")
            engine.recover("AUDIT-002")
            self.assertEqual(engine.run("AUDIT-002")["attempts"], 2)


class JobCommandTests(FaultCase):
    def job(self, action, *flags):
        return quay("job", action, "A", *flags, "--db", self.path)

    def test_one_job_from_start_to_simulation(self):
        self.job("start", "--note", "</p><script>alert(1)</script>")
        self.assertEqual(self.job("step", "--json").json["phase"], "RESERVED")
        digest = self.job("run", "--failures", 1, "--json").json["draft_digest"]
        wrong = self.job("review", "--approve", "--reviewer", "R", "--digest", "0")
        self.assertEqual((wrong.code, wrong.out), (1, ""))
        self.job("review", "--approve", "--reviewer", "R", "--digest", digest)
        self.assertEqual(self.job("simulate").code, 0)
        self.assertIn("SIMULATED", quay("job", "list", "--db", self.path).out)

        page = self.path.with_name("job.html")
        self.assertIn("temporary failure", self.job("show", "--html", page).out)
        self.assertEqual(page.read_text("utf-8").count("<section"), 10)
        self.assertNotIn("<script>alert", page.read_text("utf-8"))
        self.assertEqual(self.job("show", "--html", self.path).code, 2)  # It would eat the store.
