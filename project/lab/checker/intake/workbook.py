"""One learner's workbook, gathered from whatever they saved. It is read, and never modified.

A file that may hold work ends in the submission's `files`, or in its `unused` with a reason.
Where several attempts hold the same file, the latest one with work in it is read.
An answer or a predicted case that it lacks is then looked for in the earlier ones.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from project.lab.checker.course_file import lab_course
from project.lab.checker.exercises import Course, Unreadable, require_known_format
from project.lab.checker.intake import naming, trees
from project.lab.checker.intake.naming import MODULE, module_of, path_of, paths_named, spellings
from project.lab.checker.intake.trees import ARCHIVE, File, Parts, Tree
from project.lab.checker.starters import is_untouched
from project.lab.checker.syntax import python_text
from project.lab.places import SOLUTIONS
from project.support.textfiles import MAX_BYTES, decode

# For one attempt. What is never read does not count.
MAX_FILES = 5_000
MAX_TEXT_BYTES = 5_000_000
MAX_ARCHIVES = 30
TEXT_ENDINGS = (".md", ".txt", ".ini", ".cfg", ".py", ".json", ".csv", ".toml", ".js", ".sql", "")
NEVER_RUN = ("answers.md", "predictions.ini")
# A learner's copy of a lesson's code would be tested in place of the real code and its bugs.
NEVER_HELPERS = {"workflow.py", "engine.py", "checkpoints.py", *NEVER_RUN}

EMPTY = "empty: no work was found in it"
NONE_READ = "not read: none of its files is one that the lab can check"
NOT_WORK = "No exercise has a file of that name there. Copy any work into the exercise's own file."
NOT_TEXT = "Only plain text is read. Copy any work into the exercise's own file."
MISPLACED = "It is not in its own module's folder. Move it there."


@dataclass(frozen=True)
class Submission:
    name: str
    files: dict[str, bytes] = field(default_factory=dict)  # by "module1/answers.md"
    problem: str = ""  # why nothing could be read
    origins: dict[str, str] = field(default_factory=dict)  # where each of `files` was found
    unused: dict[str, str] = field(default_factory=dict)  # why not, by where each was found
    notes: list[str] = field(default_factory=list)  # how it was read, where that is not obvious
    course: Course = field(default_factory=lab_course, repr=False)  # what it was read for
    earlier: dict[str, list[bytes]] = field(default_factory=dict)  # by path, the latest first

    def versions(self, path: str) -> list["Submission"]:
        """This, and then this with each earlier attempt's file at that path."""
        earlier = self.earlier.get(path, [])
        return [self, *(replace(self, files=self.files | {path: data}) for data in earlier)]

    def text(self, path: str) -> str:
        return _decoded(self.files.get(path, b""), path)

    @property
    def overlooked(self) -> list[str]:
        return [f"{origin} was not read. {why}" for origin, why in self.unused.items()]

    @property
    def remarks(self) -> list[str]:
        """All that a learner's feedback says of how their files were read."""
        if not self.problem:
            return self.notes + self.overlooked
        others = [note for note in self.overlooked if self.problem not in note]
        return [f"Nothing could be checked: {self.problem}.", *others]

    def unread(self, module: int) -> list[str]:
        """Each file that was not read, and that might be work on this module."""

        def might_be(parts: Parts) -> bool:
            named = [self.course.by_path[p].module for p in paths_named(parts[-1], self.course)]
            folder = module_of(parts)[0]
            return folder in (None, module) or (module in named and folder not in named)

        return [origin for origin in self.unused if might_be(tuple(origin.split("/")))]


class Saved(NamedTuple):
    """One file of text that a learner saved."""

    attempt: int
    parts: Parts
    origin: str
    data: bytes


def read_workbook(path: Path, course: Course | None = None) -> Submission:
    """A learner's own workbook. An empty folder is one that was not started."""
    if MODULE.fullmatch(path.name) and path.is_dir() and not any(path.glob("module?")):
        raise ValueError(f"{path} is one module; name the workbook that holds it: {path.parent}")
    found = read_submission(path, course or lab_course(), ())
    if found.problem not in ("", EMPTY, NONE_READ):
        raise ValueError(found.problem)
    return replace(found, problem="")


