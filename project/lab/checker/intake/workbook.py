"""One learner's workbook, gathered from whatever they saved. It is read, and never modified.

Every file ends in one of two places: the submission's `files`, or its `unused`, with a reason.

`.git`, `.venv` and the lab's own files are skipped. Work saved among a clone's own files is read,
unless the workbook has that file's work.
"""

import os
import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from project.lab.checker.course_file import lab_course
from project.lab.checker.exercises import Course
from project.lab.checker.intake import trees
from project.lab.checker.intake.slots import TEXT_ENDINGS, module_of_code, slots_for, true_name
from project.lab.checker.intake.trees import (
    ARCHIVE,
    File,
    Parts,
    Tree,
    files_in,
    list_tree,
    plain_name,
)
from project.lab.checker.starters import is_untouched
from project.lab.checker.syntax import functions, python_text
from project.lab.places import CARRIED, EXAMPLE, PACKAGE, SOLUTIONS
from project.support.textfiles import MAX_BYTES, decode

MAX_WORKBOOK_BYTES = 5_000_000
MAX_ARCHIVES = 30
MODULE = re.compile(r"module[ _-]?0?(\d)", re.IGNORECASE)
CODING = re.compile(r"\A((?:.*\n)??[ \t\f]*#).*coding[:=].*")  # untrue once it is saved in UTF-8
# A learner's copy of one of these would be tested in place of the real code and its bugs.
LESSONS = ("workflow.py", "engine.py", "checkpoints.py")
LAB = ("project", "solutions", "docs", "README.md", "LICENSE", "pyproject.toml")
A_SOLUTION = ("solutions", "module1", "answers.md")
COPY_THE_TEXT = "Only plain text is read. Copy your answers into answers.md, under their headings."
ADVICE = {
    **dict.fromkeys([".docx", ".doc", ".odt", ".rtf", ".pdf", ".pages", ".html"], COPY_THE_TEXT),
    ".ipynb": "Notebooks are not read. Copy your tests into their exercises' .py files.",
    ".js": "Only controller.py is launched here. Try another language with the trial command.",
    ".py": "No exercise uses it. Put tests in their exercise's file, inside a moduleN folder.",
}
NOT_WORK = "It matches no exercise. If it holds work, copy that into the exercise's own file."
EDITED = "Work is read from the workbook, and this differs from the lab's own file."
IN_SOLUTIONS = (
    "It differs from the lab's, but solutions/ is never read. Move your work to workbook/."
)


class Unused(NamedTuple):
    origin: str
    why: str
    routine: bool = False  # It is no one's work, so the learner need not hear of it.


@dataclass(frozen=True)
class Submission:
    name: str
    files: dict[str, bytes] = field(default_factory=dict)  # by "module1/answers.md"
    problem: str = ""  # why it could not be read
    origins: dict[str, str] = field(default_factory=dict)  # where each of `files` was found
    unused: list[Unused] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how it was read, where that is not obvious
    course: Course = field(default_factory=lab_course, repr=False)  # what it was read for

    def text(self, path: str) -> str:
        read = python_text if path.endswith(".py") else decode
        return read(self.files.get(path, b""), path)

    @property
    def overlooked(self) -> list[str]:
        return [f"{u.origin} was not used. {u.why}" for u in self.unused if not u.routine]

    def unread(self, module: int) -> list[str]:
        """Each file that was not read, and that might be work on this module."""
        origins = [file.origin for file in self.unused if not file.routine]
        return [name for name in origins if _module(tuple(name.split("/")))[0] in (None, module)]


class _Candidate(NamedTuple):
    """A file that could fill a slot. The greatest is used."""

    has_work: bool
    rank: int
    in_a_module_folder: bool
    exact_name: bool
    outermost: int  # minus the number of archives round it
    order: list[str]
    root: Parts


def read_workbook(path: Path, course: Course | None = None) -> Submission:
    """One learner's own workbook. An empty folder is one that was not started."""
    tree = list_tree(path)
    if MODULE.fullmatch(path.name) and path.is_dir() and not module_folders(tree):
        raise ValueError(f"{path} is one module; name the workbook that holds it: {path.parent}")
    return gather(name_of(path), tree, course or lab_course())


