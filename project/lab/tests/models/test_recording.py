"""Record and replay, against servers on loopback."""

import json
import unittest
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from project.incidents.fixtures import load
from project.incidents.runner import run_pattern
from project.lab.tests.models import fakes
from project.lab.tests.support import quay, scratch
from project.models.offline import Scripted
from project.models.recording import Recorder, Replay
from project.models.seam import ModelError, Reply, Tool, Usage

CALL = [("c1", "get_dependencies", {"incident_id": "INC-001"})]
AGENT = ["incident", "run", "INC-001", "--pattern", "agent", "--json"]


class RecordingTests(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.file = self.folder / "class.jsonl"

    def record(self, *replies):
        return Recorder(Scripted(*replies), self.file)

    def test_any_provider_is_played_back_whole_and_the_file_holds_no_key(self):
        for provider, build in fakes.BUILDERS.items():
            file = self.folder / provider
            bodies = build(calls=CALL), build(f"It may be the database. {fakes.KEY}")
            server = fakes.serve(self, fakes.strict(provider, *bodies))
            live = quay(*AGENT, *fakes.flags(provider, server), "--record", file).json
            played = quay(*AGENT, "--model", "recorded", "--recording", file).json
            self.assertEqual((played["status"], len(server.seen)), ("ok", 2))
            self.assertEqual(played["trajectory"], live["trajectory"])
            self.assertEqual(played["bundle"], {**live["bundle"], "recording": str(file)})
            self.assertIn("the real model fake", played["notice"])
            self.assertNotIn(fakes.KEY, file.read_text())

    def test_an_outage_is_not_saved_and_the_recording_goes_on_in_mid_conversation(self):
        for provider, build in fakes.BUILDERS.items():
            bodies = build(calls=CALL), (401, {"error": "no"}), build("It may be the database.")
            server = fakes.serve(self, fakes.replies(*bodies))
            command = [*AGENT, *fakes.flags(provider, server), "--record", self.folder / provider]
            self.assertEqual(quay(*command).json["status"], "provider_error")
            self.assertEqual(quay(*command, "--timeout", 500).json["status"], "ok")
            _, failed, again = (body for _, _, body in server.seen)
            self.assertEqual(again, failed)

    def test_a_failure_of_the_models_own_is_played_back(self):
        recorder = self.record(ModelError("invalid_tool_call", "written as text"))
        self.assertRaises(ModelError, recorder.complete, "s", ["x"])
        with self.assertRaisesRegex(ModelError, "written as text") as caught:
            Replay(str(self.file)).complete("s", ["x"])
        self.assertEqual(caught.exception.status, "invalid_tool_call")

    def test_a_reply_is_found_by_its_prompt_and_repeat_and_nothing_is_made_up(self):
        recorder = self.record("first", "second \ud800")
        for repeat in (1, 2, 1):
            recorder.for_repeat(repeat).complete("s", ["x"])
        replay = Replay(str(self.file))
        texts = [replay.for_repeat(repeat).complete("s", ["x"]).text for repeat in (2, 1)]
        self.assertEqual(texts, ["second \ud800", "first"])
        for model, *prompt in [
            (replay.for_repeat(3), "s", ["x"]),
            (replay, "S", ["x"]),
            (replay, "s", ["x "]),
            (replay, "s", [Reply("x")]),
            (replay, "s", ["x"], [Tool("t", "", {})]),
        ]:
            with self.assertRaises(ModelError) as caught:
                model.complete(*prompt)
            self.assertEqual(caught.exception.status, "not_recorded")

    def test_a_run_shows_the_recorded_time_and_tokens(self):
        reply = Reply("It may be the database.", usage=Usage(900, 40), seconds=5000.0)
        run_pattern("chaining", load("INC-001"), self.record(reply, reply, reply))
        result = run_pattern("chaining", load("INC-001"), Replay(str(self.file)))
        self.assertEqual((result.input_tokens, result.seconds // 1000), (2700, 15))

    def test_a_replayed_pack_has_the_answers_of_the_recorded_one(self):
        def answers(name, *flags):
            out = self.folder / name
            only = ["--incident", "INC-001", "--pattern", "parallel", "--repeat", 3]
            self.assertEqual(quay("incident", "benchmark", *only, *flags, "--out", out).code, 0)
            self.assertIn("Simulation", (out / "report.html").read_text("utf-8"))
            rows = (out / "runs.jsonl").read_text().splitlines()
            return [json.loads(row)["answer"] for row in rows]

        live = answers("a", "--model", "fallible", "--garble-rate", 1, "--record", self.file)
        self.assertEqual(len(set(live)), 3)
        self.assertEqual(answers("b", "--recording", self.file), live)

    def test_a_paused_run_resumes_from_the_same_recording(self):
        def restore(db, first, second):
            where = ["--db", self.folder / db, "--json"]
            run = quay("access", "run", "Tomas is locked out of the VPN", *where, *first).json
            approve = ["--approve", run["proposal"]["proposal_digest"]]
            return quay("access", "resume", "RUN-1", *where, *approve, *second).json["reason"]

        recording = ["--record", self.file]
        baseline = ["--runner", "baseline"]
        self.assertEqual(restore("a.db", [*baseline, *recording], recording), "restored")
        self.assertEqual(restore("b.db", [*baseline, "--recording", self.file], []), "restored")

    def test_a_replayed_truncation_advises_no_flag_that_a_recording_refuses(self):
        for name, command in {
            "a": ["incident", "run", "INC-001"],
            "b": ["access", "run", "Tomas is locked out of the VPN", "--db", self.folder / "b.db"],
        }.items():
            live = quay(*command, "--max-output-tokens", 2, "--record", self.folder / name)
            played = quay(*command, "--recording", self.folder / name)
            self.assertIn("--max-output-tokens", live.out)
            self.assertIn("truncated", played.out)
            self.assertNotIn("--max-output-tokens", played.out + played.err)

    def test_settings_cannot_be_changed_and_two_models_are_never_mixed(self):
        self.record("a").complete("s", ["x"])
        before = self.file.read_bytes()
        for flags, words in [
            (["--recording", self.file, "--temperature", 1], "cannot be changed"),
            (["--record", self.file], "another model"),
            (["--recording", self.folder / "absent"], "absent"),
        ]:
            ran = quay(*AGENT, *flags)
            self.assertEqual(ran.code, 2)
            self.assertIn(words, ran.err)
        self.assertEqual(self.file.read_bytes(), before)

    def test_a_file_that_is_no_recording_is_refused_by_line_and_left_alone(self):
        self.record("a").complete("s", ["x"])
        good = self.file.read_text()
        for text, words in [
            ("My notes\n", "line 1"),
            ("[]\n", "line 1"),
            (good.replace('"format": 1', '"format": 2'), "newer release"),
            (good[:-20], "line 2"),
            (good + "7\n", "line 3"),
            (good.replace('"text": "a"', '"text": 1'), "text must be of type string"),
            (good.replace('"input_tokens": null', '"input_tokens": "9"'), "tokens must be"),
            (good.replace('"model": "scripted"', '"model": []'), "model must be"),
            (good + "[" * 100_000, "line 3"),
        ]:
            self.file.write_text(text)
            for flag in ("--record", "--recording"):
                ran = quay(*AGENT, flag, self.file)
                self.assertEqual((ran.code, self.file.read_text()), (2, text))
                self.assertIn(words, ran.err)

    def test_a_file_that_an_editor_saved_can_be_continued(self):
        self.record("a").complete("s", ["x"])
        self.file.write_text(self.file.read_text().strip(), "utf-8-sig", newline="\r\n")
        self.record("b").complete("s", ["y"])
        replay = Replay(str(self.file))
        self.assertEqual([replay.complete("s", [asked]).text for asked in "xy"], ["a", "b"])

    def test_a_full_disk_is_named_and_loses_no_earlier_reply(self):
        recorder = self.record("a", "b")
        recorder.complete("s", ["x"])
        before = self.file.read_bytes()

        @contextmanager
        def filling(path, mode):
            with open(path, mode) as file:
                yield file
                file.truncate(len(before) + 10)
            raise OSError(28, "No space left on device")

        with mock.patch.object(Path, "open", filling), self.assertRaises(OSError) as caught:
            recorder.complete("s", ["y"])
        self.assertEqual(caught.exception.filename, str(self.file))
        self.assertEqual(self.file.read_bytes(), before)
