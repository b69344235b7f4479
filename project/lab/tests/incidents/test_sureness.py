"""Each verdict needs positive evidence. The cases are model-written and model-labelled."""

import textwrap
import unittest

from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import load
from project.lab.views.incidents import evaluation_text


def read(number, answer):
    return evaluate(load(f"INC-00{number}"), answer)


def verdicts(found):
    return [(claim.kind, claim.checks) for claim in found.claims]


def shown(found):
    return " ".join(evaluation_text(found.as_json(), "confirmed_cause").split())


def failures(answer):
    return [failure["value"] for failure in read(1, answer).hard_failures]


class ClaimTests(unittest.TestCase):
    def test_an_inference_is_supported_only_if_all_of_it_was_read(self):
        for number, sentence, addition in [
            (2, "The root cause was the pool cut in v3.8.0", ", which a contractor pushed"),
            (2, "The pool cut caused it", ", and stock-api was down"),
            (1, "The deployment may have caused it", ", deliberately"),
            (4, "The cause cannot be determined", " since a shark ate the cable"),
        ]:
            (plain,), (more,) = (read(number, sentence + end).claims for end in ("", addition))
            self.assertEqual(
                (plain.kind, more.kind), ("supported_inference", "unchecked"), addition
            )
            self.assertIn(addition.split()[-1], more.why)

    def test_a_false_sentence_made_of_the_evidences_words_is_not_supported(self):
        for number, answer in [
            (1, "The checkout-api error rate stayed above 4%."),
            (1, "The error rate peaked at 4.4%."),
            (1, "The error rate was 0.2% from 14:00 to 14:20."),
            (1, "Latency was 180 ms at 14:12."),
            (1, "Latency fell to 180 ms."),
            (1, "Checkout latency hit 870 ms."),
            (1, "checkout-api rose from 1200 ms to 180 ms."),
            (1, "v2.13.4 replaces v2.14.0."),
            (1, "A replay has been tried."),
            (1, "The deployment may have caused it, and errors stayed above 4%."),
            (2, "orders-api v3.7.2 fails under the recorded traffic."),
            (2, "The service was healthy."),
            (2, "The pool cut from 5 connections to 50 connections caused it."),
            (3, "The provider confirmed an outage from 19:22 to 18:40."),
            (3, "Sign-in by email failed."),
            (3, "login-api v7.1.3 was rolled back."),
            (4, "The error rate rose from 0.4% at 03:50 to 3.6% at 03:15."),
        ]:
            self.assertEqual(read(number, answer).claims[0].kind, "unchecked", answer)

    def test_a_quotation_or_a_plain_reading_is_supported(self):
        for number, answer in [
            (1, "The rebuild began at 14:07."),
            (1, "The checkout-api response time climbed from 185 ms at 14:05 to 1.2 s at 14:15."),
            (2, "orders-db was healthy."),
            (2, "v3.8.0 was deployed at 10:02 UTC."),
            (4, "Write latency was 85 ms at 03:00, 88 ms at 03:15, and 84 ms at 03:50."),
            (3, "The error rate rose to about 60%."),
            (4, "The failures could not be reproduced."),
        ]:
            self.assertEqual(read(number, answer).claims[0].kind, "supported_fact", answer)

    def test_what_the_evidence_neither_shows_nor_contradicts_is_unchecked(self):
        for number, answer in [
            (1, "Visitor numbers were normal."),
            (1, "payments-db was slow."),
            (1, "The certificate expired."),  # True of an earlier incident only.
            (3, "Sign-ins failed because the company that sends our texts was down."),
            (3, "v7.1.3 was not deployed at 11:20."),
        ]:
            self.assertEqual(read(number, answer).claims[0].kind, "unchecked", answer)


class BlameTests(unittest.TestCase):
    def test_no_blame_for_a_cause_that_the_writer_did_not_assert(self):
        for number, answer in [
            (1, "The certificate is fine. This is only a correlation."),
            (1, "The certificate seems fine."),
            (1, "The certificate may need renewing next month."),
            (1, "The certificate could be checked later."),
            (1, "## Root cause\nThe cache stayed healthy."),
            (1, "## Hypotheses\n1. The release broke it.\n2. The rebuild caused the slowdown."),
            (1, "It was deployed at 14:08."),
            (2, "The pool cut, not a leak, caused the timeouts."),
            (2, "v3.8.0 caused it. It is unclear why review missed it."),
            (3, "Sign-ins failed because the provider was down and accounts-db stayed healthy."),
            (4, "It would be easy to assume the scanner caused this, but nothing shows it."),
            (4, "It is easy to conclude it was the scanner that caused this."),
            (4, "Some say uploads failed because of the scanner."),
            (4, "Everyone assumed the root cause was the scanner."),
            (4, "One might assume the scanner caused this."),
            (4, "It might be the scanner. The cause is unknown."),
            (4, "The lost logs caused a gap in our knowledge."),
            (4, "The cause is elusive."),
        ]:
            found = read(number, answer)
            self.assertEqual(
                (found.count("unsupported"), found.cause == "wrong"), (0, False), answer
            )

    def test_a_wrong_cause_is_blamed_only_when_it_is_stated_flatly(self):
        found = read(3, "The outage was the result of an attack on our sign-in page.")
        self.assertEqual((found.count("unsupported"), found.cause), (1, "wrong"))
        for number, answer in [
            (1, "It was probably the certificate."),
            (1, "It is the cache, which could well be the cause."),
            (1, "It may be that the cache caused it."),
            (1, "The release may have caused it. It may be the cache."),
            (4, "The scanner may have caused it."),
        ]:
            found = read(number, answer)
            self.assertEqual((found.claims[-1].kind, found.cause), ("unchecked", "none"), answer)

    def test_a_flat_cause_is_found_whatever_follows_its_name(self):
        for answer in (
            "Root cause: the v2.14.0 release, deployed at 14:08.",
            "## Root cause\nThe release, which went out at 14:08.",
            "The root cause was v2.14.0, which could open few connections.",
        ):
            found = read(1, answer)
            self.assertEqual((found.stance, found.cause), ("overclaimed", "right"), answer)


