"""Which file of the workbook is this? Its folder and name usually say, and else its contents.

slots_for("answers (1).md", "## m2-phases ...", None, course)  ->  ["module2/answers.md"]
"""

import re
from pathlib import PurePosixPath

from project.lab.checker.exercises import Course
from project.lab.checker.sections import sections

TEXT_ENDINGS = (".md", ".markdown", ".txt", ".text", ".ini", ".cfg", ".py", ".json", "")
# The latest module that a loose test file imports is the one that it tests.
IMPORTS = {4: "incidents", 3: "access", 2: "engine|checkpoints", 1: "workflow"}


def true_name(name: str) -> str:
    """Windows hides known endings, so people save "answers.md.txt" without knowing it."""
    return re.sub(r"(?i)(\.(?:md|ini|py|json))\.(?:txt|\1)$", r"\1", name.strip())


def slots_for(name: str, text: str, module: int | None, course: Course) -> list[str]:
    """The exercise files that this one stands for. `module` is its folder's, if it has one."""
    name = true_name(name).lower()
    if f"module{module}/{name}" in course.by_path:
        return [f"module{module}/{name}"]
    ending = PurePosixPath(name).suffix
    if ending in (".py", ".json"):
        named = [
            slot for slot in course.by_path if slot.endswith(ending) and _is_named_after(slot, name)
        ]
        home = f"module{module or module_of_code(text)}/"
        return [slot for slot in named if slot.startswith(home) or (len(named) == 1 and not module)]

    cases = {_letters(found) for found in re.findall(r"(?m)^\s*\[([^\]\n]*)\]", text)}
    predicted = {e.path for e in course.known for c in e.cases if _letters(c.name) in cases}
    headings = sections(text, course, module)
    modules = {course.by_word[h].module if h in course.by_word else h[1] for h in headings}
    answered = {f"module{number}/answers.md" for number in modules} & course.by_path.keys()
    by_name = [
        s for s in course.by_path if s.startswith(f"module{module}/") and _is_named_after(s, name)
    ]
    return sorted(predicted or answered) or [s for s in by_name if s.endswith((".md", ".ini"))]


def module_of_code(text: str) -> int | None:
    if named := re.match(r'\s*(?:"""|#)\s*m(\d)-', text):
        return int(named[1])
    for module, names in IMPORTS.items():
        if re.search(rf"(?m)^\s*(from|import) (project(\.| import ))?({names})\b", text):
            return module
    return None


def _is_named_after(slot: str, name: str) -> bool:
    """As "Copy of answers (2).md" is named after answers.md."""
    stem = PurePosixPath(slot).stem
    if name.startswith("test_") and name.endswith(".py") and not stem.startswith("test"):
        return False  # A learner's own tests of their code are not that code.
    return re.search(rf"(?<![a-z]){stem}(?![a-z])", name) is not None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
