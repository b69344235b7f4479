"""Fictional submissions, made by bending the solutions the way that learners do."""

import functools
import random
import unittest
import zipfile

from project.lab.checker.checking.check import check_all
from project.lab.checker.course_file import lab_course
from project.lab.checker.intake.workbook import read_workbook
from project.lab.checker.starters import starters
from project.lab.places import SOLUTIONS

MISTAKES = [  # (how likely, file, the right text, what is written instead)
    (0.6, "module1/predictions.ini", "LOOKUP -> LOOKUP", "LOOKUP"),
    (0.2, "module1/predictions.ini", "exhibit_not_found", "invalid_exhibit_id"),
    (0.1, "module1/predictions.ini", "tool_budget_exhausted", "retry_limit_exhausted"),
    (0.3, "module1/test_bounds.py", "(1000, 2100)", "(1000, 2000)"),
    (0.1, "module1/test_bounds.py", "class BoundsTests", "class Bounds Tests"),
    (0.2, "module1/test_conflict.py", "self.assertEqual(", "print("),
    (0.4, "module2/predictions.ini", "steps = 1\nattempts = 1", "steps = 1\nattempts = 0"),
    (0.3, "module2/test_stale.py", "self.assertEqual(", "print("),
    (0.5, "module3/predictions.ini", "next = step_budget_exhausted", "next = apply_restore"),
    (0.2, "module3/predictions.ini", "next = approval_missing", "next = verify_approval"),
    (0.45, "module3/suspend_access.json", "false", "true"),
    (0.2, "module3/test_approval.py", 'proposal_digest=""', 'proposal_digest="x"'),
    (0.4, "module4/predictions.ini", "stance = overclaimed", "stance = aligned"),
    (0.3, "module4/predictions.ini", "chooser = model", "chooser = code"),
    (0.1, "module4/test_overrule.py", "Latency reached 9999 ms.", "Latency reached 1200 ms."),
]
ODD_NAMES = ["Zo\u00eb (fictional)", "\u674e\u660e (fictional)", "=1+1", "a&amp;b"]


def solutions():
    if not SOLUTIONS.is_dir():
        raise unittest.SkipTest("this copy of the lab has no solutions")
    return dict(_reference())


@functools.cache
def _reference():
    return read_workbook(SOLUTIONS).files


def checked(exercises, submission, **how):
    (verdicts,) = check_all(exercises, [submission], **how)
    return verdicts


def write_folder(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def write_zip(path, files, prefix=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(prefix + name, data)
    return path


def write_class(folder, size, seed=30):
    chance = random.Random(seed)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(size - 1):
        files = solutions()
        for likelihood, name, right, wrong in MISTAKES:
            assert right.encode() in solutions()[name], (name, right)
            if chance.random() < likelihood:
                files[name] = files[name].replace(right.encode(), wrong.encode())
        for exercise in lab_course().select():
            if chance.random() < (0.7 if exercise.stretch else 0.02):
                files[exercise.path] = starters()[exercise.path].encode()
        name = ODD_NAMES[number] if number < len(ODD_NAMES) else f"learner-{number:02}"
        if number % 3:
            write_folder(folder / name, files)
        else:
            write_zip(folder / f"{name}.zip", files, "workbook/")
    (folder / "damaged.zip").write_bytes(b"PK not really")
    return folder
