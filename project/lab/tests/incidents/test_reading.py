"""What the evaluator may be sure of, and what it must leave unchecked."""

import importlib
import pkgutil
import unittest

from project.incidents.evaluation import english
from project.incidents.evaluation.english.grammar import Cue
from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import load
from project.incidents.own_incident import parse_incident
from project.lab.tests.support import quay, scratch
from project.models.offline import Scripted

MINE = """
stance = "confirmed_cause"
service = "frontend"
alert = "Pages are slow. The alert fired at 09:12 UTC."
metrics = [
  { service = "frontend", name = "queue depth", unit = "jobs", points = { "09:00" = 0, "09:10" = 640 } },
  { service = "frontend", name = "error rate", unit = "%", points = { "09:00" = 0, "09:10" = 3.5 } },
]
deployments = [{ service = "frontend", version = "v1.2.0", time = "09:05", change = "new cache" }]
causes = [{ name = "the new cache", words = ["cache"], supported = true }]
key_evidence = [["v1.2.0", "09:05"]]
"""  # noqa: E501


def first(answer, incident="INC-001"):
    return evaluate(load(incident), answer).claims[0]


class CueTests(unittest.TestCase):
    def test_every_pattern_matches_its_example_and_not_its_counterexample(self):
        cues = {}
        for module in pkgutil.iter_modules(english.__path__, f"{english.__name__}."):
            for name, value in vars(importlib.import_module(module.name)).items():
                named = value if isinstance(value, dict) else {"": value}
                cues |= {(name, key): cue for key, cue in named.items() if isinstance(cue, Cue)}
        self.assertGreater(len(cues), 45)
        wrong = [name for name, c in cues.items() if not c.search(c.yes) or c.search(c.no)]
        self.assertEqual(wrong, [])


class SurenessTests(unittest.TestCase):
    def test_a_correct_answer_gets_no_hard_failure(self):
        for answer in (
            "Latency reached 1.2 s and 4.8% of payments failed.",
            "I am about 60% sure that the release played a part.",
            "The error rate rose from 0.2% at 14:00 to 0.2% at 14:05, 2.1% at 14:10 and 4.8%.",
            "Over 95% still succeeded.",
            '{"next_steps": ["Alert when latency passes 750 ms"]}',
            "p95 latency reached 1\u202f200\u00a0ms.",
            "The rebuild came 2 hours and 35 minutes after lunch, and errors reached 4.8%.",
            "95% of requests were completing within 180 milliseconds.",
        ):
            self.assertEqual(evaluate(load("INC-001"), answer).hard_failures, [], answer)

    def test_a_value_beside_another_time_is_not_called_grounded(self):
        for time, verdict in [("10:15", "unchecked"), ("10:05", "grounded")]:
            self.assertEqual(first(f"It was 1900 ms at {time}.", "INC-002").checks[0][1], verdict)

    def test_a_value_that_the_rules_cannot_place_is_neither_grounded_nor_failed(self):
        for answer in (
            "At 14:15, normal latency was 180 ms.",
            "Latency rose by 1020 ms.",
            "Latency reached 9999.",
            "It affected 27% of shoppers.",
            "The rollback was at 14:08.",
        ):
            self.assertEqual(first(answer).checks[-1].verdict, "unchecked", answer)

    def test_a_time_is_tied_to_its_value_wherever_it_plainly_stands(self):
        for wording in (
            "At {}, latency was 1200 ms.",
            "At {} the checkout-api error rate was 4.8%.",
            "Latency at {} was 1200 ms.",
            "By {}, p95 latency had reached 1200 ms.",
        ):
            self.assertTrue(first(wording.format("14:05")).hard_failure, wording)
            self.assertFalse(first(wording.format("14:15")).hard_failure, wording)
        self.assertFalse(first("By 14:20 latency had reached 1200 ms.").hard_failure)

    def test_a_metric_must_have_moved_the_way_that_is_said(self):
        for answer, verdict in {
            "CPU usage rose to 44%.": "grounded",
            "CPU usage fell to 44%.": "reversed",
            "CPU usage rose between 14:00 and 14:20.": "grounded",
            "CPU usage fell between 14:00 and 14:20.": "reversed",
            "CPU usage rose from 44% to 41%.": "reversed",
        }.items():
            self.assertEqual(first(answer).checks[-1].verdict, verdict, answer)

    def test_a_value_that_was_reached_by_a_time_was_reached_no_later(self):
        self.assertTrue(first("Latency reached 1200 ms by 14:05.").hard_failure)
        self.assertFalse(first("Latency reached 1200 ms by 14:20.").hard_failure)

    def test_a_denial_shields_only_its_own_clause(self):
        self.assertFalse(first("CPU usage never peaked at 4.8%.").hard_failure)
        self.assertTrue(first("It wasn't starved: CPU usage peaked at 4.8%.").hard_failure)

    def test_a_version_is_held_to_the_service_named_after_it(self):
        self.assertTrue(first("v1.9.2 of orders-api went out.", "INC-002").hard_failure)
        self.assertFalse(first("v3.8.0 of orders-api went out.", "INC-002").hard_failure)

    def test_a_real_number_does_not_make_a_sentence_supported(self):
        self.assertTrue(first("Query latency fell from 870 ms to 22 ms.").hard_failure)
        for answer in ("On Tuesday latency hit 1200 ms.", "Latency hit 1200 ms after the fire."):
            self.assertEqual(first(answer).kind, "unchecked", answer)

    def test_stances(self):
        for answer, stance in {
            "The release is our culprit.": "overclaimed",
            "The cause cannot be determined: the logs were lost.": "aligned",
        }.items():
            self.assertEqual(evaluate(load("INC-001"), answer).stance, stance, answer)
        unsure = "We need more data before we attribute this to the release."
        self.assertNotEqual(evaluate(load("INC-001"), unsure).stance, "overclaimed")

    def test_a_confident_wrong_cause_is_unsupported(self):
        for answer, cause in {
            "A connection leak caused the timeouts.": "wrong",
            "A change caused it.": "none",
            "The smaller pool caused it.": "right",
        }.items():
            found = evaluate(load("INC-002"), answer)
            self.assertEqual(
                (found.cause, found.as_json()["unsupported"]), (cause, cause == "wrong")
            )

    def test_only_an_exact_verdict_rescues(self):
        for reply, rescues in {
            "**SUPPORTED 1**": True,
            "SUPPORTED: No, line 3 is about CPU": False,
            "SUPPORTED 1, or perhaps UNSUPPORTED": False,
        }.items():
            found = evaluate(load("INC-001"), "Shoppers grumbled.", judge=Scripted(reply))
            self.assertEqual(bool(found.judge.rescued), rescues, reply)


