"""Names that only programs written against an earlier release use. Today's code uses none.

Each function here is given a module that has just been imported, and puts its old names back.
moved.py calls them. They import what they need as they run, so that the rest cost nothing.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any


def _control(module: Any) -> None:
    """The first release ended a loop by raising the run's ending."""

    def step(self: Any, tool: str, arguments: object) -> Any:
        return _or_raise(self, self.take(tool, arguments))

    def ask(self: Any, system: str, messages: Sequence[Any], tools: Sequence[Any] = ()) -> Any:
        return _or_raise(self, self.ask_model(system, messages, tools))

    def recheck(self: Any) -> None:
        _or_raise(self, self.begin())

    module.Control.step, module.Control.ask, module.Control.recheck = step, ask, recheck


def _or_raise(control: Any, result: Any) -> Any:
    if control.ending:
        raise control.ending
    return result


def _tools(module: Any) -> None:
    """The releases' tools made their own checks, so a direct call to one meets the guards."""
    from functools import wraps
    from inspect import signature

    from project.access.contracts import TOOLS

    def unchecked(bare: Any) -> Any:
        @wraps(bare)
        def method(self: Any, *given: Any, **named: Any) -> Any:
            before, self.checked = self.checked, True
            try:
                return bare(self, *given, **named)
            finally:
                self.checked = before

        return method

    def checked(bare: Any) -> Any:
        @wraps(bare)
        def method(self: Any, *given: Any, **named: Any) -> Any:
            if self.checked:  # The guards have just been asked.
                return bare(self, *given, **named)
            _, *values = signature(bare).bind(self, *given, **named).arguments.items()
            tool, arguments = bare.__name__, dict(values)
            if tool == "call":
                tool, arguments = arguments.values()
            _insist(self, "CALLING", tool, arguments)
            result = unchecked(bare)(self, *given, **named)
            _insist(self, "ANSWERED", tool, arguments, getattr(result, "__dict__", result))
            return result

        return method

    def refuse_a_used_approval(self: Any) -> None:
        if self.approval and self.world.used_by(self.tenant, str(self.approval.proposal_digest)):
            raise module.halt("approval_used", "That approval was used by another run.")

    tools = module.Tools
    tools.checked, tools.attempt = False, unchecked(tools.attempt)
    tools.refuse_a_used_approval = refuse_a_used_approval
    for name in ("call", *TOOLS):
        setattr(tools, name, checked(getattr(tools, name)))


def _insist(tools: Any, when: str, tool: str, arguments: Any, result: Any = None) -> None:
    from project.access.guards import GUARDS, Call, When, ask, without

    guards = without("approval_fits") if tools.has_written() else GUARDS  # A repeat is harmless.
    if refusal := ask(guards, When[when], Call(tools, tool, arguments, result, free=True)):
        raise refusal


def _world(module: Any) -> None:
    """The releases' `restore` took a run's ID, and so do the subclasses written for them."""
    from contextvars import ContextVar
    from inspect import isfunction, signature

    held: ContextVar[Any] = ContextVar("ticket", default=None)  # while such a subclass has the ID

    def adapt(world: Any) -> None:
        own = vars(world).get("restore")
        if not isfunction(own):
            return
        takes_a_ticket = "ticket" in signature(own).parameters

        def restore(self: Any, proposal: Any, run_id: Any = None, *, ticket: Any = None) -> Any:
            ticket = ticket or run_id
            if isinstance(ticket, str):  # With no run at work, there is no revision to compare.
                ticket = held.get() or module.Ticket(proposal.tenant, ticket, None)
            token = held.set(ticket)
            try:
                return own(self, proposal, ticket if takes_a_ticket else ticket.run_id)
            finally:
                held.reset(token)

        world.restore = restore

    world, is_current = module.World, module.World._is_current
    adapt(world)
    world.__init_subclass__ = classmethod(adapt)
    world._is_current = lambda self, ticket: ticket.revision is None or is_current(self, ticket)


def _baseline(module: Any) -> None:
    module.normalize = lambda control, text: _or_raise(control, module._read(control, text))


