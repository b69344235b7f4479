"""Make one submission of a learner's files, where they may have handed in more than once.

The latest attempt that holds work is used, and so is an earlier one on other modules. Work that
is left behind in any other attempt is named.
"""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from project.lab.checker.exercises import Course
from project.lab.checker.intake.trees import Tree
from project.lab.checker.intake.workbook import Submission, Unused, gather, work_in
from project.lab.classroom.layouts import Item

EMPTY = "empty: no work was found in it"
UNREAD = "The submission could not be read."  # Its problem says why, so that is said once.


class Attempt(NamedTuple):
    label: str
    items: list[Item]
    submission: Submission
    work: set[str]


def submission_of(name: str, items: list[Item], course: Course) -> tuple[Submission, list[Item]]:
    """The submission, and the items that it was made from."""
    every_series: dict[str, dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
    account = Submission(name)  # of what is set aside
    places: dict[object, Item] = {}  # Two downloads may hold the same learner.
    handed_in = not all(item.not_used for item in items)  # If not, they need to hear why.
    for item in items:
        place = item.series, item.attempt, item.parts
        if item.not_used:
            account.unused.append(Unused(item.file.origin, item.not_used, routine=handed_in))
        elif twin := places.get(place):
            why = f"{twin.file.origin} has the same name, and was read instead."
            account.unused.append(Unused(item.file.origin, why, _are_copies(twin, item)))
        else:
            places[place] = item
            every_series[item.series][item.attempt].append(item)

    used: list[Item] = []
    for series in every_series.values():
        latest_first = [series[attempt] for attempt in sorted(series, reverse=True)]
        if len(latest_first) == 1:
            used += latest_first[0]
        else:
            used += _choose([_attempt(name, own, course) for own in latest_first], account)
    submission = _read(name, used, course)
    submission.unused.extend(account.unused)
    submission.notes.extend(account.notes)
    return submission, used


def _are_copies(one: Item, other: Item) -> bool:
    try:
        return one.file() == other.file()
    except ValueError:
        return False


def _read(name: str, items: list[Item], course: Course) -> Submission:
    tree: Tree = {item.parts: item.file for item in items}
    try:
        submission = gather(name, tree, course)
    except ValueError as error:
        unused = [Unused(item.file.origin, UNREAD, routine=True) for item in items]
        return Submission(name, problem=str(error), unused=unused, course=course)
    if any(path.rpartition("/")[2] != "__init__.py" for path in submission.files):
        return submission
    problem = next((u.why for u in submission.unused if re.match(r"[a-z ]+: ", u.why)), EMPTY)
    unused = [
        Unused(u.origin, UNREAD, routine=True) if u.why == problem else u for u in submission.unused
    ]
    return replace(submission, problem=problem, unused=unused)


def _attempt(name: str, items: list[Item], course: Course) -> Attempt:
    submission = _read(name, items, course)
    return Attempt(items[0].label, items, submission, work_in(submission))


def _choose(attempts: list[Attempt], account: Submission) -> list[Item]:
    """The items to use, from attempts that are listed latest first."""
    position = next((index for index, attempt in enumerate(attempts) if attempt.work), 0)
    best, earlier = attempts[position], attempts[position + 1 :]
    for later in attempts[:position]:
        why = later.submission.problem or EMPTY
        account.notes.append(f"A later attempt, {later.label}, could not be used ({why}).")
        _set_aside(later, "Its attempt holds no work that can be read.", account, routine=False)

    used, work, labels = list(best.items), set(best.work), [best.label]
    for attempt in earlier:
        if attempt.work and not _modules(attempt.work) & _modules(work):
            # A folder of its own, since two attempts may use the same names.
            folder = f"attempt {len(labels)}"
            used += [item._replace(parts=(folder, *item.parts)) for item in attempt.items]
            work |= attempt.work
            labels.append(attempt.label)
        elif lost := sorted(attempt.work - work):
            why = f"A later attempt replaced it, but lacks the earlier work in {', '.join(lost)}."
            places = [f"{attempt.submission.origins[path]}/" for path in lost]
            for item in attempt.items:
                holds_it = any(place.startswith(f"{item.file.origin}/") for place in places)
                account.unused.append(Unused(item.file.origin, why, routine=not holds_it))
        else:
            unread = attempt.submission.problem not in ("", EMPTY)
            _set_aside(attempt, "A later attempt replaced it.", account, routine=not unread)

    if len(labels) > 1:
        which = " and ".join(reversed(labels))
        account.notes.append(f"{which} hold different modules, so each was used.")
    elif position:
        account.notes.append(f"The latest attempt that holds work was used: {best.label}.")
    else:
        account.notes.append(f"The latest of {len(attempts)} attempts was used: {best.label}.")
    return used


def _set_aside(attempt: Attempt, why: str, account: Submission, routine: bool) -> None:
    for item in attempt.items:
        account.unused.append(Unused(item.file.origin, why, routine or item.file.clutter))


def _modules(paths: set[str]) -> set[str]:
    return {path.partition("/")[0] for path in paths}
