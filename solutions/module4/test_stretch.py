"""m4-stretch: the router and the agent stay inside their bounds."""

import unittest

from project.incidents.fixtures import load
from project.incidents.runner import run_pattern
from project.models.offline import Scripted, calling


def run(pattern, *replies):
    return run_pattern(pattern, load("INC-001"), Scripted(*replies))


class StretchTests(unittest.TestCase):
    def test_an_unknown_route_fails_closed(self):
        self.assertEqual(run("routing", "weather", "an answer").status, "invalid_route")

    def test_the_ninth_tool_call_is_not_started(self):
        read = ("get_dependencies", {"incident_id": "INC-001"})
        self.assertEqual(run("agent", calling(*[read] * 9), "an answer").tool_calls, 8)

    def test_another_incident_is_refused(self):
        read = ("get_dependencies", {"incident_id": "INC-002"})
        self.assertEqual(run("agent", calling(read), "an answer").trajectory[1].outcome, "refused")
