"""The child process that runs a learner's tests: on the real code, then on each bug.

It notes its progress, so that the parent can say where it was if it never finishes.
"""

import json
import marshal
import os
import re
import sys
import traceback
import unittest
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from project.lab.checker.anchors import LostAnchor
from project.lab.checker.bugs import PRECOMPILED, Bug, Harmless, forget, modules_in
from project.lab.checker.checking import rounds, styles
from project.lab.checker.checking.source import ASSERTS
from project.lab.places import PACKAGE

ADVICE = {
    "takes 0 positional arguments": "; a test method needs (self)",
    "EOFError": "; input() has nobody to answer it here",
    "SystemExit": "; remove sys.exit() and any bare unittest.main()",
    "No module named 'pytest'": f"; {styles.NO_PYTEST}",
}
MOST_NAMED = 5  # of the tests that fail on the real code
TOUCHY = "fails on the real code when that is run again with a harmless change"
IMPORTED = "is imported or inherited"
BORROWS = "runs one of the lab's own tests"
ANOTHER_PROCESS = (
    "Your tests start another process. Here that runs in a copy of the workbook, without the"
    " clone's files beside it. It finds the lab and its planted bugs only as"
    " [sys.executable, '-m', 'project', ...], with the environment left as it is."
)


class Rejected(Exception):
    """The tests cannot be judged. The message is for the learner."""


class BrokenImport(Rejected):
    """The top of a test file raised."""


def main() -> None:
    scratch = Path.cwd()
    plan = json.loads((scratch / "plan.json").read_text(encoding="utf-8"))
    PRECOMPILED.update(marshal.loads((scratch / "planted.bin").read_bytes()))
    workbook = scratch / "work" / "workbook"
    folder = workbook / plan["folder"]
    sys.path += [*map(str, [workbook.parent, workbook, folder, PACKAGE]), *plan["packages"]]
    for name in plan["other_names"]:  # what the learner's imports call the workbook's folder
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(workbook)]
    rounds.reach_other_processes(scratch)
    launches = _listen_for_launches()
    ours = set(modules_in(PACKAGE))
    for number, wanted in enumerate(plan["trials"]):
        forget(modules_in(PACKAGE).keys() - ours)  # in case the last trial patched a lesson
        os.chdir(workbook.parent)
        launches.clear()
        trial = Trial(folder, wanted["files"], set(plan["asserting"]), plan["seconds"], scratch)
        trial.copied, trial.defined = set(plan["copied"]), wanted["defined"]
        trial.use_pytest, trial.vacuous = wanted["use_pytest"], wanted["vacuous"]
        trial.long_shot = wanted["long_shot"]
        try:
            report = trial.judge([_in_the_copy(Bug(**bug), folder) for bug in wanted["bugs"]])
        except LostAnchor as error:
            report = {"lab_fault": str(error)}
        except (Rejected, ValueError) as error:
            report = {"problem": str(error)}
        except Exception as error:  # such as a TestCase with an __init__ of its own
            report = {"problem": f"The tests could not be set up: {error!r}"[:300]}
        if launches:
            report["caveat"] = ANOTHER_PROCESS
        rounds.clear_the_output(plan["max_output"])
        rounds.report(scratch, trial=number, **report)
    os._exit(0)  # Do not wait for threads that a test left running.


def _in_the_copy(bug: Bug, folder: Path) -> Bug:
    """An instructor's own code is tested where the learner imports it: in the workbook."""
    return replace(bug, file=str(folder / Path(bug.file).name)) if os.path.isabs(bug.file) else bug


def _listen_for_launches() -> list[str]:
    """A list that grows whenever this process starts another."""
    launches: list[str] = []

    def listen(event: str, arguments: object) -> None:
        if event in ("subprocess.Popen", "os.system"):
            launches.append(event)

    sys.addaudithook(listen)
    return launches


