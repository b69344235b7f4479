"""How each course platform names the files in a class's download, and so whose each file is.

The layouts come from public sources. None was tried on a live platform.
"""

import re
from typing import NamedTuple

from project.lab.checker.intake.trees import ARCHIVE, File, Parts, Tree
from project.lab.classroom.people import Person
from project.support.textfiles import decode

# A pattern matches a file's whole path. `rest` is the file as the learner had it, `attempt` puts
# a learner's uploads in order, and `reply` begins the name that a bulk upload of feedback needs.
LAYOUTS = {
    # Lab 1_aokafor_attempt_2026-10-05-14-02-11_workbook.zip, and a receipt that gives the name
    "Blackboard": r"(?P<id>[^/]+)_attempt_(?P<attempt>\d{4}(-\d\d){5})(_(?P<rest>.+)|\.txt)",
    # Ada Okafor_101_assignsubmission_file/answers.md, or a team's name and number
    "Moodle": (
        r"(?P<reply>(?P<name>[^/]+)_(?P<id>\d+)_)"
        r"assign(submission|feedback)_[a-z]+_?/?(?P<rest>.+)"
    ),
    # submission_9001/answers.md, with the names in submission_metadata.yml
    "Gradescope": r"submission_(?P<attempt>(?P<id>\d+))/(?P<rest>.+)",
    # okaforada_LATE_1001_5001_workbook.zip, or LATE_anon_aB3x_5001_workbook.zip
    "Canvas": (
        r"(?P<reply>(?=(?P<late>([^_]*_)?LATE_))?(LATE_)?(?P<name>[^/]*?)(_LATE)?"
        r"_(?P<id>\d+|(?<=anon_)[^_/]+)_((?P<attempt>\d+)_|(?=(text|link)\.html$)))(?P<rest>.+)"
    ),
    # lab-1-submissions/lab-1-aokafor/workbook/...
    "GitHub Classroom": r"(?P<lab>[^/]+)-submissions/(?P=lab)-(?P<id>[^/]+)/(?P<rest>.+)",
    # Submitted files/Ada Okafor/Lab 1/Version 2/answers.md
    "Teams": (
        r"(Submitted|(?P<draft>Working)) files/(?P<name>[^/]+)/"
        r"(?P<attempt>([^/]+/)?(Version \d+/)?)(?P<rest>.+)"
    ),
}
METADATA = "submission_metadata.yml"
WORKING_FILE = "It is a working file, which was not handed in."
RECEIPT = "It is Blackboard's receipt."
TYPED = re.compile(r"Submission Field:\s++(?!There is no student submission text|Comments:)")


class Upload(NamedTuple):
    """One file of one learner."""

    owner: Person
    parts: Parts  # as the learner had it
    file: File
    attempt: str = ""
    late: str = ""  # "yes" or "no", where the platform says
    reply_as: str = ""
    aside: str = ""  # why it is no part of the work
    is_added: bool = False  # It came from late/, and not from the download.


def recognise(tree: Tree) -> tuple[str, list[Upload]]:
    """The platform, if there is one, and the files that it names."""
    paths = {parts: "/".join(parts) for parts in tree}
    for layout, pattern in LAYOUTS.items():
        matches = {parts: m for parts in tree if (m := re.fullmatch(pattern, paths[parts]))}
        if not matches or (layout == "Canvas" and not _is_canvas(matches, tree)):
            continue
        uploads = [_upload(layout, match, tree[parts]) for parts, match in matches.items()]
        if layout == "Blackboard":
            uploads = _with_usernames(uploads)
        if layout == "Gradescope":
            uploads = _with_submitters(uploads, _text(tree.get((METADATA,), File(""))))
        return layout, uploads
    return "", []


def _upload(layout: str, match: re.Match[str], file: File) -> Upload:
    said = match.groupdict("")
    name, id_, reply_as = said.get("name", ""), said.get("id", ""), ""
    if name in ("", "anon", "Participant"):
        name = f"{name} {id_}".strip()
    if layout == "Moodle":
        reply_as = f"{said['reply']}assignsubmission_file_feedback.html"
    elif layout == "Canvas" and said["attempt"]:
        reply_as = canvas_reply(said["reply"], said["rest"])
    late = "yes" if said.get("late") else "no" if "late" in said else ""
    is_only_a_receipt = not said["rest"] and not TYPED.search(_text(file))
    aside = RECEIPT if is_only_a_receipt else WORKING_FILE if said.get("draft") else ""
    parts, attempt = tuple(said["rest"].split("/")), said.get("attempt", "")
    return Upload(Person(name, id_), parts, file, attempt, late, reply_as, aside)


