"""The six patterns: their calls, their bounds, and who chooses."""

import threading
import unittest
from dataclasses import replace

from project.incidents.fixtures import INCIDENT_IDS, load
from project.incidents.runner import PATTERNS, run_pattern
from project.incidents.runs import SYSTEM
from project.incidents.stand_in import respond
from project.models.offline import Scripted, StandIn, calling, prompt_text
from project.models.seam import ModelError, Outcome, Reply

READ = ("get_dependencies", {"incident_id": "INC-001"})


def run(pattern, *script):
    return run_pattern(pattern, load("INC-001"), Scripted(*script))


def counts(result):
    return result.status, result.model_calls, result.tool_calls


class PatternTests(unittest.TestCase):
    def test_every_cell_finishes_offline_with_one_instruction_and_no_stance(self):
        def watched(system, messages, tools):
            self.assertEqual(system, SYSTEM)
            self.assertNotRegex(prompt_text("", messages, tools), f"{incident.stance}|distractor")
            return respond(system, messages, tools)

        for incident in map(load, INCIDENT_IDS):
            results = [run_pattern(name, incident, StandIn(watched)) for name in PATTERNS]
            self.assertEqual({result.status for result in results}, {"ok"})
            self.assertEqual([result.model_calls for result in results], [1, 3, 2, 4, 2, 3])

    def test_the_stand_in_follows_the_evidence_not_the_id(self):
        swapped = replace(load("INC-003"), id="INC-001", stance="inconclusive")
        for name in PATTERNS:
            answer = run_pattern(name, swapped, StandIn(respond)).answer
            self.assertIn("was caused by the outage of relaygull-sms", answer)

    def test_a_route_forgives_spelling_and_nothing_else(self):
        for said in ("Security", ' "security". ', "'SECURITY.'\n", "**security**"):
            self.assertEqual(run("routing", said, "answer").route, "security")
        for said in ("security or deployment", "It is security", "network", "security!"):
            self.assertEqual(counts(run("routing", said, "answer")), ("invalid_route", 1, 0))

    def test_the_three_branches_truly_overlap(self):
        together = threading.Barrier(3, timeout=10)

        def rules(system, messages, tools):
            if messages[0].startswith("List"):
                together.wait()
            return Reply("text")

        result = run_pattern("parallel", load("INC-001"), StandIn(rules))
        self.assertEqual(counts(result), ("ok", 4, 0))

    def test_a_failed_branch_keeps_the_others(self):
        result = run("parallel", "a", ModelError("rate_limited", "429"), "c")
        self.assertEqual(counts(result), ("rate_limited", 3, 0))

    def test_any_other_error_in_a_branch_reaches_the_caller(self):
        with self.assertRaisesRegex(OSError, "disk full"):
            run("parallel", "a", OSError("disk full"), "c")

    def test_there_are_at_most_two_revisions(self):
        self.assertEqual(run("evaluator-optimizer", "a", "REVISE", "b", "**Pass**").answer, "b")
        endless = run("evaluator-optimizer", *["draft", "REVISE: more"] * 9)
        self.assertEqual(counts(endless), ("budget_exhausted", 6, 0))
        self.assertEqual(run("evaluator-optimizer", "a", "Not a pass").status, "invalid_verdict")

    def test_the_agent_stops_at_either_of_its_two_budgets(self):
        self.assertEqual(counts(run("agent", *[calling(READ)] * 9)), ("budget_exhausted", 6, 6))
        greedy = run("agent", calling(*[READ] * 5), calling(*[READ] * 5), "answer")
        self.assertEqual(counts(greedy), ("budget_exhausted", 2, 8))
        self.assertEqual(greedy.spent_budget, "tool calls")
        self.assertEqual(run("agent", *[calling(READ)] * 9).spent_budget, "steps")
        self.assertEqual(counts(run("agent", calling(*[READ] * 8), "answer")), ("ok", 2, 8))

    def test_the_agents_tools_refuse_what_is_out_of_bounds(self):
        bad = calling(
            ("delete_service", READ[1]),
            ("get_dependencies", {"incident_id": "INC-002"}),
            ("get_dependencies", {**READ[1], "all": True}),
            ("search_runbook", READ[1]),
            ("get_dependencies", "{broken"),
        )
        result = run("agent", bad, ModelError("provider_error", "down"))
        self.assertEqual(counts(result), ("provider_error", 2, 5))
        self.assertEqual({step.outcome for step in result.trajectory[1:6]}, {"refused"})

    def test_the_runbook_search_depends_on_its_query(self):
        search = load("INC-001").search_runbook
        self.assertIn("Certificate renewal", search("expired certificates")[0])
        self.assertIn("Slow database", search("database locks")[0])
        self.assertEqual(search("zebra"), [])

    def test_only_a_finished_answer_is_ok(self):
        for name in PATTERNS:
            for reply, status in [
                (Reply("half", outcome=Outcome.TRUNCATED), "truncated"),
                (Reply(outcome=Outcome.REFUSED), "refused"),
                (Reply(" "), "empty_reply"),
            ]:
                result = run(name, reply, reply, reply)
                self.assertEqual((result.status, result.answer), (status, None))
