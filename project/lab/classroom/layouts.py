"""How each course platform names the files in a class's download, and so whose each file is.

The layouts come from public sources. None was tried on a live platform.

    Canvas       name and user ID in each file's name; an archive's name used again is a new attempt
    Moodle       name and number in the folder's name; the typed-text folder joins its learner's
    Blackboard   username, and the name in the receipt; each time of submission is an attempt
    Gradescope   submission_metadata.yml; each submission is an attempt, and all listed get a row
    Teams        the learner's folder; each version is an attempt, and where assignments hold the
                 same file, the last by name is used

A download from GitHub Classroom, which was retired in August 2026, is a clone for each learner, so
only committed files arrive.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from project.lab.checker.exercises import Course
from project.lab.checker.intake.trees import ARCHIVE, File, Parts, Tree, files_in
from project.lab.checker.intake.workbook import MODULE, gather, is_clone, work_in
from project.lab.classroom.loose import are_rivals
from project.support.textfiles import decode

# Platforms that say it all in the name of each top-level file or folder. `rest` is the upload's.
NAMES = {
    "Blackboard": r"(?P<key>.+)_attempt_(?P<attempt>\d{4}(-\d\d){5})(_(?P<rest>.+)|\.txt)",
    "Moodle": r"(?P<name>.+)_(?P<key>\d+)_assign(submission|feedback)_[a-z]+_?(?P<rest>.*)",
    "Canvas": (
        r"((?P<first>LATE_)?anon_(?P<anon>[^_]+)|(?P<name>.*?)(?P<late>_LATE)?_(?P<key>\d+))"
        r"_((?P<upload>\d+)_(?P<rest>.+)|(text|link)\.html)"
    ),
    "Gradescope": r"submission_(?P<key>\d+)",
}
VERSION = re.compile(r"(\D+) (\d{1,3})")  # Teams: "Version 2", in the school's own language
SUBMITTED = "Submitted files"  # Teams, in English
REPLY = "feedback.html"


class Who(NamedTuple):
    key: str  # the same for all of one learner's files, and for no one else's
    name: str
    id: str = ""
    section: str = ""  # the folder of several learners in which they were found


PLATFORM = Who("", "")  # owns a file that was read to learn whose the others are


class Item(NamedTuple):
    """One file of one learner."""

    who: Who
    parts: Parts  # as the learner had it
    file: File
    attempt: str = ""  # A later one sorts later.
    series: str = ""  # Attempts replace one another only within a series.
    late: bool | None = None
    not_used: str = ""  # why it is no part of the work
    label: str = ""  # the attempt, as the learner knows it
    loose: bool = False  # It lay in the class's folder, and in no folder or archive of its own.
    reply_as: str = ""  # the name under which the platform's bulk upload finds this learner


def recognise(tree: Tree, folder: str, course: Course) -> tuple[str, list[Item]] | None:
    """The platform, and the files that it accounts for. `folder` is the tree's own name."""
    for platform, read in READERS.items():
        if items := list(read(tree, folder, course)):
            return platform, items
    return None


def _matches(tree: Tree, platform: str) -> Iterator[tuple[re.Match[str], Parts, File]]:
    for (top, *inner), file in tree.items():
        if file and (found := re.fullmatch(NAMES[platform], top)):
            rest = found.groupdict().get("rest")
            parts = (rest, *inner) if rest else tuple(inner)
            yield found, parts or (top,), file


def _canvas(tree: Tree, folder: str, course: Course) -> Iterator[Item]:
    """Dated names such as ada_2026_10_workbook.zip fit the pattern too, so it needs evidence."""
    by_id: dict[str, list[Item]] = defaultdict(list)
    for found, parts, file in _matches(tree, "Canvas"):
        key, upload = found["key"] or found["anon"], found["upload"] or "0"
        who = Who(key, found["name"] or f"anon {key}", key)
        late = bool(found["late"] or found["first"])
        file = replace(file, rank=int(upload))
        # For an archive, a name that is used again may be a new attempt.
        series = _first_name_of(parts[0]) if ARCHIVE.fullmatch(parts[0]) else found[0]
        item = Item(who, (upload, *parts), file, upload.zfill(20), series, late, label=parts[0])
        if found["upload"]:
            item = item._replace(reply_as=found[0][: found.start("rest")] + REPLY)
        by_id[key].append(item)

    groups = [own for own in by_id.values() if _may_be_one_learners(own)]
    items = [item for own in groups for item in own]
    names = {item.who.name for item in items}
    has_a_late_mark = any(item.late for item in items)
    if (
        len(names) == 1
        and not has_a_late_mark
        and any(_has_rival_uploads(own, course) for own in groups)
    ):
        return  # The one "name" is the assignment's, as in lab_2026_1001_ada.zip.
    origins = {item.file.origin for item in items}
    theirs = {parts[0] for parts, file in tree.items() if file and file.origin in origins}
    tops = {parts[0] for parts in files_in(tree) if len(parts) > 1 or ARCHIVE.fullmatch(parts[0])}
    most_are_named_so = len(tops - theirs) <= len(theirs)
    if most_are_named_so:
        yield from items


