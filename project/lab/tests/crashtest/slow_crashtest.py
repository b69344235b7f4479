"""Whole crashtests: each status, each fault of the set-up, and nothing left behind."""

import json
import os
import signal
import subprocess
import sys
import time
import unittest

from project.lab.places import DOCS
from project.lab.tests import ROOT
from project.lab.tests.crashtest.agents import FAULT, FIX, REFUND, edit, example, only, statuses
from project.lab.tests.documents import blocks
from project.lab.tests.support import quay, scratch, through_the_shell

STABLE = "sys.exit(not refund('key'))"
RUNNING = """
from fake_service import *

class Resettable(Handler):
    def do_GET(self):
        if self.path == "/reset":
            REFUNDS.clear()
            refund({}, "an old one")
        super().do_GET()

server = ThreadingTCPServer(("127.0.0.1", 0), Resettable)
print(server.server_address[1], flush=True)
server.serve_forever()
"""


class Verdicts(unittest.TestCase):
    def test_the_mended_example_passes_every_fault_and_a_search(self):
        edit(example(self) / "agent.py", FAULT, FIX)
        code, found = statuses("--schedules", 10)
        self.assertEqual((code, set(found.values())), (0, {"passed"}))
        self.assertLessEqual({"late", "timeout", "second-copy-request", "seed-1-10"}, set(found))

    def test_with_no_key_each_fault_that_lets_a_request_land_pays_twice(self):
        agent = "(STATE / 'a').exists() or refund() or refund(); time.sleep(0.3); is_first('a')"
        example(self, agent, "hold = 0.2")
        code, found = statuses()
        passed = {name for name, status in found.items() if status != "twice"}
        self.assertEqual(
            (code, passed), (1, {"delivered-twice", "kill-before", "503-before", "429"})
        )
        self.assertEqual(len(found), 12)

    def test_doing_less_fails_only_if_it_is_not_admitted(self):
        for agent, expected in [
            ("is_first('a') and refund()", (1, {"kill-before": "lost"})),
            ("sys.exit(not (is_first('a') and refund()))", (0, {"kill-before": "gave_up"})),
            ("refund() if is_first('a') else time.sleep(60)", (1, {"kill-before": "lost"})),
        ]:
            example(self, agent, only("kill-before") + "\ntimeout = 5")
            self.assertEqual(statuses(), expected)

    def test_a_hang_after_one_kind_of_fault_hides_no_other_failure(self):
        agent = """
while not is_first("lock"):
    time.sleep(1)
refund() or refund()
(STATE / "lock").unlink()"""
        example(self, agent, only("kill-before", "drop") + "\ntimeout = 5")
        self.assertEqual(statuses(), (1, {"kill-before": "lost", "drop": "twice"}))

    def test_a_lease_that_runs_out_is_not_stuck(self):
        agent = """
if not is_first("lease") and time.time() < (STATE / "lease").stat().st_mtime + 1:
    sys.exit(75)
sys.exit(not refund("key"))"""
        example(self, agent, only("kill-before"))
        self.assertEqual(statuses(), (0, {"kill-before": "passed"}))

    def test_a_write_is_torn_only_if_the_file_asks_for_it(self):
        agent = "refund('key'); pathlib.Path('mine.txt').write_text('a' * 10_000)"
        folder = example(self, agent, only("torn-write", "drop"))
        ran = quay("crashtest", "--schedules", 0)
        self.assertRegex(ran.out, "Torn writes were not tried|cannot stop a program")
        self.assertEqual((folder / "mine.txt").stat().st_size, 10_000)
        self.assertEqual(quay("crashtest", "--replay", f"torn-write-start/{REFUND}").code, 2)
        edit(folder / "crashtest.toml", "hold =", "tear = true\nhold =")
        self.assertEqual("torn-write-start" in statuses()[1], sys.platform == "linux")

    def test_a_long_loop_is_disturbed_at_its_ends_and_the_verdict_says_so(self):
        example(self, "sys.exit(not all(refund(f'k{n}') for n in range(50)))", only("drop"))
        found = quay("crashtest", "--schedules", 0, "--json").json
        self.assertEqual([row["name"][-3:] for row in found["schedules"]], ["s-1", "s-2", "-50"])
        self.assertIn("only the first two and the last", " ".join(found["notes"]))

    def test_an_effect_that_shows_a_moment_late_is_waited_for(self):
        folder = example(self, "refund()", only("delivered-twice"))
        later = (
            "    __import__('threading').Timer(0.1, REFUNDS.update, [{token_hex(): body}]).start()"
        )
        edit(folder / "fake_service.py", "    return REFUNDS", f"{later}\n    return {{}}  #")
        self.assertEqual(statuses(), (1, {"delivered-twice": "twice"}))

    def test_the_manuals_lines_wrap_a_worker_that_never_exits(self):
        folder = example(self, "refund(); is_first('TICKET-1.done'); time.sleep(600)")
        (folder / "agent.py").rename("worker.py")
        (folder / "agent.py").write_text(blocks(DOCS / "crashtest.md", "python")[-1])
        self.assertEqual(statuses("--replay", f"kill-landed/{REFUND}")[1], {"kill-landed": "twice"})

    def test_a_lookup_that_only_a_recovery_makes_fails_too(self):
        agent = """
import urllib.request
def has_landed():
    try:
        return b"re_" in urllib.request.urlopen(os.environ["PAYMENTS_URL"] + "/sent").read()
    except OSError:
        return False
sys.exit((is_first("a") or not has_landed()) and not refund())"""
        example(self, agent, only("kill-landed", "503-before", "delivered-twice"))
        name = f"kill-landed/{REFUND}+503-before/payments.GET-1"
        code, found = statuses()
        self.assertEqual((code, [each for each in found if found[each] != "passed"]), (1, [name]))
        self.assertEqual(statuses("--replay", name), (1, {name: "twice"}))
        self.assertEqual(list(statuses("--replay", "seed-2-3")[1]), ["seed-2-3"])

    def test_an_address_may_be_remembered_between_launches(self):
        example(self, "sys.exit(not refund(os.environ['PAYMENTS_URL']))", only("kill-landed"))
        self.assertEqual(statuses(), (0, {"kill-landed": "passed"}))

    def test_the_search_finds_what_needs_two_faults_and_keeps_no_secret(self):
        agent = """
print("sk-fictional")
key = "usual" if is_first("one") or is_first("two") else "third try"
sys.exit(not refund(key, "Authorization: Bearer sk-fictional\\r\\n"))"""
        folder = example(self, agent, only("kill-landed", "drop"))
        self.assertEqual(statuses()[0], 0)
        ran = quay("crashtest", "--html", "a.html", "--junit", "a.xml")
        again = quay("crashtest", *through_the_shell(ran.out.rpartition(" crashtest ")[2].strip()))
        self.assertEqual((ran.code, again.code, "| [hidden]" in again.err), (1, 1, True))
        (saved,) = folder.glob("schedule-*.json")
        self.assertEqual(len(json.loads(saved.read_text())["steps"]), 2)
        written = [path.read_text("utf-8") for path in [saved, *folder.glob("a.*")]]
        self.assertNotIn("sk-fictional", "".join([*ran[1:], *again[1:], *written]))

    def test_a_running_service_is_reset_and_a_command_counts_from_its_first_rows(self):
        folder = example(self, "refund() and open(STATE / 'log', 'a').write('sent\\n')")
        (folder / "running.py").write_text(RUNNING)
        command = [sys.executable, "running.py"]
        service = self.enterContext(subprocess.Popen(command, stdout=-1, stderr=subprocess.DEVNULL))
        self.addCleanup(service.kill)
        url = f"url = 'http://localhost:{int(service.stdout.readline())}/'"
        reset = "import sys, urllib.request as u; u.urlopen(sys.argv[1])"
        shared = f"{url}\nreset = ['{{python}}', '-c', '{reset}', '{{payments}}/reset']\n#"
        log = (
            "log = ['{python}', '-c', 'import sys; print(open(sys.argv[1]).read())', '{state}/log']"
        )
        edit(folder / "crashtest.toml", "start =", shared)
        edit(folder / "crashtest.toml", "refunds =", f"{log}\nrefunds =")
        found = quay("crashtest", "--json", "--replay", f"kill-landed/{REFUND}").json
        self.assertEqual(found["clean"], {"log": 1, "refunds": 1})
        self.assertEqual(found["schedules"][0]["effects"], {"log": 1, "refunds": 2})


