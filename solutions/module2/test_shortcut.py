"""m2-shortcut: there is no way from ACTIVE straight to approval."""

import unittest

from project.engine import Engine, IllegalTransition, Request


class ShortcutTests(unittest.TestCase):
    def test_the_jump_to_approval_is_refused_and_nothing_is_stored(self):
        engine = Engine()
        before = engine.start(Request("AUDIT-001", "EX-001", 1927))
        with self.assertRaises(IllegalTransition):
            engine.transition(before, "APPROVED_FOR_SIMULATION")
        self.assertEqual(engine.store.get("AUDIT-001"), before)
