"""Whose is a file that lies loose in a class's folder? Take the course's words out of its name.

owner("ada_lee_module1_predictions.ini")  ->  "ada_lee"
owner("answers_bo.md")                    ->  "bo"
owner("answers (1).md")                   ->  ""
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath

from project.lab.checker.exercises import Course
from project.lab.checker.intake.slots import TEXT_ENDINGS, slots_for, true_name
from project.lab.checker.intake.trees import File
from project.lab.checker.starters import is_untouched
from project.support.textfiles import MAX_BYTES, decode

SEPARATORS = "-_ .,"
# These say which piece of work, or which copy of it, and never whose.
WHICH_PIECE = re.compile(
    r"(?i)(?<![^\W_])((module|week|lab|hw|part)[-_ ]?\d\d?|[mv]\d|workbook|copy of)(?![^\W_])"
    r"|\(\d+\)"
)
# These may be part of a name, as in "My Tran", so they count only where they stand alone.
WHICH_COPY = re.compile(r"(?i)([-_ .]*(my|copy|old|new|backup|draft|final))*")


def owner(name: str, course: Course) -> str:
    stem = PurePosixPath(true_name(name)).stem
    before, after = stem, ""
    if work := work_word(stem, course):
        before, after = stem[: work.start()], re.sub(r"^[-_ ]*\d\d?$", "", stem[work.end() :])
    sides = [WHICH_PIECE.sub("", side).strip(SEPARATORS) for side in (before, after)]
    return " ".join(side for side in sides if not WHICH_COPY.fullmatch(side))


def work_word(name: str, course: Course) -> re.Match[str] | None:
    """Where a file's name says which exercise it holds."""
    return _exercise_names(course).search(name) or re.search(r"(?i)(?<![^\W_])test_\w+", name)


def owners(
    files: dict[str, File], among_others: bool, in_a_class: bool, course: Course
) -> dict[str, str]:
    """Each file's owner, spelled one way. A file that is nobody's is left out.

    Two files with work on the same exercise are rivals. Rivals share an owner only if their
    names spell that owner alike, since a row too many is better than a learner too few.
    `among_others` says that learners' folders or archives lie beside these files, and
    `in_a_class` that those are not all one learner's.
    """
    work = {name: _work_in(name, file, course) for name, file in files.items()}
    written = {name: owner(name, course) for name in files if work[name] or work_word(name, course)}
    unsigned = [name for name in written if not written[name]]
    contested = are_rivals(work.values())
    if unsigned and not contested and not among_others:
        return {}  # Together they make one workbook.

    groups: dict[tuple[str, ...], list[str]] = {}
    for name in written:
        if written[name]:
            groups.setdefault(_words(written[name]), []).append(name)
    found: dict[str, str] = {}
    for names in groups.values():
        rivals = are_rivals(work[name] for name in names)
        found |= {name: written[name if rivals else names[0]] for name in names}
    nameless = [name for name in unsigned if work[name] and (contested or in_a_class)]
    rivals = are_rivals(work[name] for name in nameless)
    found |= {name: name if rivals else nameless[0] for name in nameless}

    for name in sorted(files.keys() - written.keys()):  # such as ada_essay.docx
        words = _words(name)
        known = [start for start in groups if start and words[: len(start)] == start]
        if known:
            found[name] = found[groups[max(known, key=len)][0]]
    return found


def are_rivals(work: Iterable[set[str]]) -> bool:
    """Whether two of these sets of a workbook's files have one in common."""
    return any(count > 1 for count in Counter(slot for slots in work for slot in slots).values())


def _work_in(name: str, file: File, course: Course) -> set[str]:
    """The workbook's files that this one holds work for."""
    ending = PurePosixPath(true_name(name)).suffix.lower()
    if ending not in TEXT_ENDINGS or file.size > MAX_BYTES:
        return set()
    try:
        text = decode(file(), name)
    except ValueError:
        return set()
    slots = slots_for(name, text, None, course)
    if not slots and ending == ".py" and "def test" in text and not work_word(name, course):
        return {"tests under a name of their own"}
    return {slot for slot in slots if not is_untouched(slot, text, course)}


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold()))


@cache
def _exercise_names(course: Course) -> re.Pattern[str]:
    stems = sorted({PurePosixPath(path).stem for path in course.by_path}, reverse=True)
    return re.compile(rf"(?i)(?<![^\W_])({'|'.join(stems)})(?![a-z])")