def read_submission(path: Path, course: Course, modules: Sequence[int]) -> Submission:
    name = Path(os.path.abspath(path)).name
    return gather(name, [trees.list_tree(path)], course, modules)


def gather(
    name: str, attempts: list[Tree], course: Course, modules: Sequence[int], zip_encoding: str = ""
) -> Submission:
    """`attempts` has the earliest first. `modules` are those that were set, if that is known."""
    found = Submission(name, course=course)
    versions: dict[str | None, list[Saved]] = defaultdict(list)
    for attempt in reversed(range(len(attempts))):
        for saved in _read(attempt, _unpacked(attempts[attempt], course, zip_encoding), found):
            versions[path_of(saved.parts, _text(saved.data), course, modules)].append(saved)
    others = versions.pop(None, [])
    for path, files in versions.items():
        _choose(str(path), files, found)
    for saved in _add_helpers(others, found):
        if saved.data.split() not in _no_ones_work():
            is_misplaced = paths_named(saved.parts[-1], course)
            found.unused[saved.origin] = MISPLACED if is_misplaced else NOT_WORK
    if found.files.keys() & course.by_path.keys():
        return found
    causes = (why for why in found.unused.values() if re.match(r"[a-z ]+: ", why))
    return replace(found, problem=next(causes, NONE_READ if found.unused else EMPTY))


def _unpacked(tree: Tree, course: Course, zip_encoding: str) -> Tree:
    """Without the lab, and with each archive opened as a folder."""
    opened: Tree = {}
    sizes: list[int] = []
    waiting = list(naming.without_the_lab(tree, course).items())
    for parts, file in waiting:  # The list grows as we go.
        if not ARCHIVE.fullmatch(parts[-1]):
            opened[parts] = file
            continue
        sizes.append(file.size)
        try:
            if len(sizes) > MAX_ARCHIVES or sum(sizes) > trees.MAX_ARCHIVE_BYTES:
                raise ValueError(f"too large: {file.origin} is past the limit on archives")
            inside = naming.without_the_lab(trees.unpack(file, zip_encoding), course)
            waiting += [((*parts, *inner), inside[inner]) for inner in inside]
        except ValueError as error:
            opened[parts] = File(file.origin, trouble=str(error))
    return opened


def _read(attempt: int, tree: Tree, found: Submission) -> Iterator[Saved]:
    texts = {parts for parts, file in tree.items() if _is_text(parts, file.size, found.course)}
    if len(tree) > MAX_FILES or sum(min(tree[p].size, MAX_BYTES) for p in texts) > MAX_TEXT_BYTES:
        why = f"too large: over {MAX_FILES:,} files, or {MAX_TEXT_BYTES:,} bytes of text"
        tops = sorted({file.origin.partition("/")[0] for file in tree.values()})
        found.unused.update(dict.fromkeys(tops[:10], why))
        return
    for parts, file in tree.items():
        try:
            if parts not in texts:
                raise ValueError(file.trouble or NOT_TEXT)
            yield Saved(attempt, parts, file.origin, file.content(MAX_BYTES + 1))
        except ValueError as error:
            found.unused[file.origin] = str(error)


@lru_cache(maxsize=64)  # Each exercise in a file asks.
def _decoded(data: bytes, path: str) -> str:
    try:
        text = python_text(data, path) if path.endswith(".py") else decode(data, path)
        if path.endswith(NEVER_RUN):
            require_known_format(text, path)
    except ValueError as error:
        raise Unreadable(str(error)) from None
    return text


def _text(data: bytes) -> str:
    """Enough to place a file by. Whatever checks it decodes it strictly."""
    return data.decode(json.detect_encoding(data), "replace")


