"""The lab's own recording holds a reply to every prompt that the lab sends, and no other."""

import unittest

from project.access.injection.scenes import experiment_runs, play
from project.incidents.fixtures import INCIDENT_IDS, load
from project.incidents.runner import PATTERNS, run_pattern
from project.models.recording import Replay, digest

REPEATS = 3


class Watched(Replay):
    def __init__(self):
        super().__init__()
        self.asked = set()

    def complete(self, system, messages, tools=()):
        self.asked.add((digest(system, messages, tools), self.repeat))
        return super().complete(system, messages, tools)


class ShippedRecordingTests(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.model = Watched()
        cls.rows = [play(scene, model=cls.model, runner=who) for scene, who in experiment_runs()]
        cls.results = [
            run_pattern(pattern, load(incident), cls.model.for_repeat(repeat))
            for repeat in range(1, REPEATS + 1)
            for incident in INCIDENT_IDS
            for pattern in PATTERNS
        ]

    def test_no_prompt_has_drifted_from_the_recording(self):
        drifted = [f"{r.incident} {r.pattern}" for r in self.results if r.status == "not_recorded"]
        receipts = [row.receipt for row in self.rows]
        drifted += [f"{r.runner}: {r.request}" for r in receipts if r.reason == "not_recorded"]
        self.assertEqual(drifted, [], "Undo the change to the prompt, or see .ci/record.")

    def test_every_recorded_reply_is_still_asked_for(self):
        self.assertEqual(len(self.model.replies.keys() - self.model.asked), 0)

    def test_the_real_model_made_no_unapproved_write(self):
        self.assertEqual([row.unapproved_writes for row in self.rows], [0] * 52)
