"""Run by .ci/live, which starts the server. The model is tiny: assert limits, never quality."""

import os
import unittest

from project.incidents.runner import PATTERNS
from project.lab.tests.support import quay, scratch

MODEL_FAILURES = {
    "truncated",
    "invalid_tool_call",
    "invalid_route",
    "invalid_verdict",
    "budget_exhausted",
    "empty_reply",
}


def flags(provider, cap=400):
    url = f"http://{os.environ['OLLAMA_HOST']}" + ("" if provider == "anthropic" else "/v1")
    chosen = ["--provider", provider, "--model", "tiny", "--base-url", url, "--timeout", 240]
    if provider != "anthropic":  # On these two APIs Ollama overrides the Modelfile's temperature.
        chosen += ["--temperature", 0]
    return [*chosen, "--max-output-tokens", cap, "--cap-field", "max_tokens"]


class LiveTests(unittest.TestCase):
    def test_a_tool_round_trip_on_each_api(self):
        for provider in ("anthropic", "responses", "chat"):
            with self.subTest(provider):
                ran = quay("probe", *flags(provider))
                print(ran.out)
                self.assertEqual(ran.code, 0, ran.err)

    def test_each_api_reports_a_reply_cut_at_the_cap(self):
        for provider in ("anthropic", "responses", "chat"):
            result = quay("incident", "run", "INC-001", *flags(provider, cap=4), "--json").json
            self.assertEqual((result["status"], result["output_tokens"]), ("truncated", 4))
            self.assertIn("--max-output-tokens", result["detail"])

    def test_every_pattern_ends_in_an_answer_or_a_named_failure_of_the_model(self):
        for name in PATTERNS:
            ran = quay("incident", "run", "INC-001", "--pattern", name, *flags("chat"), "--json")
            result = ran.json
            print(name, *(result[key] for key in ("status", "model_calls", "tool_calls")))
            with self.subTest(name):
                self.assertIn(result["status"], {"ok", *MODEL_FAILURES}, result["detail"])
                self.assertTrue(result["model_calls"] <= 6 and result["tool_calls"] <= 8)

    def test_a_small_pack_is_frozen_and_verifies(self):
        out = scratch(self) / "pack"
        cells = ["--pattern", "augmented", "--pattern", "agent", "--incident", "INC-002"]
        ran = quay("incident", "benchmark", "--out", out, *cells, "--repeat", 2, *flags("chat"))
        self.assertEqual(ran.code, 0, ran.err)
        self.assertEqual(len((out / "runs.jsonl").read_text().splitlines()), 4)
        self.assertEqual(quay("incident", "verify", out).code, 0)