def _may_be_one_learners(items: list[Item]) -> bool:
    """Under one ID Canvas writes one name, and never the same file's name twice."""
    uploads = {item.attempt: (item.label, item.late) for item in items}
    names = {item.who.name for item in items}
    return len(names) == 1 and len(set(uploads.values())) == len(uploads)


def _first_name_of(upload: str) -> str:
    """Canvas adds "-1" to a name that a learner uses again."""
    return re.sub(r"-\d+(?=\.)", "", upload)


def _has_rival_uploads(items: list[Item], course: Course) -> bool:
    """Not counting an upload that Canvas renamed after an earlier one."""
    uploads: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        uploads[_first_name_of(item.label)].append(item)
    return are_rivals(work_of(items, course) for items in uploads.values())


def work_of(items: list[Item], course: Course) -> set[str]:
    """The workbook's files that these hold work for. It is empty if they cannot be read."""
    try:
        return work_in(gather("", {item.parts: item.file for item in items}, course))
    except ValueError:
        return set()


def _moodle(tree: Tree, folder: str, course: Course) -> Iterator[Item]:
    for found, parts, file in _matches(tree, "Moodle"):
        name = f"Participant {found['key']}" if found["name"] == "Participant" else found["name"]
        reply_as = f"{found['name']}_{found['key']}_assignsubmission_file_{REPLY}"
        yield Item(Who(found["key"], name, found["key"]), parts, file, reply_as=reply_as)


def _blackboard(tree: Tree, folder: str, course: Course) -> Iterator[Item]:
    matches = list(_matches(tree, "Blackboard"))
    # A key is the assignment, "_" and the username, and either may hold a "_" of its own.
    assignment = _common_start([found["key"] for found, _, _ in matches]).rpartition("_")[0]
    people: dict[str, Who] = {}
    for found, _, file in matches:
        username = found["key"].removeprefix(f"{assignment}_")
        people.setdefault(found["key"], Who(found["key"], username, username))
        if not found["rest"] and (named := re.search(r"Name: *(.+) \((.+)\)", _text(file))):
            people[found["key"]] = Who(found["key"], named[1], named[2])
    for found, parts, file in matches:
        why = "" if found["rest"] else "It is Blackboard's receipt."
        when = found["attempt"]
        yield Item(people[found["key"]], parts, file, when, not_used=why, label=when)


def _gradescope(tree: Tree, folder: str, course: Course) -> Iterator[Item]:
    metadata = tree.get(("submission_metadata.yml",))
    known = _submitters(_text(metadata)) if metadata else {}
    files = [(found[0], parts, file) for found, parts, file in _matches(tree, "Gradescope")]
    if metadata and known:
        yield Item(PLATFORM, (), metadata)
    for name in sorted(known.keys() - {name for name, _, _ in files}):
        trouble = f"missing: Gradescope lists {name}, but the download has no files for it"
        files.append((name, (name,), File(name, trouble=trouble)))
    for name, parts, file in files:
        people, created = known.get(name, ([], ""))
        label = f"{name} of {created[:19]}" if created else name
        for who in people or [Who(name, name)]:  # A group gives each member a row.
            yield Item(who, parts, file, f"{created} {name:>30}", label=label)


def _submitters(text: str) -> dict[str, tuple[list[Who], str]]:
    """Read Gradescope's YAML, which has one fixed shape: each submission's people and time."""
    found = {}
    for name, block in re.findall(
        r"(?m)^['\"]?(submission_\d+)['\"]?:.*\n((?:[ \t].*\n?|\n)*)", text
    ):
        margin = block[: len(block) - len(block.lstrip(" "))]
        created = re.search(rf"(?m)^{margin}:?created_at: *(.*)", block)
        listed = re.search(rf"(?m)^{margin}:?submitters:.*\n((?:{margin}[- ].*\n?)*)", block)
        people = []
        for entry in re.split(r"(?m)^ *- ", listed[1] if listed else "")[1:]:
            pairs = reversed(re.findall(r"(?m)^ *:?(name|sid|email): *(.*)", entry))
            fields = {key: _unquoted(value) for key, value in pairs}
            identifier = fields.get("sid") or fields.get("email", "")
            if label := fields.get("name") or identifier:
                people.append(
                    Who(fields.get("email") or f"{identifier} {label}", label, identifier)
                )
        found[name] = people, _unquoted(created[1]) if created else ""
    return found


