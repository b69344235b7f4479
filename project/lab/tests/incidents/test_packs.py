"""Evidence packs: resuming, freezing, verifying and honest figures."""

import csv
import json
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from unittest import mock

from project.incidents.packs.summary import _figure
from project.lab.tests.models.fakes import KEY, chat, flags, replies, serve
from project.lab.tests.support import quay, scratch
from project.models.offline import StandIn
from project.support.writing import locked

SMALL = ["--pattern", "augmented"]
TINY = [*SMALL, "--incident", "INC-001"]


class PackTests(unittest.TestCase):
    def setUp(self):
        self.out = scratch(self) / "pack"

    def benchmark(self, *more):
        return quay("incident", "benchmark", "--out", self.out, *more)

    def rows(self, folder=None):
        lines = ((folder or self.out) / "runs.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def summary(self):
        with (self.out / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def test_the_offline_matrix_is_frozen_and_says_what_it_is(self):
        ran = self.benchmark()
        self.assertEqual((ran.code, len(self.rows())), (0, 24))
        self.assertEqual({row["evaluation"]["stance"] for row in self.rows()}, {"aligned"})
        self.assertEqual({row["evaluation"]["grounding"]["score"] for row in self.rows()}, {1})
        top = (self.out / "report.html").read_text("utf-8").partition("<h2")[0]
        for caution in ("says nothing about real models", "one run a cell", "Saturated"):
            self.assertIn(caution, top)
        self.assertIn("frozen pack", self.benchmark().err)
        if shutil.which("sha256sum"):
            subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=self.out, check=True)

    def test_one_cells_cause_is_not_given_for_every_cell_with_its_status(self):
        designs = ["--pattern", "evaluator-optimizer", "--pattern", "agent"]
        shown = " ".join(self.benchmark("--model", "recorded", *designs).out.split())
        details = [row["detail"] for row in self.rows() if row["status"] == "budget_exhausted"]
        self.assertGreater(len(set(details)), 1)
        self.assertIn(f"did not finish: {len(details)} budget_exhausted, ", shown)
        self.assertIn(f"One that ended as budget_exhausted says: {details[0]}", shown)

    def test_an_unfinished_pack_with_an_edited_or_a_doubled_row_is_refused(self):
        self.benchmark(*SMALL)
        (self.out / "SHA256SUMS").unlink()
        row = self.rows()[0]
        for rows, words in [
            ([{**row, "cost": "free"}], "line 1 is damaged: its cost is 'free'"),
            ([{**row, "name": []}], "line 1 is damaged: its name is []"),
            ([row, row], "holds a cell twice"),
        ]:
            (self.out / "runs.jsonl").write_text("".join(json.dumps(r) + "\n" for r in rows))
            ran = self.benchmark(*SMALL)
            self.assertEqual(ran.code, 2)
            self.assertIn(words, ran.err)

    def test_verify_names_every_difference_and_rescore_refuses_them(self):
        self.benchmark(*SMALL)
        self.assertEqual(quay("incident", "verify", self.out).code, 0)
        (self.out / "runs.jsonl").write_text("{}\n")
        (self.out / "summary.csv").unlink()
        (self.out / "deep").mkdir()
        (self.out / "deep/.extra").touch()
        ran = quay("incident", "verify", self.out)
        expected = "changed: runs.jsonl\nmissing: summary.csv\nadded: deep/.extra\n"
        self.assertEqual((ran.code, ran.out), (1, expected))
        self.assertEqual(quay("incident", "rescore", self.out, "--out", scratch(self)).code, 1)
        (self.out / "SHA256SUMS").write_text("")
        self.assertEqual(quay("incident", "verify", self.out).out, "changed: SHA256SUMS\n")

    def test_an_interrupted_pack_resumes_without_paying_twice(self):
        real, calls = StandIn.complete, []

        def complete(*arguments):
            calls.append(1)
            if len(calls) == 3:
                raise KeyboardInterrupt
            return real(*arguments)

        with mock.patch.object(StandIn, "complete", complete):
            self.assertEqual(self.benchmark(*SMALL).code, 1)
            with (self.out / "runs.jsonl").open("a") as file:
                file.write('{"torn')
            self.assertIn("never pooled", self.benchmark(*SMALL, "--max-output-tokens", 999).err)
            self.assertEqual(self.benchmark(*SMALL).code, 0)
        self.assertEqual((len(calls), len(self.rows())), (5, 4))

    def test_the_cost_cap_holds_when_the_command_is_run_again(self):
        priced = [*SMALL, "--price-in", 1, "--price-out", 1, "--max-cost"]
        for _ in range(2):
            self.assertEqual(self.benchmark(*priced, 0.005).code, 1)
            self.assertEqual(len(self.rows()), 2)
        self.assertEqual(self.benchmark(*priced, 1).code, 0)
        self.assertEqual(quay("incident", "verify", self.out).code, 0)
        self.out = scratch(self)
        self.assertIn("both prices", self.benchmark("--max-cost", 1).err)

    def test_a_cap_reached_in_the_judge_keeps_the_answer_and_leaves_the_pack_open(self):
        server, judge = serve(self, replies(chat("Odd words."))), scratch(self) / "judge.toml"
        judge.write_text('[[bundle]]\nprovider = "offline"\nprice_in = 1000\nprice_out = 1000')
        call = [*SMALL, "--incident", "INC-001", *flags("chat", server), "--judge", judge]
        call += ["--price-in", 1, "--price-out", 1, "--max-cost"]
        self.assertEqual([self.benchmark(*call, cap).code for cap in (1, 99)], [1, 0])
        self.assertEqual(
            (len(server.seen), self.rows()[0]["evaluation"]["judge"]["status"]), (1, "ok")
        )

    def test_failures_are_availability_and_model_text_stays_text(self):
        wild = chat(f"<img src=x> The deployment caused it. Latency hit 9999 ms. {KEY}")
        script = (
            wild,
            (429, {}),
            chat("cut", finish_reason="length"),
            chat("No numbers.", usage=None),
        )
        self.benchmark(*SMALL, *flags("chat", serve(self, replies(*script))), "--retries", 0)
        (row,) = self.summary()
        keys = [
            "finished",
            "unfinished",
            "grounding",
            "grounding_n",
            "overclaimed",
            "input_tokens_n",
        ]
        expected = ["2", "1 rate_limited, 1 truncated", "", "0", "0.5", "1"]
        self.assertEqual([row[key] for key in keys], expected)
        self.assertNotIn("<img", (self.out / "report.html").read_text("utf-8"))
        self.assertFalse([path for path in self.out.iterdir() if KEY.encode() in path.read_bytes()])

    def test_bundles_from_a_file_with_repeats_a_judge_and_differing_routes(self):
        said = [chat("security"), chat("Odd words."), chat("UNSUPPORTED")]
        server, file, judge = serve(self, replies(*said * 2)), *(scratch(self) / n for n in "ab")
        judge.write_text('[[bundle]]\nprovider = "offline"\n', "utf-16")
        other = (
            f'[[bundle]]\nname = "=x"\nprovider = "chat"\nmodel = "m"\nbase_url = "{server.url}"'
        )
        file.write_text(judge.read_text("utf-16") + other)
        cells = ["--pattern", "routing", "--incident", "INC-001", "--repeat", 2]
        self.benchmark(*cells, "--bundles", file, "--judge", judge, "--escalate")
        self.assertEqual(
            [row["evaluation"]["judge"]["self_judged"] for row in self.rows()], [True, False] * 2
        )
        self.assertEqual(
            [(row["bundle"], row["aligned_low"][:4]) for row in self.summary()],
            [("offline/stand-in", "0.34"), ("'=x", "0.0")],
        )
        self.assertIn("bundles differ", (self.out / "report.html").read_text("utf-8"))

    def test_a_bad_bundle_file_is_named(self):
        file, table = scratch(self) / "bundles.toml", '[[bundle]]\nprovider = "offline"\n'
        for text in (
            "",
            "[[bundle",
            "bundle = [1]",
            table * 2,
            table + "key = 1",
            table + "retries = -1",
        ):
            file.write_text(text)
            self.assertIn("bundles.toml: ", self.benchmark("--bundles", file).err)
        self.assertFalse(self.out.exists())

    def test_a_format_one_pack_verifies_and_is_rescored_with_no_model(self):
        old = Path(__file__).parents[1] / "data/pack-format-1"
        self.assertEqual(quay("incident", "verify", old).code, 0)
        with mock.patch.object(StandIn, "complete", side_effect=AssertionError):
            self.assertEqual(quay("incident", "rescore", old, "--out", self.out).code, 0)
        self.assertEqual([r["answer"] for r in self.rows()], [r["answer"] for r in self.rows(old)])
        self.assertEqual(quay("incident", "verify", self.out).code, 0)

    def test_the_report_shows_each_cells_verdicts_and_links_each_count_to_them(self):
        said = ["The pool cut caused it."] * 4 + ["A leak caused it. It was bad."]
        server = serve(self, replies(*map(chat, [*said[:4], "deployment", said[4]])))
        designs = [*SMALL, "--pattern", "chaining", "--pattern", "routing"]
        ran = self.benchmark(*designs, "--incident", "INC-002", *flags("chat", server))
        self.assertIn("0 values and 1 sentence unchecked", ran.out)
        self.assertEqual([row["unchecked_sentences"] for row in self.summary()][1:], ["0.0", "1.0"])
        report = (self.out / "report.html").read_text("utf-8")
        [anchor] = re.findall(r'href="#([^"]*)"[^>]*>wrong cause: 1<', report)
        cells = report.partition(f'id="{anchor}"')[2].partition("</section>")[0]
        self.assertRegex(cells, r'<details class="[^"]*wrong_cause.*A leak caused it')
        self.assertIn("which the evidence confirms: the smaller pool in v3.8.0", cells)
        self.assertIn("aligned (as certain as the evidence)", cells)
        for target in re.findall(r'href="#([^"]*)"', report):
            self.assertEqual(report.count(f'id="{target}"'), 1, target)
        self.assertNotRegex(report.partition("<h2>Routes")[0], r"n=1|\d\.\d{4}")

    def test_a_design_has_no_grounding_figure_while_one_of_its_answers_went_unread(self):
        said = ["Errors hit 4.8%.", "Errors hit 4.8%. It was bad. Dogs barked."]
        server = serve(self, replies(*map(chat, said)))
        self.benchmark(*TINY, "--repeat", 2, *flags("chat", server))
        self.assertEqual([r["evaluation"]["grounding"]["score"] for r in self.rows()], [1, None])
        self.assertEqual(self.summary()[0]["grounding"], "")

    def test_wilsons_interval(self):
        figure = _figure([True] * 2 + [False] * 8, intervals=True)
        self.assertEqual([round(value, 3) for value in figure], [0.2, 10, 0.057, 0.51])

    def test_a_second_benchmark_in_one_folder_is_refused_until_the_first_ends(self):
        with locked(self.out):
            self.assertIn("another command", self.benchmark(*TINY).err)
        self.assertEqual(self.benchmark(*TINY).code, 0)

    def test_a_changed_key_in_an_unfinished_pack_is_named(self):
        self.benchmark(*TINY)
        (self.out / "SHA256SUMS").unlink()
        runs = self.out / "runs.jsonl"
        runs.write_text(runs.read_text().replace('"stance"', '"stanse"'))
        ran = self.benchmark(*TINY)
        self.assertEqual((ran.code, "runs.jsonl" in ran.err), (2, True))

    def test_a_key_that_an_unfinished_packs_manifest_has_lost_is_named(self):
        self.benchmark(*TINY)
        (self.out / "SHA256SUMS").unlink()
        manifest = self.out / "manifest.json"
        manifest.write_text(manifest.read_text().replace('"judge": null,', ""))
        ran = self.benchmark(*TINY)
        self.assertEqual((ran.code, "judge" in ran.err), (2, True))

    def test_no_output_is_written_into_a_frozen_pack(self):
        self.benchmark(*TINY)
        for command in ("audit --html", "access cases --out", "job start A --db"):
            for name in ("report.html", "new", "deeper/new"):
                ran = quay(*command.split(), self.out / name)
                self.assertEqual(ran.code, 2, ran.err)
                self.assertRegex(ran.err, "frozen pack|report.html: file is not a database")
        self.assertEqual(quay("incident", "verify", self.out).code, 0)

    def test_a_store_that_lies_in_a_frozen_pack_still_opens(self):
        self.benchmark(*TINY)
        store = scratch(self) / "jobs.db"
        quay("job", "start", "A", "--db", store)
        moved = store.rename(self.out / store.name)
        self.assertEqual(quay("job", "show", "A", "--db", moved).code, 0)

    def test_a_file_managers_own_files_block_nothing(self):
        self.out.mkdir()
        (self.out / ".DS_Store").touch()
        self.assertEqual(self.benchmark(*TINY).code, 0)
        (self.out / "Thumbs.db").touch()
        self.assertEqual(quay("incident", "verify", self.out).code, 0)

    def test_a_judge_whose_every_call_fails_is_named_and_fails_the_command(self):
        server, judge = serve(self, replies(chat("Odd words."))), scratch(self) / "judge.toml"
        vague = serve(self, replies(chat("Who knows?")))
        judge.write_text(
            f'[[bundle]]\nprovider = "chat"\nmodel = "j"\nbase_url = "{flags("chat", vague)[-1]}"'
        )
        ran = self.benchmark(*TINY, *flags("chat", server), "--judge", judge)
        self.assertEqual((ran.code, "The judge failed on 1" in ran.out + ran.err), (1, True))