def gather(name: str, tree: Tree, course: Course) -> Submission:
    found = Submission(name, course=course)
    files = _without_the_lab(_unpacked(tree, found), found)
    if len(files) > trees.MAX_ZIP_MEMBERS:
        raise ValueError(f"too large: {name} has over {trees.MAX_ZIP_MEMBERS:,} files")
    data = _read_texts(files, found)

    for parts in [parts for parts in data if data[parts].split() in _lab_examples()]:
        found.unused.append(Unused(files.pop(parts).origin, "It is the lab's own.", routine=True))
        del data[parts]

    claims: dict[str, dict[Parts, _Candidate]] = {}
    for parts in data:
        for slot in _slots(parts, data[parts], course):
            candidate = _candidate(slot, parts, files[parts], data[parts], course)
            claims.setdefault(slot, {})[parts] = candidate
    used = {_fill(slot, rivals, files, data, found) for slot, rivals in claims.items()}
    for slot, rivals in claims.items():
        for parts in rivals.keys() - used:
            if _imports(found.files[slot], parts[-1]):  # agent_tools.py is no copy of agent.py.
                continue
            why = f"{found.origins[slot]} was read for {slot}. Keep your work in one file."
            same = data[parts] == found.files[slot] or not rivals[parts].has_work
            found.unused.append(Unused(files[parts].origin, why, routine=same))
            used.add(parts)

    _add_helpers({parts: files[parts] for parts in files if parts not in used}, data, found)
    return found


def _imports(code: bytes, name: str) -> bool:
    stem = re.escape(name.removesuffix(".py"))
    return name.endswith(".py") and bool(
        re.search(rf"(?m)^\s*(from|import) .*\b{stem}\b", _text(code))
    )


def work_in(submission: Submission) -> set[str]:
    """The files in which the learner wrote something."""
    slots = submission.course.by_path.keys()
    work = {path for path in submission.files.keys() - slots if "/test" in path}
    for path in submission.files.keys() & slots:
        if not is_untouched(path, _text(submission.files[path]), submission.course):
            work.add(path)
    return work


def module_folders(tree: Tree) -> set[Parts]:
    return {p[:-1] for p in files_in(tree) if len(p) > 1 and MODULE.fullmatch(p[-2].strip())}


def is_clone(tree: Tree, folder: Parts = ()) -> bool:
    return (*folder, "project", "workflow.py") in tree


def name_of(path: Path) -> str:
    name = Path(os.path.abspath(path)).name
    archive = None if os.path.isdir(path) else ARCHIVE.fullmatch(name)
    return plain_name(archive[1] if archive else name)


def _unpacked(tree: Tree, found: Submission) -> Tree:
    """The tree with each archive opened as a folder, and those inside them too."""
    opened: Tree = {}
    waiting, archives, room = list(tree.items()), 0, trees.MAX_ARCHIVE_BYTES
    for parts, file in waiting:  # The list grows as we go.
        if file and file.clutter:
            found.unused.append(Unused(file.origin, "It belongs to a tool.", routine=True))
        elif file and ARCHIVE.fullmatch(parts[-1]):
            archives, room = archives + 1, room - file.size
            try:
                if archives > MAX_ARCHIVES or room < 0:
                    raise ValueError(f"too large: {file.origin} is past the limit on archives")
                inner = trees.zip_tree(file(file.size), file.origin, file.zip_encoding)
                waiting += [
                    ((*parts, *p), f and replace(f, rank=file.rank)) for p, f in inner.items()
                ]
            except ValueError as error:
                found.unused.append(Unused(file.origin, str(error)))
        else:
            opened[parts] = file
    return opened


def _without_the_lab(tree: Tree, found: Submission) -> dict[Parts, File]:
    """A whole clone brings the lab with it. Work saved there is read, and other changes named."""
    files = files_in(tree)
    for clone in _clones(files):
        depth, tops, changed = len(clone), set(), []
        for parts in [p for p in files if p[:depth] == clone and p[depth] in LAB]:
            file, inner = files.pop(parts), parts[depth:]
            # A course's starters and answers look like work, and are not.
            is_a_course = any(
                map(PACKAGE.parent.joinpath(*inner).is_relative_to, (CARRIED, EXAMPLE))
            )
            if (
                inner[0] != "solutions"
                and not is_a_course
                and _is_misplaced_work(inner, found.course)
            ):
                files[parts] = replace(file, rank=file.rank - 1)  # The workbook comes first.
                continue
            tops.add(file.origin.rsplit("/", len(inner) - 1)[0])
            if not is_a_course and (why := _change_to_the_lab(inner, file)):
                changed.append(Unused(file.origin, why))
        found.unused.extend(Unused(top, "It is the lab's own.", True) for top in sorted(tops))
        edits = [file for file in changed if file.why == EDITED]
        found.unused.extend(file for file in changed if file.why != EDITED)
        if len(edits) > 3:  # Most likely the clone is of another release.
            edits = [Unused(edits[0].origin, f"{EDITED} So do {len(edits) - 1} more.")]
        found.unused.extend(edits)
    return files