def _unquoted(value: str) -> str:
    value = value.strip()
    if value[:1] == value[-1:] == "'":
        return value[1:-1].replace("''", "'")
    if value[:1] == value[-1:] == '"':
        escape = r"\\(?:x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})|(.))"
        return re.sub(escape, lambda e: e[3] or chr(int(e[1] or e[2], 16)), value[1:-1])
    return "" if value in ("~", "null") else value


def _github(tree: Tree, folder: str, course: Course) -> Iterator[Item]:
    tops = sorted({parts[0] for parts in tree if len(parts) > 1})
    if folder.endswith("-submissions"):
        prefix = folder.removesuffix("submissions")
    elif len(tops) > 1 and all(is_clone(tree, (top,)) for top in tops):
        prefix = re.sub(r"[^-]*$", "", _common_start(tops))
    else:
        return
    if prefix and tops and all(top.startswith(prefix) for top in tops):
        for (top, *inner), file in tree.items():
            if file and inner:
                username = top.removeprefix(prefix)
                yield Item(Who(top, username, username), tuple(inner), file)


def _teams(tree: Tree, folder: str, course: Course) -> Iterator[Item]:
    """Submitted files/NAME/ASSIGNMENT/Version N/..., beside a folder of working files."""
    for top in [*((name,) for name in sorted({parts[0] for parts in tree})), ()]:
        inside = {p[len(top) :]: f for p, f in tree.items() if f and p[: len(top)] == top}
        if not _is_submitted_folder(top, dict(inside)):
            continue
        handed_in = {parts: file for parts, file in inside.items() if len(parts) > 1}
        series = sorted({parts[1] for parts in handed_in}, key=lambda name: (len(name), name))
        for parts, file in handed_in.items():
            name, assignment, *inner = parts
            attempt, label = "", assignment
            if version := _version(parts):
                attempt, label, inner = version[2].zfill(3), f"{version[0]} of {label}", inner[1:]
            file = replace(file, rank=series.index(assignment))
            yield Item(
                Who(name, name), (assignment, *inner), file, attempt, assignment, label=label
            )
        for parts, other in tree.items():
            if top and other and parts[0] != top[0] and len(parts) > 2:
                why = "It is a working file, which was not handed in."
                yield Item(Who(parts[1], parts[1]), parts[2:], other, not_used=why)
        return


def _is_submitted_folder(top: Parts, inside: Tree) -> bool:
    """It is known by its English name, or by most learners having a folder for each version."""
    folders = {parts[0] for parts in files_in(inside) if len(parts) > 1}
    if top == (SUBMITTED,) or SUBMITTED in folders:
        return top == (SUBMITTED,)
    versions = {parts: version for parts in inside if (version := _version(parts))}
    words = {version[1] for version in versions.values()}
    names = {parts[0] for parts in versions}
    most_have_versions = 2 * len(names) >= len(folders)
    if len(words) != 1 or not most_have_versions:
        return False
    if any(_version(parts[1:]) for parts in versions):
        return False  # The versions are one level further down.
    if words.pop().lower().startswith("ver"):
        return True
    # Two "learners" with several "assignments" may be Teams' own two folders, a level too high.
    assignments = {parts[1] for parts in versions}
    may_be_a_level_too_high = len(names) <= min(len(assignments), 2)
    most_files_are_in_versions = 2 * len(versions) >= len(files_in(inside))
    return most_files_are_in_versions and not may_be_a_level_too_high


def _version(parts: Parts) -> re.Match[str] | None:
    if len(parts) < 4 or MODULE.fullmatch(parts[2]):
        return None
    return VERSION.fullmatch(parts[2])


def _common_start(names: list[str]) -> str:
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in columns)


def _text(file: File) -> str:
    try:
        return decode(file(), file.origin, most=file.size)
    except ValueError:
        return ""


READERS: dict[str, Callable[[Tree, str, Course], Iterator[Item]]] = {
    "Blackboard": _blackboard,
    "Moodle": _moodle,
    "Gradescope": _gradescope,
    "Canvas": _canvas,
    "GitHub Classroom": _github,
    "Teams": _teams,
}