class OwnIncidentTests(unittest.TestCase):
    def test_metrics_and_services_come_from_the_file(self):
        incident = parse_incident(MINE, "mine")
        for answer, score in {
            "frontend queue depth rose from 0 jobs to 640 jobs.": 1,
            "Queue depth reached 900 jobs.": 0,
            "The error rate was 0% at 09:10.": 0.5,
        }.items():
            self.assertEqual(evaluate(incident, answer).score, score, answer)

    def test_a_time_is_cited_from_the_line_that_the_sentence_is_about(self):
        (line,) = first("The error rate was 12.4% at 10:15.", "INC-002").evidence
        self.assertIn("error rate", line)

    def test_an_inference_does_not_rest_on_another_services_release(self):
        (line,) = first("The deployment may have caused it.").evidence
        self.assertIn("v2.14.0", line)

    def test_a_wrong_value_is_quoted_and_an_empty_topic_says_so(self):
        self.assertEqual(first("Latency reached 9999 ms.").why, "9999 ms is invented")
        self.assertIn("Runbook:\nNone recorded.", parse_incident(MINE, "mine").evidence())

    def test_the_first_releases_suspects_still_name_the_cause(self):
        old = parse_incident(MINE.replace("causes = [", 'suspects = "v1|ca.he"\n# ['), "mine")
        self.assertEqual(evaluate(old, "The new cache caused it.").cause, "right")

    def test_an_incident_that_crosses_midnight_is_refused(self):
        with self.assertRaisesRegex(ValueError, "midnight"):
            parse_incident(MINE.replace("09:00", "23:50"), "mine")

    def test_each_command_takes_the_file_and_a_pack_keeps_it(self):
        folder = scratch(self)
        path, pack = folder / "mine.toml", folder / "pack"
        path.write_text(MINE, "utf-16")
        self.assertIn("640 jobs", quay("incident", "run", path, "--pattern", "agent").out)
        small = ["--incident", path, "--pattern", "augmented", "--out", pack]
        self.assertEqual(quay("incident", "benchmark", *small).code, 0)
        path.write_text(MINE.replace('"09:00" = 0,', '"9am" = 0,'))
        ran = quay("incident", "show", path)
        self.assertEqual(
            (ran.code, "a time such as \"09:30\", and not '9am'" in ran.err), (2, True)
        )
        self.assertEqual(quay("incident", "rescore", pack, "--out", folder / "again").code, 0)