class SetUp(unittest.TestCase):
    def assert_refused(self, cause):
        ran = quay("crashtest", "--schedules", 0)
        self.assertEqual((ran.code, ran.out), (2, ""))
        self.assertRegex(ran.err, f"(?s){cause}")

    def test_a_run_that_is_not_clean_is_named(self):
        for agent, cause in [
            ("sys.exit('no ticket')", r"first clean run exited with code 1.*\| no ticket"),
            ("os.mkdir('here'); refund()", "second clean run exited.*outside {state}"),
            ("os.path.exists('a') or (refund(), os.mkdir('a'))", "disagree: refunds 1, and then"),
            ("pass", "sent no request through the lab"),
            ("import urllib.request as u; u.urlopen(os.environ['MODEL_URL'])", "made no effect"),
        ]:
            example(self, agent)
            self.assert_refused(cause)

    def test_an_agent_that_cannot_start_or_meets_no_fault_is_not_passed(self):
        edit(example(self, STABLE) / "crashtest.toml", 'run = ["', 'run = ["./absent", "')
        self.assert_refused("cannot start ./absent")
        example(self, STABLE, only())
        self.assert_refused("no fault fired")

    def test_a_service_or_a_command_that_outlasts_the_timeout_is_named(self):
        folder = example(self, STABLE, "timeout = 0.5")
        (folder / "fake_service.py").write_text("import time; time.sleep(60)")
        self.assert_refused("services.payments was not listening")
        shared = "url = 'http://127.0.0.1:1'\nreset = ['{python}', 'fake_service.py']\n#"
        edit(folder / "crashtest.toml", "start =", shared)
        self.assert_refused("services.payments.reset had not ended")

    def test_an_agent_that_the_varied_model_breaks_is_told_how_to_leave_it_alone(self):
        folder = example(self)
        edit(folder / "fake_service.py", "call_{token_hex(8)}", "call_1")
        edit(folder / "agent.py", FAULT, 'key = {"call_1": ticket}[call["id"]]')
        self.assert_refused(r'second clean run exited.*add skip = \["asked-again"\].*KeyError')

    def test_an_effect_that_cannot_be_counted_is_named(self):
        edit(example(self, STABLE) / "fake_service.py", '{"data":', '{"more": [], "data":')
        self.assert_refused(r"effects.refunds .* 2 lists: \$.more, \$.data")

    def test_a_service_that_dies_later_is_never_the_agents_fault(self):
        folder = example(self, "refund()", only("delivered-twice"))
        dies = "    REFUNDS and __import__('os')._exit(7)\n    return REFUNDS"
        edit(folder / "fake_service.py", "    return REFUNDS", dies)
        self.assert_refused("service payments ended, with code 7")

    @unittest.skipUnless(sys.platform == "linux", "it looks in /proc")
    def test_no_process_or_folder_outlives_the_command(self):
        folder, temporary = example(self, "os.mkdir('begun'); time.sleep(60)"), scratch(self)
        command = [sys.executable, "-m", "project", "crashtest", folder]
        environment = {**os.environ, "TMPDIR": str(temporary)}
        with subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.PIPE) as test:
            while not (folder / "begun").exists() and test.poll() is None:
                time.sleep(0.02)
            self.assertEqual(len(working_in(folder)), 3)  # this test, the agent and its service
            test.send_signal(signal.SIGHUP)
            self.assertEqual((test.stderr.read(), test.wait()), (b"Interrupted.\n", 1))
        self.assertEqual((len(working_in(folder)), list(temporary.iterdir())), (1, []))


def working_in(folder):
    links = [f"/proc/{name}/cwd" for name in os.listdir("/proc") if name.isdigit()]
    return [link for link in links if os.path.exists(link) and os.path.samefile(link, folder)]
