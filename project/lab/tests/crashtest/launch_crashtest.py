"""`quay crashtest` with real processes, one schedule at a time. slow_crashtest.py plays more."""

import json
import unittest
from pathlib import Path
from xml.etree import ElementTree

from project.lab.tests.crashtest.agents import FAULT, FIX, edit, example, only, statuses
from project.lab.tests.support import quay

KILL = "kill-landed/payments.POST.refunds-1"


class ReplayTests(unittest.TestCase):
    def test_the_example_pays_twice_until_one_line_is_mended(self):
        folder = example(self)
        ran = quay("crashtest", "--replay", KILL, "--html", "a.html", "--junit", "a.xml")
        self.assertEqual(ran.code, 1, ran.err)
        failure = ElementTree.parse("a.xml").find("testcase/failure")
        for text in (ran.out, failure.text, (folder / "a.html").read_text("utf-8")):
            self.assertRegex(text, r"(?s)refunds: 2, where.*key\s+A\s+and\s+the\s+second\s+key\s+B")
        edit(folder / "agent.py", FAULT, FIX)
        found = quay("crashtest", "--replay", KILL, "--json").json
        whole = {"status": "passed", "clean": {"refunds": 1}, "model_varied": True}
        row = {"name": KILL, "status": "passed", "effects": {"refunds": 1}}
        self.assertEqual(
            (found | whole, found["schedules"]), (found, [found["schedules"][0] | row])
        )
        self.assertEqual(found["fields"], {"refunds": ["amount", "ticket"]})

    def test_a_word_that_no_program_can_be_given_is_the_set_ups_fault(self):
        edit(example(self) / "crashtest.toml", "TICKET-1", "\\u0000")
        ran = quay("crashtest")
        self.assertEqual((ran.code, "null" in ran.err), (2, True))

    def test_a_service_that_will_not_start_is_the_set_ups_fault(self):
        (example(self) / "fake_service.py").write_text("raise SystemExit('no database')")
        ran = quay("crashtest")
        self.assertEqual((ran.code, ran.out), (2, ""))
        self.assertRegex(ran.err, r"(?s)service payments ended, with code 1.*\| no database")

    def test_a_saved_fault_that_never_fires_is_no_pass(self):
        example(self, "sys.exit(not refund('key'))")
        kill = {"at": "payments.POST.refunds", "number": 2, "what": "kill"}
        Path("a.json").write_text(json.dumps({"steps": [{"deliver": {}, "faults": [kill]}]}))
        ran = quay("crashtest", "--replay", "a.json")
        self.assertEqual((ran.code, "refunds-2 never fired" in ran.err), (2, True))

    def test_junit_is_timed_and_well_formed_for_any_name(self):
        example(self, "sys.exit(not refund('key'))")
        name = "a\0\uffff<&"
        Path("a.json").write_text(json.dumps({"name": name, "steps": [{"deliver": {}}]}))
        self.assertEqual(quay("crashtest", "--replay", "a.json", "--junit", "a.xml").code, 0)
        suite = ElementTree.parse("a.xml").getroot()
        self.assertGreater(min(float(e.get("time")) for e in (suite, suite.find("testcase"))), 0)
        for bad in (".", "agent.py/a.xml", "agent.py"):
            ran = quay("crashtest", "--junit", bad)
            self.assertEqual((ran.code, "clean runs" in ran.err), (2, False))


class StatusTests(unittest.TestCase):
    def test_each_way_to_go_wrong_has_its_status(self):
        for agent, kind, status in [
            ("refund('key')", "503-before", "lost"),
            ("sys.exit(not (is_first('lock') and refund('key')))", "kill-before", "stuck"),
            ("refund('key', to='ada' if is_first('a') else 'bob')", "kill-before", "changed"),
        ]:
            example(self, agent, only(kind, "delivered-twice") + "\nlease = 0.1")
            code, found = statuses()
            self.assertEqual((code, found[kind]), (1, status))

    def test_a_repeat_after_a_429_is_blamed_on_the_request_that_made_it(self):
        agent = "while not (refund('key') and refund(to='bob') and refund('last', to='eve')): pass"
        example(self, agent)
        ran = quay("crashtest", "--replay", "429/payments.POST.refunds-3")
        self.assertRegex(" ".join(ran.out.split()), r"Repeated: \[to=bob\].*no key in either")

    def test_giving_up_without_a_key_is_said_first_and_fails_only_if_strict(self):
        example(self, "sys.exit(not (is_first('a') and refund()))", only("kill-before"))
        ran = quay("crashtest", "--schedules", 1, "--junit", "a.xml")
        self.assertEqual(
            (ran.code, "2 of 2 schedules gave up" in ran.out.split("\n")[0]), (0, True)
        )
        self.assertEqual(ElementTree.parse("a.xml").getroot().get("skipped"), "2")
        self.assertEqual(statuses("--strict"), (1, {"kill-before": "gave_up"}))

    def test_a_strict_search_shrinks_a_job_that_gave_up_and_saves_it(self):
        folder = example(self, "sys.exit(not (is_first('a') and refund()))", only("kill-before"))
        ran = quay("crashtest", "--strict")
        (saved,) = folder.glob("schedule-*.json")
        self.assertEqual((ran.code, "2 of 2 schedules failed" in ran.out), (1, True))
        self.assertEqual(quay("crashtest", "--replay", saved, "--strict").code, 1)

    def test_a_key_from_a_steady_call_id_is_caught_unless_the_model_is_left_alone(self):
        folder = example(self)
        edit(folder / "fake_service.py", "call_{token_hex(8)}", "call_1")
        self.assertEqual(statuses("--replay", KILL), (1, {"kill-landed": "twice"}))
        edit(folder / "crashtest.toml", "run =", 'skip = ["asked-again"]\nrun =')
        found = quay("crashtest", "--replay", KILL, "--json").json
        self.assertEqual((found["status"], found["model_varied"]), ("passed", False))


