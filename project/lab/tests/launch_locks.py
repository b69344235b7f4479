"""Kept waiting by a locked store, a command says so at once, and Ctrl-C stops it."""

import contextlib
import logging
import sqlite3
import unittest
from unittest import mock

from project.access.world import World
from project.lab.tests.support import quay, scratch, sql
from project.support.database import Database


class LockedStoreTests(unittest.TestCase):
    def setUp(self):
        self.path = scratch(self) / "store.db"

    def lock(self):
        holder = self.enterContext(contextlib.closing(sqlite3.connect(self.path)))
        holder.execute("BEGIN IMMEDIATE")
        return holder

    def once_it_says_that_it_waits(self, action):
        return mock.patch.object(
            logging.getLogger("project.support.database"), "warning", side_effect=action
        )

    def test_it_says_that_it_is_waiting_and_goes_on_when_the_lock_is_freed(self):
        quay("job", "start", "A", "--db", self.path)
        holder = self.lock()
        with self.once_it_says_that_it_waits(lambda *_: holder.rollback()) as said:
            self.assertEqual(quay("job", "run", "A", "--db", self.path).code, 0)
        self.assertIn(str(self.path), said.call_args.args)

    def test_a_restored_copy_with_no_log_waits_for_its_readers(self):
        quay("job", "start", "A", "--db", self.path)
        sql(self.path, "PRAGMA journal_mode = DELETE")
        reader = self.enterContext(contextlib.closing(sqlite3.connect(self.path)))
        reader.executescript("BEGIN; SELECT * FROM jobs")
        with self.once_it_says_that_it_waits(lambda *_: reader.rollback()) as said:
            self.assertEqual(quay("job", "run", "A", "--db", self.path).code, 0)
        said.assert_called_once()

    def test_ctrl_c_just_as_the_lock_is_won_leaves_the_store_usable(self):
        read = Database.read

        def interrupted(*arguments):
            read(*arguments)
            raise KeyboardInterrupt

        with World(self.path) as world:
            with mock.patch.object(Database, "read", interrupted):
                self.assertRaises(KeyboardInterrupt, world.revoke, "acme", "E-101", "wiki")
            world.revoke("acme", "E-101", "wiki")
            self.assertEqual(world.record("acme", "E-101", "wiki").version, 2)

    def test_ctrl_c_ends_the_wait_and_tidying_up_does_not_begin_another(self):
        def runner(control):
            self.lock()
            control.take("find_employee", {"name": "Priya"})

        self.enterContext(mock.patch.dict("project.access.desk.RUNNERS", agent=runner))
        with self.once_it_says_that_it_waits(KeyboardInterrupt) as said:
            ran = quay("access", "run", "Restore Priya's payroll", "--db", self.path)
        self.assertEqual((ran.code, ran.err, said.call_count), (1, "Interrupted.\n", 1))
