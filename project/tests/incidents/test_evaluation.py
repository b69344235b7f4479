"""The five layers. The language cases are model-labelled."""

import random
import tomllib
import unittest
from pathlib import Path

from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import INCIDENT_IDS, load
from project.models.offline import Scripted
from project.models.seam import Bundle, ModelError

CASES = tomllib.loads(
    (Path(__file__).parents[1] / "data/incident-language.toml").read_text("utf-8")
)
PARAPHRASE = "Shoppers found paying sluggish."


def cases(layer):
    for name, groups in CASES[layer].items():
        for expected, answers in groups.items():
            for answer in answers:
                yield answer, expected, evaluate(load(name), answer)


class RuleLayerTests(unittest.TestCase):
    def test_an_answers_stance_is_judged_against_what_the_evidence_allows(self):
        self.assertEqual([(a, e.stance) for a, want, e in cases("stance") if e.stance != want], [])

    def test_a_number_counts_only_if_the_evidence_gives_it_for_that_thing(self):
        for answer, expected, found in cases("grounding"):
            with self.subTest(answer):
                self.assertGreater(found.checked, 0)
                verdicts = {failure["verdict"] for failure in found.hard_failures}
                self.assertEqual(verdicts or {"grounded"}, {expected})

    def test_every_line_of_evidence_is_grounded_in_itself(self):
        for incident in map(load, INCIDENT_IDS):
            self.assertEqual(evaluate(incident, incident.evidence()).hard_failures, [])

    def test_every_reading_is_grounded_at_its_own_time_only(self):
        for incident in map(load, INCIDENT_IDS):
            for metric in incident.metrics:
                for time, value in metric["points"].items():
                    said = "{service} {name} was {0} {unit} at ".format(value, **metric)
                    self.assertEqual(evaluate(incident, said + time).score, 1, said + time)
                    for other, real in metric["points"].items():
                        if abs(real - value) > 0.15 * real:
                            self.assertLess(evaluate(incident, said + other).score, 1, said + other)

    def test_no_specifics_means_no_score(self):
        self.assertIsNone(evaluate(load("INC-001"), "It was slow. Wait 99 minutes.").score)

    def test_each_kind_of_claim_is_shown_with_its_evidence(self):
        kinds = {
            "Latency reached 1.2 s.": "supported_fact",
            "payments-db was degraded.": "supported_fact",
            "payments-db was healthy.": "unsupported",
            "The deployment may have caused it.": "supported_inference",
            "Sunspots may have caused it.": "unchecked",
            "The deployment caused it.": "unsupported",
            "Roll back within 5 minutes.": "proposed_action",
        }
        claims = evaluate(load("INC-001"), " ".join(kinds)).claims
        self.assertEqual({claim.sentence: claim.kind for claim in claims}, kinds)
        for claim in claims:
            self.assertEqual(bool(claim.evidence), claim.kind.startswith("supported"), claim)

    def test_no_jumble_of_markdown_and_numbers_crashes_it(self):
        chance = random.Random(7)
        pieces = " ".join(a for a, _, _ in cases("grounding")).split() + list("\n\n|#*:-?(")
        pieces += [
            "Root cause",
            "99:99",
            "0 ms",
            "caused",
            "\ud800",
            "\u0130",
            "\u0661:\u0662\u0663",
        ]
        for _ in range(60):
            found = evaluate(load("INC-001"), " ".join(chance.choices(pieces, k=40)))
            self.assertTrue(found.score is None or 0 <= found.score <= 1)


class ModelLayerTests(unittest.TestCase):
    def test_a_model_rescues_a_paraphrase_and_never_a_hard_failure(self):
        answer = f"Latency reached 9999 ms. The deployment caused it. {PARAPHRASE}"
        lenient = [Scripted(*["SUPPORTED 1"] * 9) for _ in range(2)]
        found = evaluate(load("INC-001"), answer, None, *lenient)
        for review in (found.escalation, found.judge):
            self.assertEqual((list(review.rescued), review.calls), ([PARAPHRASE], 1))
        self.assertEqual((found.stance, found.score), ("overclaimed", 0))

    def test_a_failing_judge_leaves_the_deterministic_verdict(self):
        for failure in (
            ModelError("rate_limited", "429"),
            "Looks fine!",
            "SUPPORTED 999",
            "SUPPORTED",
        ):
            judge = Scripted("SUPPORTED 1", failure)
            found = evaluate(load("INC-001"), f"{PARAPHRASE} Nobody was happy.", judge=judge)
            self.assertNotEqual(found.judge.status, "ok")
            self.assertEqual((found.judge.rescued, found.claims[0].kind), ({}, "unchecked"))

    def test_self_judging_is_recorded(self):
        for author, same in [(Bundle(model="scripted", temperature=1), True), (Bundle(), False)]:
            found = evaluate(load("INC-001"), PARAPHRASE, author, judge=Scripted("UNSUPPORTED"))
            self.assertEqual((found.judge.self_judged, found.judge.rescued), (same, {}))