def _clones(files: dict[Parts, File]) -> list[Parts]:
    """Each folder that holds the lab's code, or the lab's own solutions beside a workbook."""
    found = {parts[:-2] for parts in files if parts[-2:] == ("project", "workflow.py")}
    workbooks = {parts[:-3] for parts in files if parts[-3:-2] == ("workbook",)}
    for folder in workbooks:
        sample = files.get((*folder, *A_SOLUTION))
        if sample and SOLUTIONS.is_dir() and not _change_to_the_lab(A_SOLUTION, sample):
            found.add(folder)
    return sorted(found)


def _is_misplaced_work(parts: Parts, course: Course) -> bool:
    name = true_name(parts[-1]).lower()
    is_named = any(exercise.file == name for exercise in course.known)
    # The lab has agents of its own, and each release has had controllers.
    is_the_labs = PACKAGE.parent.joinpath(*parts).is_file() or name == "controller.py"
    return _module(parts)[0] is not None or (is_named and not is_the_labs)


def _change_to_the_lab(parts: Parts, file: File) -> str:
    """What to tell the learner, if this is not the file that the lab has at this path."""
    ours = (SOLUTIONS.parent if parts[0] == "solutions" else PACKAGE.parent).joinpath(*parts)
    try:
        theirs = file(MAX_BYTES)
        own = ours.read_bytes()[:MAX_BYTES] if ours.is_file() else None
    except (ValueError, OSError) as error:
        return str(error)
    same = own is not None and own.split() == theirs.split()  # any line ending
    if parts[0] == "solutions":
        return IN_SOLUTIONS if SOLUTIONS.is_dir() and not same else ""
    if same or not theirs:
        return ""
    if added := sorted(_test_names(theirs) - _test_names(own or b"")):
        names = ", ".join(added[:3])
        return f"Move your {names} from there into the exercise's file in the workbook."
    if own is None:
        return NOT_WORK
    # A handout rewrites the documents, so a change to one counts only if it adds answers.
    is_document = parts[0] != "project"
    adds_answers = set(_slots(parts, theirs, lab_course())) - set(_slots(parts, own, lab_course()))
    return "" if is_document and not adds_answers else EDITED


def _test_names(source: bytes) -> set[str]:
    return {function.name for function in functions(source) if function.name.startswith("test")}


@cache
def _lab_examples() -> list[list[bytes]]:
    """The words of the further examples that stand beside Module 5's solution."""
    paths = [*SOLUTIONS.glob("module5/*.js"), *SOLUTIONS.glob("module5/langgraph_*.py")]
    paths += SOLUTIONS.glob("module5/casebook/*.*")
    return [path.read_bytes().split() for path in paths]


def _read_texts(files: dict[Parts, File], found: Submission) -> dict[Parts, bytes]:
    """Read what may be work, and move what cannot be read out of `files`."""
    data, total = {}, 0
    for parts, file in list(files.items()):
        ending = PurePosixPath(true_name(parts[-1]).lower()).suffix
        is_text = ending in (*TEXT_ENDINGS, ".csv", ".toml", ".js")
        # A large file is read only if its name says that it is work. It then fails by itself.
        if file.trouble or (
            is_text and (file.size <= MAX_BYTES or _slots(parts, b"", found.course))
        ):
            try:
                data[parts] = file(MAX_BYTES + 1)
            except ValueError as error:
                found.unused.append(Unused(files.pop(parts).origin, str(error)))
            total += len(data.get(parts, b""))
            if total > MAX_WORKBOOK_BYTES:
                raise ValueError(f"too large: over {MAX_WORKBOOK_BYTES:,} bytes of work")
    return data


def _module(parts: Parts) -> tuple[int | None, int]:
    """The number of the nearest moduleN folder or archive above a file, and its depth."""
    for depth in range(len(parts) - 1, 0, -1):
        archive = ARCHIVE.fullmatch(parts[depth - 1])
        if module := MODULE.fullmatch((archive[1] if archive else parts[depth - 1]).strip()):
            return int(module[1]), depth
    return None, 0


