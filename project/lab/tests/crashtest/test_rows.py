"""Which fields an effect's rows are compared on, and when a list is only one page."""

import json
import time
import unittest

from project.lab.crashtest.effects import sign_of_another_page
from project.lab.crashtest.rows import Made, Passage, choose_fields, leaves, row_of, row_of_line
from project.lab.crashtest.verdicts import Baseline


def made(rows, before=()):
    def read(items):
        return [row_of_line(item) if isinstance(item, str) else row_of(item) for item in items]

    return Made.between(read(before), read([*rows]))


def sent(**fields):
    return Passage(True, "".join(f"{name}={value}\n" for name, value in fields.items()).encode())


def outcome(clean, traffic, rows, second=None, before=()):
    usual = choose_fields(made(clean, before), made(second or clean, before), traffic)
    baseline = Baseline({"paid": usual}, [], {}, set(), lingers=False, is_varied=False)
    wrong = baseline.mismatches({"paid": made(rows, before)})
    if not wrong:
        return "same"
    return "twice" if wrong[0].has_too_many else "changed" if wrong[0].extra else "missing"


class FieldTests(unittest.TestCase):
    def test_rows_are_compared_in_any_order_and_any_form(self):
        traffic = [sent(to="ada", amount=1250), sent(to="bob", amount=1250)]
        for form in [
            lambda n, to, amount: {"id": n, "payee": {"names": [to]}, "cents": amount},
            lambda n, to, amount: {"id": f"m{n}", "Body": json.dumps({"to": to, "sum": amount})},
            lambda n, to, amount: json.dumps({"n": n, "to": to, "amount": amount}),
            lambda n, to, amount: f"{n}|{to}|{amount}.00",
            lambda n, to, amount: f"#{n} paid to:{to}, amount={amount}",
        ]:
            clean = [form(1, "ada", 1250), form(2, "bob", 1250)]
            for rows, expected in [
                ([(3, "bob", 1250), (9, "ada", 1250)], "same"),
                ([(1, "ada", 1250), (2, "ada", 1250)], "twice"),
                ([(1, "ada", 1250), (2, "bob", 1250), (3, "eve", 1250)], "twice"),
                ([(1, "ada", 1250), (2, "bob", 12500)], "changed"),
                ([(1, "bob", 1250)], "missing"),
            ]:
                self.assertEqual(outcome(clean, traffic, [form(*row) for row in rows]), expected)

    def test_a_counter_or_a_flag_is_not_taken_for_what_the_agent_sent(self):
        traffic = [sent(ticket="T-1", quantity=1, gift="false")]
        clean = {"id": 1, "hits": 1, "replayed": False, "ticket": "T-1", "quantity": 1}
        again = clean | {"id": 2, "hits": 3, "replayed": True}
        self.assertEqual(outcome([clean], traffic, [again]), "same")
        self.assertEqual(outcome([clean], traffic, [clean | {"quantity": 2}]), "changed")

    def test_a_small_number_is_compared_once_it_repeats(self):
        traffic = [Passage(True, b"B\0\0\0\1"), Passage(True, b"B\0\0\0\2")]
        self.assertEqual(outcome(["1|1", "2|2"], traffic, ["3|1", "4|2"]), "same")
        self.assertEqual(outcome(["1|1", "2|2"], traffic, ["1|1", "2|1"]), "twice")

    def test_a_number_may_have_been_sent_in_binary(self):
        traffic = [Passage(True, b"B\0" + (1250).to_bytes(4))]
        self.assertEqual(outcome(["1001|1250"], traffic, ["1002|1250"]), "same")
        self.assertEqual(outcome(["1001|1250"], traffic, ["1001|1300"]), "changed")

    def test_an_id_that_the_agent_only_sent_back_may_differ(self):
        traffic = [sent(to="ada"), Passage(False, b'{"id": "draft_1"}'), sent(draft="draft_1")]
        self.assertEqual(outcome(["ada draft_1"], traffic, ["ada draft_2"]), "same")

    def test_a_clock_that_agrees_by_chance_is_not_compared_but_a_booking_is(self):
        now = time.time()
        for clock in (int(now), int(now * 1000), time.strftime("%Y-%m-%dT%H:%M"), "Sat 7:05:09"):
            self.assertEqual(outcome([{"at": clock}], [sent(at=clock)], [{"at": 0}]), "same")
        day = "1999-03-01"
        self.assertEqual(outcome([{"on": day}], [sent(on=day)], [{"on": "1999"}]), "changed")

    def test_a_field_on_which_the_clean_runs_disagree_may_differ(self):
        rows = [[{"to": "ada", "why": why}] for why in ("late", "Note: late", "Also: late")]
        self.assertEqual(outcome(rows[0], [sent(to="ada", why="late")], rows[2], rows[1]), "same")

    def test_a_steps_number_gives_way_to_what_moves_with_its_call(self):
        traffic = [sent(ref="step-1", to="ada"), sent(ref="step-2", to="bob")]
        runs = ["step-1 ada", "step-2 bob"], ["step-1 bob", "step-2 ada"]
        self.assertEqual(outcome(runs[0], traffic, ["step-1 ada", "step-2 ada"], runs[1]), "twice")
        self.assertEqual(outcome(runs[0], traffic, ["step-1 ada", "step-1 bob"], runs[1]), "same")

    def test_an_id_that_is_new_in_each_run_may_not_repeat(self):
        clean, second, traffic = ["cus_a", "cus_b"], ["cus_c", "cus_d"], [sent(a="cus_a cus_b")]
        self.assertEqual(outcome(clean, traffic, ["cus_e", "cus_f"], second), "same")
        self.assertEqual(outcome(clean, traffic, ["cus_e", "cus_e"], second), "twice")

    def test_rows_that_change_in_place_or_go_are_effects_too(self):
        before, clean = ["ada|1000|41", "bob|5|1"], ["ada|2250|42", "bob|5|1"]
        for rows, expected in [("ada|2250|43", "same"), ("ada|3500|43", "changed")]:
            self.assertEqual(outcome(clean, [], [rows, "bob|5|1"], before=before), expected)
        self.assertEqual(outcome(["1"], [], ["2"], before=["0"]), "changed")
        traffic = [sent(user="ada")]
        self.assertEqual(outcome(["bob"], traffic, ["ada"], before=["ada", "bob"]), "changed")


class PageTests(unittest.TestCase):
    def sign(self, about):
        return sign_of_another_page(list(leaves(about)), [row_of({"amount": 1250})] * 2)

    def test_each_common_sign_of_another_page_is_seen(self):
        for about in [
            {"has_more": True},
            {"IsTruncated": True},
            {"links": {"next": "/a?page=2"}},
            {"_links": {"next": {"href": "/a"}}},
            {"meta": {"next_page": 2}},
            {"nextPageToken": "a"},
            {"NextToken": "a"},
            {"pageInfo": {"hasNextPage": True}},
            {"Link": '</a>; rel="next"'},
            {"X-Total-Count": 3},
            {"total_pages": 2},
            {"page": 1, "per_page": 2},
        ]:
            self.assertIsNotNone(self.sign(about), about)

    def test_a_whole_list_is_not_refused(self):
        for about in [
            {"object": "list", "url": "/v1/refunds", "has_more": False, "limit": 2},
            {"next": None, "next_cursor": "", "count": 2, "total_pages": 1, "per_page": 20},
            {"total": 2500, "next_id": 3},
        ]:
            self.assertIsNone(self.sign(about), about)