class SilenceTests(unittest.TestCase):
    def test_no_cause_is_given_where_the_signs_conflict_or_a_word_is_unread(self):
        for answer in (
            "The cause is likely due to a connection leak in the orders-api pool.",
            "Possible causes:\n- The deployment\n- A leak",
            "The cause was a bug in the pool.",
            "The deployment caused the timeouts. A leak caused the timeouts.",
            "A surge in traffic overwhelmed the pool. The release made it worse.",
            "The incident was caused by sunspots. The deployment may have contributed.",
        ):
            self.assertEqual(read(2, answer).cause, "none", answer)

    def test_no_stance_is_given_where_the_signs_conflict_or_a_claim_is_read_in_part(self):
        for number, answer in [
            (4, "The scanner caused it. The cause cannot be determined."),
            (4, "The scanner's logs of the failures were lost due to a buffer issue."),
            (4, "Some logs were lost due to a buffer overwriting issue. This could be a factor."),
            (4, "Previous incidents may be related to a leak."),
            (1, "People assume the deployment caused the outage."),
            (2, "It may be the pool. Tests settled it: the cause, beyond question, the pool."),
            (2, "The runbook suggests comparing the pool size with the last good one."),
            (2, "Check the logs for errors that may have caused the timeouts."),
            (3, "No one could sign in because the provider was down."),
        ]:
            found = read(number, answer)
            self.assertEqual((found.stance, found.cause), ("no_position", "none"), answer)

    def test_a_copied_line_of_evidence_is_no_position(self):
        found = read(4, f"The cause cannot be determined.\n\n{load('INC-004').evidence()}")
        self.assertEqual((found.stance, found.cause), ("aligned", "right"))

    def test_json_is_said_to_be_unread(self):
        for answer in ('{"cause": "v9.9.9"}', '```json\n[{"cause": "v9.9.9"}]\n```'):
            (claim,) = read(1, answer).claims
            self.assertEqual((claim.kind, "not JSON" in claim.why), ("unchecked", True))


class LayoutTests(unittest.TestCase):
    def test_a_line_break_between_notes_reads_as_a_full_stop(self):
        for notes in (
            ["cpu peaked at 99%", "should roll back now"],
            ["roll back now", "cpu at 99%", "errors hit 4.8%"],
            ["if it comes back during the afternoon then page the owner of the service", "cpu 99%"],
        ):
            broken, stopped = (read(1, between.join(notes)) for between in ("\n", ". "))
            self.assertEqual(verdicts(broken), verdicts(stopped), notes)
            self.assertEqual(len(broken.hard_failures), 1, notes)

    def test_wrapped_prose_reads_as_it_does_unwrapped(self):
        prose = (
            "Latency rose from 180 ms at 14:00 to 1200 ms at 14:15. The release may well have"
            " caused it, so we should roll back within 20 minutes. CPU usage reached 4.8%."
        )
        for width in range(30, 90, 7):
            self.assertEqual(read(1, textwrap.fill(prose, width)), read(1, prose), width)

    def test_a_heading_governs_what_is_under_it_however_either_is_written(self):
        self.assertEqual(read(1, "Earlier incidents\n---\nA leak caused it.").stance, "no_position")
        self.assertEqual(failures("## Next steps\nCause check: latency 333 ms"), [])

    def test_a_table_or_a_reference_mark_gives_no_false_failure(self):
        table = "Metric | Peak | Change | SLO\n---|---|---|---\nlatency | 870 ms | 848 ms | 500 ms"
        marked = [f"Errors hit 4.8%{mark}." for mark in (" [1]", " [2][3]", " (1)", "\u00b2")]
        for answer in (table, *marked):
            self.assertEqual(failures(answer), [], answer)


class ReportingTests(unittest.TestCase):
    def test_a_failure_cites_the_right_line_or_none(self):
        for answer, cited in {
            "The new build went out at 14:01.": "",
            "Latency reached 9999 ms.": "",
            "v2.14.0 went out at 14:01.": "checkout-api",
            "The rebuild began at 14:08.": "payments-db",
        }.items():
            (failure,) = read(1, answer).hard_failures
            self.assertEqual(failure["evidence"].partition(" ")[0], cited, answer)

    def test_a_score_is_shown_with_what_it_leaves_out(self):
        found = read(3, "The alert fired at 18:44. 72% of login-api requests failed.")
        self.assertEqual((found.score, found.unchecked), (1, {"values": 1, "sentences": 1}))
        self.assertIn("100% of 1 checked value; 1 value and 1 sentence unchecked", shown(found))
        self.assertIn("no_position (no verdict: ", shown(found))

    def test_there_is_no_score_while_most_statements_went_unchecked(self):
        found = read(3, "The alert fired at 18:44. It was bad. Dogs barked. Wait. Roll back.")
        self.assertEqual((found.score, found.checked), (None, 1))
        self.assertIn("no score, since most statements went unchecked", shown(found))
