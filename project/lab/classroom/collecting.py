"""Read what was handed in, and decide which of a report's learners it stands for.

A run of the whole class replaces them. Any smaller run updates its own learners alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from project.lab.checker.exercises import NO_MODULE, Course
from project.lab.classroom import updates
from project.lab.classroom.class_list import Person
from project.lab.classroom.directory import Directory
from project.lab.classroom.roster import apply_roster, has_handed_in
from project.lab.classroom.stored import Stored
from project.lab.classroom.submissions import Download, Learner, read_attempt, read_download


@dataclass(frozen=True)
class Collection:
    """What one run of `compare` was given."""

    paths: list[Path]
    course: Course
    modules: list[int]  # none, if they were not named
    people: list[Person]
    zip_encoding: str = ""

    def points(self, modules: Sequence[int]) -> dict[str, float]:
        return {e.id: self.course.points(e) for e in self.course.select(modules)}

    def download(self, paths: Sequence[Path]) -> Download:
        download = read_download(paths, zip_encoding=self.zip_encoding, course=self.course)
        if self.people:
            download.learners = apply_roster(download.learners, self.people, download.unused)
        return download


def collect(given: Collection, earlier: Stored | None) -> Stored:
    """The report's class from now on. Whoever has no verdicts in it is to be checked."""
    download = given.download(given.paths)
    arrived = list(filter(has_handed_in, download.learners))
    if earlier and not _is_the_whole_class(given, len(arrived), earlier):
        _require_the_same_exercises(given, earlier)
        return _with_some_learners(given, earlier, replace(download, learners=arrived))

    chosen = given.course.select(given.modules)
    modules = sorted({exercise.module for exercise in chosen} - {NO_MODULE})
    is_the_same_work = bool(earlier and set(modules) & set(earlier.modules))
    before = earlier.entries if earlier else []
    entries = updates.whole_class(download.learners, before, is_the_same_work)
    sources = [str(path.resolve()) for path in given.paths]
    points, marks = given.points(modules), earlier.marks if earlier else []
    return Stored(entries, sources, download.layout, download.unused, modules, points, [], marks)


def collect_attempt(given: Collection, earlier: Stored | None, name: str) -> Stored:
    """The paths hold a new attempt by the learner who has this name or ID."""
    if earlier is None:
        raise ValueError("--learner updates a report, so compare the class into this --out first")
    _require_the_same_exercises(given, earlier)
    directory = Directory(earlier.entries)
    whose = directory.find(name) or directory.find("", name)
    if whose is None:
        labels = [learner.label for learner in earlier.learners]
        near = " or ".join(get_close_matches(name, labels, cutoff=0.4)) or "a name in marks.csv"
        raise ValueError(f"no one learner of this report has the name or ID {name!r}; try {near}")
    attempt = read_attempt(given.paths, whose, given.course, given.zip_encoding)
    return replace(
        earlier, entries=updates.one_attempt(attempt, given.paths, whose, earlier.entries)
    )


def _is_the_whole_class(given: Collection, arrived: int, earlier: Stored) -> bool:
    """It is read from where the class was, or is no smaller, or is another assignment."""
    sources = {Path(source) for source in earlier.sources if Path(source).exists()}
    if sources and sources <= {path.resolve() for path in given.paths}:
        return True
    known = sum(map(has_handed_in, earlier.learners))
    has_other_modules = not set(given.modules) <= set(earlier.modules)
    if arrived > 1:
        return arrived >= known or has_other_modules
    return known == 1 and has_other_modules


def _require_the_same_exercises(given: Collection, earlier: Stored) -> None:
    modules = {exercise.module for exercise in given.course.exercises} & set(earlier.modules)
    if not set(given.modules) <= set(earlier.modules):
        covered = ", ".join(map(str, earlier.modules))
        why = f"it covers only module {covered}"
    elif given.points(sorted(modules)) != earlier.points:
        why = "it was made with other exercises or points, so give the same --course"
    else:
        return
    raise ValueError(
        f"this would update a part of the report, but {why}."
        " Or else compare the whole class, or choose a new --out"
    )


def _with_some_learners(given: Collection, earlier: Stored, download: Download) -> Stored:
    sources = [Path(source) for source in earlier.sources]
    paths = [path.resolve() for path in given.paths]
    apart = not all(any(path.is_relative_to(source) for source in sources) for path in paths)
    if not apart and len(sources) == 1:
        # Only the whole download says whose a part is, and what else is theirs.
        places = [path.relative_to(sources[0]).as_posix() for path in paths]
        theirs = [x for x in given.download(sources).learners if _is_from(x, places)]
        download = Download(earlier.layout, theirs, []) if theirs else download
    entries = updates.some_learners(download.learners, earlier.entries, apart)
    unused = list(dict.fromkeys(earlier.unused + download.unused))
    return replace(earlier, entries=entries, unused=unused)


def _is_from(learner: Learner, places: list[str]) -> bool:
    origins = updates.origins(learner.submission)
    return any(f"{origin}/".startswith(f"{place}/") for origin in origins for place in places)
