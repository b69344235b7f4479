"""Drawing, shrinking and saving schedules, with no process."""

import json
import threading
import unittest
from itertools import islice
from unittest import mock

from project.lab.faults.history import Breach, Kind, Played
from project.lab.faults.judge import Judge
from project.lab.faults.saved import as_text, read_schedule
from project.lab.faults.schedules import (
    Change,
    Deliver,
    Fault,
    FaultKind,
    Lands,
    Point,
    Resume,
    Schedule,
)
from project.lab.faults.search import CANDIDATES, NOT_CONFIRMED, Search
from project.lab.tests.support import quay, scratch
from project.lab.trial.draws import lives
from project.lab.trial.stages import APPROVED, EXPIRE, PLAIN, READ, deliver
from project.lab.trial.trial import SEARCH, SHAPES
from project.lab.views.sequence import story_section
from project.lab.views.stories import story
from project.tests.trial.scripted import http, played
from project.tests.trial.test_rules import IN_FLIGHT, ORDERED, READS, READY, STOPS, orders, says

POINTS = [Point(name) for name in ("delivery", "read", "order", "check", "outcome")]
DRAW = lives(lambda schedule: POINTS)


def faults(schedule):
    return [f for step in schedule.steps if isinstance(step, Deliver) for f in step.faults]


def judged_by(fails):
    """In place of a program: a test of the schedule itself."""

    def play(new_subject, schedule, cancelled):
        breach = Breach("x", "") if fails(schedule) else None
        return Played(schedule, breach=breach, points=[POINTS])

    return mock.patch("project.lab.faults.judge.play", play)


class SearchTests(unittest.TestCase):
    def test_a_seed_gives_the_same_schedules_however_many_are_asked_for(self):
        short, long, other = (list(Search(*s).schedules(DRAW)) for s in [(1, 9), (1, 20), (2, 9)])
        self.assertEqual(short, long[:9])
        self.assertNotEqual([s.steps for s in short], [s.steps for s in other])

    def test_it_tries_more_pairs_than_chance_does(self):
        def pairs_tried(candidates):
            def draw(choose):
                for question in "abcdefgh":
                    choose(question, often=9, seldom=1)
                return Schedule("", "", [Deliver()], {"pairs": choose.pairs})

            with mock.patch("project.lab.faults.search.CANDIDATES", candidates):
                return set().union(*(s.setup["pairs"] for s in Search(1, 30).schedules(draw)))

        self.assertGreater(len(pairs_tried(CANDIDATES)), len(pairs_tried(1)))

    def test_a_failure_is_shrunk_to_what_causes_it(self):
        def fails(schedule):
            is_late = any(fault.lands is Lands.LATE for fault in faults(schedule))
            return is_late and EXPIRE in schedule.steps

        with judged_by(fails):
            result = SEARCH.run(Judge(None), lives)
        (failure,) = result.failures
        self.assertEqual((len(failure.schedule.steps), len(faults(failure.schedule))), (2, 1))
        self.assertEqual((result.tally, result.remark), (f"1 of {len(result.played)}", ""))

    def test_a_failure_that_does_not_come_again_still_fails_and_says_so(self):
        once = iter([True])
        with judged_by(lambda schedule: schedule.name == "seed-1-3" and next(once, False)):
            result = SEARCH.run(Judge(None), lives)
        self.assertEqual((result.status, result.remark), ("failed", NOT_CONFIRMED))

    def test_a_failure_during_the_judges_own_pause_is_played_again(self):
        clock, once = [0], iter([True])

        def hangs_while_suspended(schedule):
            clock[0] += 22 * (suspended := next(once, False))
            return suspended

        with judged_by(hangs_while_suspended), mock.patch("project.lab.faults.judge.time") as time:
            time.monotonic = lambda: clock[0]
            self.assertIsNone(Judge(None).play(Schedule("one", "", [])).breach)


