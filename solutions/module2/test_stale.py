"""m2-stale: the slower of two writers is refused, and the newer reason stays."""

import unittest

from project.engine import Engine, Request, StaleRevision


class StaleTests(unittest.TestCase):
    def test_a_stale_update_keeps_the_newer_reason(self):
        engine = Engine()
        engine.start(Request("AUDIT-001", "EX-001", 1927))
        store = engine.store
        first, second = store.get("AUDIT-001"), store.get("AUDIT-001")

        store.save({**first, "reason": "newer"}, first["revision"])
        with self.assertRaises(StaleRevision):
            store.save({**second, "reason": "older"}, second["revision"])

        record = store.get("AUDIT-001")
        self.assertEqual((record["reason"], record["revision"]), ("newer", 1))