def _text(data: bytes) -> str:
    try:
        return decode(data, "")
    except ValueError:
        return ""


def _slots(parts: Parts, data: bytes, course: Course) -> list[str]:
    return slots_for(parts[-1], _text(data), _module(parts)[0], course)


def _candidate(slot: str, parts: Parts, file: File, data: bytes, course: Course) -> _Candidate:
    module, depth = _module(parts)
    text = _text(data)
    return _Candidate(
        has_work=not is_untouched(slot, text, course) if text else bool(data.strip()),
        rank=file.rank,
        in_a_module_folder=slot.startswith(f"module{module}/") and depth == len(parts) - 1,
        exact_name=true_name(parts[-1]).lower() == PurePosixPath(slot).name,
        outermost=-sum(bool(ARCHIVE.fullmatch(part)) for part in parts[:-1]),
        order=[piece.zfill(9) for piece in re.split(r"(\d+)", parts[-1])],
        root=parts[:-2],
    )


def _fill(
    slot: str,
    rivals: dict[Parts, _Candidate],
    files: dict[Parts, File],
    data: dict[Parts, bytes],
    found: Submission,
) -> Parts:
    parts = max(rivals, key=rivals.__getitem__)
    best = rivals[parts]
    roots = sorted({rival.root for rival in rivals.values() if rival[:5] == best[:5]})
    if len(roots) > 1 and best.has_work and best.in_a_module_folder:
        origins = {rivals[p].root: files[p].origin.split("/")[:-2] for p in rivals}
        places = ", ".join("/".join(origins[root]) or "." for root in roots)
        raise ValueError(f"ambiguous: it holds {len(roots)} workbooks ({places}); keep one")
    found.files[slot], found.origins[slot] = data[parts], files[parts].origin
    if best.has_work and not best.exact_name:
        found.notes.append(f"{files[parts].origin} was read as {slot}.")
    return parts


def _add_helpers(rest: dict[Parts, File], data: dict[Parts, bytes], found: Submission) -> None:
    """Keep the tests under other names, and whatever some code refers to. Name the others."""
    code = "\n".join(_text(data[parts]) for parts in data if ".py" in parts[-1].lower())
    words = set(re.findall(r"\w+", code))
    words |= {subject.stem for exercise in found.course.added for subject in exercise.subjects}
    folders = {path.partition("/")[0] for path in found.files if path.endswith(".py")}
    for parts, file in sorted(rest.items(), key=lambda item: item[1].rank, reverse=True):
        name, (module, depth) = PurePosixPath(true_name(parts[-1])), _module(parts)
        text = _text(data.get(parts, b""))
        is_code = name.suffix.lower() == ".py"
        is_test = is_code and (name.stem.lower().startswith("test") or "def test" in text)
        if is_test:
            name = PurePosixPath(re.sub(r"\.(?!py$)", "_", name.name.lower()))
            module = module or module_of_code(text)
        needed = name.stem in (*words, "conftest", "__init__") if is_code else name.name in code

        if module:
            paths = ["/".join([f"module{module}", *parts[depth or len(parts) : -1], name.name])]
        else:  # Where it stood among the modules is not known, so put it within reach of each.
            paths = [name.name, *(f"{folder}/{name.name}" for folder in folders)]
            paths += [f"{parts[-2]}/{name.name}"] if len(parts) > 1 else []
        paths = [path for path in paths if path not in found.files]
        if name.name in LESSONS:
            why = "Tests always run against the lab's own code, and not a copy of it."
            found.unused.append(Unused(file.origin, why))
        elif paths and parts in data and (module if is_test else needed or (is_code and module)):
            if not (is_test or needed):
                found.notes.append(f"{file.origin} was not run. {ADVICE['.py']}")
            found.files.update(dict.fromkeys(paths, data[parts]))
            found.origins.update(dict.fromkeys(paths, file.origin))
        else:
            why = ADVICE.get(name.suffix.lower(), NOT_WORK)
            if file.size > trees.MAX_ZIP_BYTES:
                why = f"too large: {file.origin} is over {trees.MAX_ZIP_BYTES:,} bytes"
            found.unused.append(Unused(file.origin, why, routine=file.size == 0))
