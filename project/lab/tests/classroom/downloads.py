"""Imitations of each platform's download. Every person is fictional."""

import io
import tarfile
import zipfile

from project.lab.checker.course_file import lab_course
from project.lab.classroom.download import Download, add_paths
from project.lab.classroom.learners import learners_of
from project.lab.classroom.people import People
from project.lab.classroom.roster import parse_roster

PEOPLE = [("Ada", "Okafor"), ("Bo", "Lind"), ("Zo\u00eb", "Marsh")]


def read_class(*paths, roster="", modules=(), encoding=""):
    """The download, and each learner with their submission. No check is run."""
    people = parse_roster(roster, "roster") if roster else []
    download = Download(lab_course(), modules, People(people), encoding)
    add_paths(download, paths, [])
    return download, learners_of(download, {})


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def answer(text, exercise="m1-truth"):
    return f"## {exercise}\n{text}".encode()


# The ways in which one learner may hand in the same answers.md.
SHAPES = [
    lambda work: {"answers.md": work},
    lambda work: {"workbook.zip": zipped({"workbook/module1/answers.md": work})},
    lambda work: {
        "hw.zip": zipped({"inner.zip": zipped({"Answers (1).md.txt": work}), ".git/HEAD": b""})
    },
    lambda work: {"workbook.tar.gz": tarred({"./Module 1/answers.md": work})},
    lambda work: {
        "lab.zip": zipped(
            {
                "lab/project/workflow.py": b"",
                "lab/solutions/module1/answers.md": answer("the reference"),
                "lab/workbook/module1/answers.md": work,
            }
        )
    },
]

# Each platform's path for (first name, last name, number, the upload's name).
PATHS = {
    "Canvas": lambda f, s, n, u: f"{s}{f}_{n}_{5000 + len(u)}_{u}".lower(),
    "Moodle": lambda f, s, n, u: f"{f} {s}_{n}_assignsubmission_file/{u}",
    "Moodle flat": lambda f, s, n, u: f"{f} {s}_{n}_assignsubmission_file_{u}",
    "Blackboard": lambda f, s, n, u: f"Lab_1_{f[0]}_{s}_attempt_2026-10-05-14-02-11_{u}",
    "Gradescope": lambda f, s, n, u: f"assignment_77_export/submission_{n}/{u}",
    "GitHub Classroom": lambda f, s, n, u: f"lab-1-submissions/lab-1-{f}-{s}/{u}",
    "Teams": lambda f, s, n, u: f"Student Work/Submitted files/{f} {s}/Lab 1/Version 1/{u}",
    "a folder": lambda f, s, n, u: f"{f} {s}/{u}",
}