def canvas_reply(start: str, upload: str) -> str:
    """Canvas gives a reply the name of the learner's upload, so a zip must answer a zip."""
    return f"{start}feedback.{'zip' if ARCHIVE.fullmatch(upload) else 'html'}"


def _is_canvas(matches: dict[Parts, re.Match[str]], tree: Tree) -> bool:
    """ada_2026_10_workbook.zip fits the pattern too, but a class of those shares one "ID"."""
    filled = [parts for parts, file in tree.items() if not file.is_empty]
    tops = {parts[0] for parts in filled if parts[1:] or ARCHIVE.fullmatch(parts[0])}
    theirs = {parts[0] for parts in matches}
    if len(tops - theirs) > len(theirs):
        return False
    ids = {match["id"] for match in matches.values()}
    if len(ids) > 1:
        return len(ids) == len({(match["name"], match["id"]) for match in matches.values()})
    is_resubmitted = any(m["late"] or re.search(r"-\d+\.", m["rest"]) for m in matches.values())
    are_files = all(len(parts) == 1 for parts in matches)
    return are_files and (len(tops & theirs) < 2 or is_resubmitted)


def _with_usernames(uploads: list[Upload]) -> list[Upload]:
    """Blackboard's "ID" is the assignment, "_" and the username. Either may hold a "_"."""
    keys = sorted({upload.owner.id for upload in uploads})
    assignment = keys[0].rpartition("_")[0]
    while assignment and not keys[-1].startswith(f"{assignment}_"):
        assignment = assignment.rpartition("_")[0]
    owners = {key: Person(*[key.removeprefix(f"{assignment}_")] * 2) for key in keys}
    for receipt in [upload for upload in uploads if upload.parts == ("",)]:
        if named := re.search(r"Name: *(.+) \((.+)\)", _text(receipt.file)):
            owners[receipt.owner.id] = Person(named[1], named[2])
    return [upload._replace(owner=owners[upload.owner.id]) for upload in uploads]


def _with_submitters(uploads: list[Upload], metadata: str) -> list[Upload]:
    """Each member of a Gradescope group gets the group's files."""
    blocks = re.findall(r"(?m)^['\"]?submission_(\d+)['\"]?:.*\n((?:[ \t].*\n?|\n)*)", metadata)
    submitters = {number: _submitters(block) for number, block in blocks}
    for number in sorted(submitters.keys() - {upload.owner.id for upload in uploads}):
        why = f"missing: Gradescope lists submission_{number}, but the download has no files for it"
        file = File(f"submission_{number}", trouble=why)
        uploads = [*uploads, Upload(Person(number, number), (file.origin,), file, number)]
    return [
        upload._replace(owner=owner)
        for upload in uploads
        for owner in submitters.get(upload.owner.id) or [Person(f"submission_{upload.owner.id}")]
    ]


def _submitters(block: str) -> list[Person]:
    """Gradescope's YAML has one fixed shape."""
    margin = block[: len(block) - len(block.lstrip(" "))]
    listed = re.search(rf"(?m)^{margin}:?submitters:.*\n((?:{margin}[- ].*\n?)*)", block)
    owners = []
    for entry in re.split(r"(?m)^ *- ", listed[1] if listed else "")[1:]:
        pairs = reversed(re.findall(r"(?m)^ *:?(name|sid|email): *(.*)", entry))
        fields = {key: _unquoted(value.strip()) for key, value in pairs}
        id_ = fields.get("sid") or fields.get("email", "")
        owners.append(Person(fields.get("name") or id_, id_))
    return owners


def _unquoted(value: str) -> str:
    if value[:1] == value[-1:] == "'":
        return value[1:-1].replace("''", "'")
    if value[:1] == value[-1:] == '"':
        escape = r"\\(?:x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})|(.))"
        return re.sub(escape, lambda e: e[3] or chr(int(e[1] or e[2], 16)), value[1:-1])
    return "" if value in ("~", "null") else value


def _text(file: File) -> str:
    try:
        return decode(file.content(), file.origin, most=file.size)
    except ValueError:  # The learners keep their rows, under the names of their files.
        return ""
