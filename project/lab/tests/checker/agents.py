"""Judge the source of a Module 3 agent in this process."""

import sys
import unittest
from importlib.util import module_from_spec, spec_from_file_location
from unittest import mock

from project.lab.checker.course_file import lab_course
from project.lab.checker.data import agent_stages
from project.lab.places import SOLUTIONS
from project.lab.tests.support import scratch

BUILD = [exercise for exercise in lab_course().select([3]) if exercise.file == "agent.py"]
STAGES = [exercise.groups[0].name for exercise in BUILD]


def solution(*edits):
    source = (SOLUTIONS / "module3/agent.py").read_text("utf-8")
    for find, replacement in edits:
        assert source.count(find) == 1, f"the solution has {source.count(find)} of {find!r}"
        source = source.replace(find, replacement)
    return source


def saved(test, source):
    file = scratch(test) / "agent.py"
    file.write_text(source, encoding="utf-8")
    return file


def failures(test, source, stage, failfast=True):
    """The messages of one stage's failing tests. The judge itself must not crash."""
    agent = module_from_spec(spec_from_file_location("agent", saved(test, source)))
    result = unittest.TestResult()
    result.failfast = failfast
    with mock.patch.dict(sys.modules, agent=agent):
        exec(compile(source, agent.__file__, "exec"), vars(agent))
        unittest.defaultTestLoader.loadTestsFromTestCase(getattr(agent_stages, stage)).run(result)
    test.assertEqual(result.errors, [])
    return [trace.partition("AssertionError: ")[2].strip() for _, trace in result.failures]


def first_failure(test, source):
    """The first stage that fails and its story, or None and no story."""
    for stage in STAGES:
        if stories := failures(test, source, stage):
            return stage, stories[0]
    return None, ""