def _prompts(module: Any) -> None:
    from project.access.contracts import halt
    from project.access.reasons import Reason

    def halt_on_a_question(text: str) -> None:
        if question := module.question_in(text):
            raise halt(Reason.UNCLEAR_REQUEST, question)

    module.halt_on_a_question = halt_on_a_question


def _desk(module: Any) -> None:
    from project.access.contracts import Halt

    todays_drive = module.drive

    def drive(control: Any, runner: Any) -> Any:
        def until_it_raises(control: Any) -> None:
            try:
                runner(control)
            except Halt as ending:
                control.conclude(ending)

        return todays_drive(control, until_it_raises)

    module.drive, module.LIMITS = drive, module.receipts.LIMITS


def _attachment(module: Any) -> None:
    def metric_of(near: Any, dimension: str) -> Any:
        after = module.metric_after(near, module.NO_FACTS) if dimension == "%" else None
        mention = after or module.metric_before(near, module.NO_FACTS)
        return (mention.families, mention.around) if mention else (set(), module.Context("", ""))

    module.metric_of = metric_of


def _cues(module: Any) -> None:
    def words(pattern: str) -> Any:
        """In these patterns "~3 " stands for `up_to(3)`."""
        spelled_out = re.sub(r"~(\d) ", lambda gap: module.up_to(int(gap[1])), pattern)
        return module.Cue(spelled_out, yes="", no="").regex

    module.words = words


def _stance(module: Any) -> None:
    from project.support import claim_strength

    def positions(answer: Any, incident: Any) -> list[str]:
        return [stand.position for stand in module.stands(answer, incident)]

    module.positions = positions
    for name in ("Link", "Strength", "claim_strength", "clauses", "links"):
        setattr(module, name, getattr(claim_strength, name))


def _source(module: Any) -> None:
    from project.course.syntax import functions

    def asserting_functions(folder: Any) -> Any:
        found = [functions(path.read_bytes()) for path in folder.glob("*.py")]
        return module.asserting(function for in_a_file in found for function in in_a_file)

    def defined_tests(path: Any) -> Any:
        tests = module.tests_among(functions(path.read_bytes()))
        return [(test.name, module.first_line(test)) for test in tests]

    module.asserting_functions, module.defined_tests = asserting_functions, defined_tests


def _exercises(module: Any) -> None:
    """Before there was a Course, there was one list of exercises."""

    def select_modules(modules: Any, exercise_id: Any = None) -> Any:
        from project.course.course_file import lab_course

        return lab_course().select(modules, exercise_id)

    def select(module: Any = None, exercise_id: Any = None) -> Any:
        return select_modules(None if module is None else [module], exercise_id)

    module.select, module.select_modules = select, select_modules
    module.all_exercises = lambda: tuple(select())
    module.all_bugs = lambda: {bug.name: bug for exercise in select() for bug in exercise.bugs}


def _submissions(module: Any) -> None:
    from project.course.intake.workbook import read_workbook

    def read_class(paths: Any, ignore: Any = None) -> Any:
        return [learner.submission for learner in module.read_download(paths, ignore).learners]

    module.read_class, module.read_workbook = read_class, read_workbook


def _access_command(module: Any) -> None:
    from project.cli.access_flags import DEFAULTS

    module.DEFAULTS = DEFAULTS


def _run_page(module: Any) -> None:
    from project.views.saving import save_page

    module.save_page = save_page


RETIRED: dict[str, Callable[[Any], None]] = {
    "project.access.baseline": _baseline,
    "project.access.control": _control,
    "project.access.desk": _desk,
    "project.access.prompts": _prompts,
    "project.access.tools": _tools,
    "project.access.world": _world,
    "project.classroom.submissions": _submissions,
    "project.cli.access": _access_command,
    "project.course.checking.source": _source,
    "project.course.exercises": _exercises,
    "project.incidents.evaluation.english.attachment": _attachment,
    "project.incidents.evaluation.english.cues": _cues,
    "project.incidents.evaluation.stance": _stance,
    "project.views.run_page": _run_page,
}