class Trial:
    def __init__(
        self,
        folder: Path,
        files: list[str],
        asserting: set[str],
        seconds: float,
        notes: Path | None = None,
    ) -> None:
        self.folder, self.files, self.seconds = folder, files, seconds
        self.notes = notes or folder.parent
        # What the parent read from the source:
        self.asserting = asserting
        self.copied: set[str] = set()  # functions that are the lab's own tests, as "name:line"
        self.defined: list[tuple[str, int]] = []
        self.use_pytest = self.vacuous = False
        self.long_shot = False  # Only a pass is of interest, so one survivor settles it.
        # What running them shows:
        self.ignored: dict[str, str] = {}  # test name -> why it earns nothing
        self.found: set[tuple[str, int | None]] = set()  # each test's name, and line if known

    def judge(self, bugs: list[Bug]) -> dict[str, Any]:
        try:
            return self._judge(bugs)
        except Rejected:
            for bug in bugs:  # If the lab was edited, that may be why. Then this raises instead.
                bug.trees()
            raise

    def _judge(self, bugs: list[Bug]) -> dict[str, Any]:
        self.require_a_pass()
        if self.long_shot and not all(map(self.catches, bugs)):
            return {"survivors": [bug.name for bug in bugs], "ignored": self.ignored}
        survivors = [bug.name for bug in bugs if not self.catches(bug)]
        if len(survivors) == len(bugs):
            return {"survivors": survivors, "ignored": self.ignored}
        # A test that fails here notices something other than behaviour, so it caught nothing.
        if touchy := [name for name, _ in self.run(Harmless(bugs)).failed]:
            self.ignored |= dict.fromkeys(touchy, TOUCHY)
            self.require_a_pass()
            survivors = [bug.name for bug in bugs if not self.catches(bug)]
        return {"survivors": survivors, "ignored": self.ignored}

    def require_a_pass(self) -> None:
        result = self.run_without_borrowers()
        failures: dict[str, str] = {}
        for name, trace in result.failed:
            failures.setdefault(name, f"{name} fails on the real code: {self.explain(trace)}")
        if failures:
            more = (
                [f"So do {len(failures) - MOST_NAMED} more."] if len(failures) > MOST_NAMED else []
            )
            raise Rejected("\n".join([*list(failures.values())[:MOST_NAMED], *more]))
        self.ignored |= dict.fromkeys(result.skips, "is skipped")
        # Only the first few are shown, and those that the learner wrote matter most.
        self.ignored = dict(sorted(self.ignored.items(), key=lambda item: item[1] == IMPORTED))
        for name, line in self.defined:
            if not {(name, line), (name, None)} & self.found:
                why = "was never run (wrong indentation, or a name used twice?)"
                self.ignored[f"{name} on line {line}"] = why
        if not result.passes:
            reasons = "; ".join(f"{name} {why}" for name, why in list(self.ignored.items())[:5])
            raise Rejected(
                f"No test of your own ran: {reasons or 'none was found'}. Write a function or a"
                " method named test_..., with an assertion in it."
            )

    def run_without_borrowers(self) -> "Outcome":
        """Run on the real code, and again without each test that is seen to borrow."""
        rounds.borrowings(self.notes)  # Any that are left are another trial's.
        while True:
            result = self.run(None)
            activities = rounds.borrowings(self.notes)
            if not activities:
                return result
            for activity in sorted(activities):
                doing, _, name = activity.partition(" ")
                if doing != "running" or self.ignored.get(name) == BORROWS:
                    raise Rejected(
                        f"{name} {BORROWS} as it is set up, so it earns nothing. Remove that part."
                    )
                self.ignored[name] = BORROWS

    def catches(self, bug: Bug) -> bool:
        try:
            traces = [trace for _, trace in self.run(bug).failed]
        except BrokenImport as error:  # The cards may be run at the top of the file.
            traces = [] if self.vacuous else ["".join(traceback.format_exception(error.__cause__))]
        except KeyboardInterrupt:  # A test's pretended crash got loose, which only the bug allows.
            return True
        return any(map(self._is_their_catch, traces))

    def run(self, bug: Bug | Harmless | None) -> "Outcome":
        round_ = f"with the planted {bug}" if bug else "on the real code"
        rounds.start_the_clock(self.notes, self.seconds, round_)
        outcome = Outcome(self.notes / "where.txt")
        outcome.failfast = isinstance(bug, Bug)
        with rounds.begin(bug, self.copied, self.notes):
            forget(modules_in(self.folder.parent))
            if self.use_pytest:
                styles.run_pytest(list(self._modules(outcome)), self._earns_nothing, outcome)
            else:
                unittest.TestSuite(self.own_tests(outcome)).run(outcome)
        return outcome

    def own_tests(self, outcome: "Outcome") -> Iterator[unittest.TestCase]:
        for module in self._modules(outcome):
            for name, function, case in styles.tests_in(module):
                if not self._earns_nothing(name, function):
                    yield case()

    def objection(self, name: str, method: Any) -> str | None:
        code = getattr(styles.function_behind(method), "__code__", None)
        if code is None or not code.co_filename.startswith(str(self.folder.parent)):
            return IMPORTED
        self.found.add((code.co_name, code.co_firstlineno))
        if code.co_name != name:  # A decorator may be hiding the function of that name.
            self.found.add((name, None))
        if f"{code.co_name}:{code.co_firstlineno}" in self.copied:
            return "is a copy of one of the lab's own tests (those in project/tests)"
        if getattr(method, "__unittest_skip__", False) or "skipTest" in code.co_names[:1]:
            return "is skipped"
        inside = code.co_names if code.co_name == "<lambda>" else ()  # It has no name to go by.
        asserts = self.asserting & {name, code.co_name, *inside} or any(map(ASSERTS.match, inside))
        return None if asserts else "asserts nothing"

    def explain(self, trace: str) -> str:
        """A traceback's message, and its last line in the learner's own files."""
        own = rf'File "{re.escape(str(self.folder.parent))}[^"]*?([^"/\\]+)", line (\d+)'
        places = re.findall(own, trace)
        _, framed, last = trace.rpartition('  File "')
        lines = [line for line in last.splitlines()[bool(framed) :] if line[:1].strip()]
        message = lines[0][:300] if lines else "an error"
        message += "".join(advice for sign, advice in ADVICE.items() if sign in message)
        return message + (" ({} line {})".format(*places[-1]) if places else "")

    def _modules(self, outcome: "Outcome") -> Iterator[ModuleType]:
        package = f"{self.folder.parent.name}.{self.folder.name}"
        for file in self.files:
            outcome.note(f"importing {file}")
            try:
                module = import_module(f"{package}.{file.removesuffix('.py')}")
            except BaseException as error:
                cause = self.explain(traceback.format_exc())
                raise BrokenImport(f"{file} cannot be imported: {cause}") from error
            yield module

    def _earns_nothing(self, name: str, function: Any) -> bool:
        if why := self.objection(name, function):
            self.ignored.setdefault(name, why)
        return bool(why) or self.ignored.get(name) in (TOUCHY, BORROWS)

    def _is_their_catch(self, trace: str) -> bool:
        """Not an import error, and not one of the lab's tests called from theirs."""
        copies = {entry.partition(":")[0] for entry in self.copied}
        for file, function in re.findall(r'File "([^"]*)", line \d+, in (\w+)', trace):
            theirs = file.startswith(str(self.folder.parent))
            if function in copies if theirs else function.startswith("test_"):
                return False
        return not re.search("^(Import|ModuleNotFound)Error", trace, re.M)


class Outcome(unittest.TestResult):
    def __init__(self, where: Path) -> None:
        super().__init__()
        self.where = where
        self.passes = 0
        self.failfast = True

    @property
    def failed(self) -> list[tuple[str, str]]:
        return [(_name(test), trace) for test, trace in self.errors + self.failures]

    @property
    def skips(self) -> list[str]:
        return [_name(test) for test, _ in self.skipped]

    def note(self, activity: str) -> None:
        rounds.add_line(self.where, activity)

    def startTest(self, test: unittest.TestCase) -> None:
        self.note(f"running {_name(test)}")

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passes += 1


def _name(test: unittest.TestCase) -> str:
    return test.id().split(" ")[0].rpartition(".")[2]