def _is_text(parts: Parts, size: int, course: Course) -> bool:
    """A large file is read only if its name says that it is work. It then fails by itself."""
    is_small_text = size <= MAX_BYTES and PurePosixPath(parts[-1].lower()).suffix in TEXT_ENDINGS
    return is_small_text or bool(paths_named(parts[-1], course))


def _choose(path: str, versions: list[Saved], found: Submission) -> None:
    """Read one file for this path, unless two with different work have an equal claim."""

    def claim(saved: Saved) -> tuple[bool, int, bool, bool]:
        has_work = not is_untouched(path, _text(saved.data), found.course)
        is_in_place = module_of(saved.parts)[1] == saved.parts[-1:] != saved.parts
        return has_work, saved.attempt, is_in_place, path.endswith(f"/{saved.parts[-1]}")

    best, *rest = sorted(versions, key=claim, reverse=True) if versions[1:] else versions
    others = [saved for saved in rest if saved.data != best.data and claim(saved)[0]]
    if tied := [saved.origin for saved in others if claim(saved) == claim(best)]:
        why = f"ambiguous: {best.origin} and {tied[0]} are both {path}; keep one"
        found.unused.update(dict.fromkeys([best.origin, *tied], why))
        return
    found.files[path], found.origins[path] = best.data, best.origin
    if earlier := [saved.data for saved in others if saved.attempt < best.attempt]:
        found.earlier[path] = earlier
        more = " Any answer that it leaves out stands." if path.endswith((".md", ".ini")) else ""
        found.notes.append(f"{best.origin} was read in place of an earlier attempt's {path}.{more}")
    why = f"{best.origin} was read for {path}. Keep your work in one file."
    found.unused.update({saved.origin: why for saved in others if saved.attempt == best.attempt})


def _add_helpers(others: list[Saved], found: Submission) -> list[Saved]:
    """Keep what the work imports or names, and whatever that does in turn. Return the rest."""
    programs = {path: data for path, data in found.files.items() if path.endswith(".py")}
    folders = {path.partition("/")[0] for path in programs}
    subjects = {subject.name for exercise in found.course.added for subject in exercise.subjects}
    wanted = [{"conftest.py", "__init__.py", *subjects}, *map(_files_named_in, programs.values())]
    waiting = {saved: spellings(saved.parts[-1]) for saved in others}
    for named in wanted:  # The list grows as we go.
        for saved in [saved for saved, names in waiting.items() if not named.isdisjoint(names)]:
            name = next(name for name in waiting.pop(saved) if name in named)
            for path in _places(saved.parts, name, folders):
                found.files.setdefault(path, saved.data)
                found.origins.setdefault(path, saved.origin)
            wanted += [_files_named_in(saved.data)] if name.endswith(".py") else []
    return list(waiting)


def _files_named_in(program: bytes) -> set[str]:
    """A mere mention does not count, since the file that it names may be the work itself."""
    code = _text(program)
    imports = " ".join(re.findall(r"(?m)^[ \t]*(?:from|import) [^(\n]*(?:\([^)]*)?", code))
    modules = re.findall(r"\w+", imports) + re.findall(r"import_(?:module|_)\(.([\w]+)", code)
    quoted = re.findall(r"(?<![\w.-])[\w-]+\.[\w.]+(?=['\"])", code)
    return {*(f"{module}.py" for module in modules), *quoted} - NEVER_HELPERS


def _places(parts: Parts, name: str, folders: set[str]) -> list[str]:
    """A helper in no module's folder is put within reach of each."""
    module, below = module_of(parts)
    if module:
        return ["/".join([f"module{module}", *below[:-1], name])]
    return [name, *(f"{folder}/{name}" for folder in sorted({*folders, *parts[-2:-1]}))]


@cache
def _no_ones_work() -> list[list[bytes]]:
    """The words of an empty file, and of the examples that stand beside Module 5's solution."""
    examples = [*SOLUTIONS.glob("module5/*.js"), *SOLUTIONS.glob("module5/langgraph_*.py")]
    examples += SOLUTIONS.glob("module5/casebook/*.*")
    return [[], *(path.read_bytes().split() for path in examples)]