class OrderTests(unittest.TestCase):
    STALLED = Schedule("stalled", "", [Deliver(faults=[Fault(POINTS[0], FaultKind.STALL)])])
    QUICK = tuple(Schedule(str(number), "", []) for number in range(30))

    def test_schedules_that_wait_for_a_timeout_hold_up_no_other_and_keep_their_places(self):
        last_has_begun = threading.Event()

        def waits_in_vain(schedule):
            if schedule is self.QUICK[-1]:
                last_has_begun.set()
            return schedule is self.STALLED and not last_has_begun.wait(10)

        schedules = [self.QUICK[0], self.STALLED, self.STALLED, *self.QUICK[1:]]
        with judged_by(waits_in_vain):
            found = [(p.schedule, p.breach) for p in Judge(None, at_once=2).play_all(schedules)]
        self.assertEqual(found, [(schedule, None) for schedule in schedules])

    def test_one_at_a_time_means_one_even_if_it_waits(self):
        threads = set()
        with judged_by(lambda schedule: threads.add(threading.current_thread())):
            list(Judge(None, at_once=1).play_all([*self.QUICK, self.STALLED]))
        self.assertEqual(len(threads), 1)

    def test_a_schedule_that_is_already_queued_can_be_skipped(self):
        begun = []
        with judged_by(begun.append):
            found = list(Judge(None, at_once=1).play_all(self.QUICK, skip=lambda _: len(begun) > 2))
        self.assertEqual([each.schedule for each in found], list(self.QUICK[:3]))


class SavedTests(unittest.TestCase):
    def test_every_drawn_schedule_comes_back_from_its_file(self):
        path = scratch(self) / "saved.json"
        for schedule in islice(SEARCH.schedules(DRAW), 40):
            path.write_text(as_text(schedule, "museum"), "utf-16", newline="\r\n")
            back = read_schedule(path, SHAPES)
            self.assertEqual(as_text(back, "museum"), as_text(schedule, "museum"))

    def test_a_wrong_file_is_refused_with_its_place(self):
        path = scratch(self) / "saved.json"
        tear = {"at": "read", "what": "tear", "detail": "x"}
        for saved, cause in [
            ({"format": 2, "steps": []}, "not in format 1"),
            ([], "object"),
            ({"steps": [{"change": "rain"}]}, "change"),
            ({"steps": [{"change": "wait"}]}, "detail"),
            ({"steps": [{"deliver": {}, "faults": [tear]}]}, "detail"),
            ({"steps": [{"deliver": {"card": {}}}]}, "request_id"),
            ({"steps": [], "subject": "crashtest"}, "subject"),
        ]:
            path.write_text(json.dumps(saved))
            ran = quay("trial", "--replay", path, "--", "unused")
            self.assertEqual(ran.code, 2)
            self.assertRegex(ran.err, f"saved.json cannot be read.*{cause}")


class DirectorTests(unittest.TestCase):
    def test_a_change_waits_until_every_copy_has_ended(self):
        held = [deliver(Fault(READ, FaultKind.SLOW_REPLY)), READS, READY[2]]
        result = played(*held, *held, PLAIN, says("unknown"), Change("wait", 1))
        begun = [event.data["beside"] for event in result.history if event.kind is Kind.BEGIN]
        self.assertEqual((result.breach, begun), (None, [[], [1], [1, 2]]))
        self.assertEqual([event.kind for event in result.history[-2:]], [Kind.END, Kind.CHANGE])


class PageTests(unittest.TestCase):
    def guilty(self, *story):
        page = story_section(played(*story), "", "").partition("<svg")[2].partition("</svg>")[0]
        self.assertEqual(page.count("guilty"), 1)
        return page.partition("guilty")[2].partition("</g>")[0]

    def test_only_what_is_to_blame_is_red(self):
        self.assertIn("exits with", self.guilty(PLAIN, READS))
        self.assertIn("PUT /: there is no", self.guilty(PLAIN, READS, http("PUT", "/")))
        self.assertIn("reports stopped", self.guilty(PLAIN, READS, STOPS))

    def test_a_long_story_keeps_what_matters_in_its_middle(self):
        asks = [http("GET", "/orders?request_id=AUDIT-001")] * 100
        text = story(played(*IN_FLIGHT, APPROVED, *asks, orders("new"), *asks, ORDERED))
        self.assertRegex(text, "(?s)left out.*key B.*ORD-2 lands.*left out")
        self.assertLess(text.count("\n"), 40)

    def test_a_landing_is_linked_to_its_request(self):
        late = self.guilty(*IN_FLIGHT, APPROVED, orders("new"), ORDERED, Resume.LATE)
        self.assertRegex(late, 'class="link".*ORD-1')