class ReachTests(unittest.TestCase):
    LINK = """
import json, urllib.request
link = json.load(urllib.request.urlopen(os.environ["PAYMENTS_URL"]))["link"]
"""

    def serve_link(self, folder, link):
        edit(folder / "fake_service.py", '{"data":', f'{{"link": {link}, "data":')

    def test_a_link_leads_through_the_lab_and_any_other_way_round_it_is_named(self):
        folder = example(self, self.LINK + "refund(url=link)")
        self.serve_link(folder, 'f"http://localhost:{sys.argv[1]}/"')
        self.assertEqual(statuses("--replay", KILL), (1, {"kill-landed": "twice"}))
        edit(folder / "fake_service.py", "localhost", "here")
        ran = quay("crashtest")
        self.assertEqual((ran.code, "refunds was made by no request" in ran.err), (2, True))

    def test_a_link_that_a_second_copy_saved_is_still_served(self):
        saved = """
if is_first("link"):
    (STATE / "link").write_text(link)
sys.exit(not refund("key", url=(STATE / "link").read_text()))"""
        self.serve_link(example(self, self.LINK + saved), '"http://" + self.headers["Host"]')
        self.assertEqual(statuses("--replay", "second-copy-reply/payments.GET-1")[0], 0)

    def test_an_effect_has_headers_and_fields_and_is_never_one_page(self):
        folder = example(self, "refund('key', to='ada' if is_first('a') else 'bob')")
        long_form = '[effects.refunds]\nheaders = {X-More = "false"}\nfields = []\nurl ='
        edit(folder / "crashtest.toml", "[effects]\nrefunds =", long_form)
        edit(folder / "fake_service.py", '{"data":', '{"has_more": self.headers["X-More"], "data":')
        self.assertEqual(statuses("--replay", "kill-before/payments.POST.refunds-1")[0], 0)
        edit(folder / "crashtest.toml", "[]", '["too"]')
        self.assertIn("names too, which no row has; try to", quay("crashtest").err)
        edit(folder / "crashtest.toml", "false", "true")
        self.assertIn("one page of a longer list, by its has_more", quay("crashtest").err)

    def test_a_command_that_floods_is_stopped(self):
        flood = "['{python}', '-c', 'while 1: print(chr(97) * 9999)']  #"
        edit(example(self, "refund()") / "crashtest.toml", '"{payments}/v1/refunds"', flood)
        self.assertIn("printed over the limit", quay("crashtest").err)


class TcpTests(unittest.TestCase):
    """A ledger that speaks first, and keeps a connection's lines only if it commits them."""

    LEDGER = """
import socketserver, sys
class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        lines = []
        self.wfile.write(b"ready\\n")
        for line in self.rfile:
            if line == b"COMMIT\\n":
                with open(sys.argv[2], "ab") as log:
                    log.writelines(lines)
            lines.append(line)
            self.wfile.write(b"ok\\n")
socketserver.ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
    AGENT = """
host, port = os.environ["PAYMENTS_URL"].split(":")
if not (STATE / "done").exists():
    with socket.create_connection((host, int(port))) as line:
        for said in (b"", b"credit ada 1250\\n", b"COMMIT\\n"):
            line.sendall(said)
            assert line.recv(99)
        is_first("done")
"""
    FILE = """
run = ["{python}", "agent.py"]
env = { PAYMENTS_URL = "{db}", STATE_DIR = "{state}" }
effects.credits = ["{python}", "-c", "import sys; print(open(sys.argv[1]).read())", "{scratch}/a"]
[services.db]
protocol = "tcp"
start = ["{python}", "ledger.py", "{port}", "{scratch}/a"]
ready = ["{python}", "-c", ""]
"""

    def test_each_turn_is_a_place_for_a_fault(self):
        folder = example(self, self.AGENT)
        (folder / "ledger.py").write_text(self.LEDGER)
        (folder / "crashtest.toml").write_text(only("kill-landed", "drop") + self.FILE)
        code, found = statuses()
        twice = {name for name, status in found.items() if status != "passed"}
        self.assertEqual((code, twice), (1, {"kill-landed/db.COMMIT-1", "drop/db.COMMIT-1"}))
        self.assertLessEqual({"drop/db.connect-1", "drop-before/db.COMMIT-1"}, set(found))
