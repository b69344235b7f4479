"""Split answers.md into its answers, by their headings."""

import re

from project.course.inifile import word

# A heading is a line that begins with an exercise's ID: after "#" or "**", or before ":".
HEADING = re.compile(r"[ \t]*([#*_][#*_ \t]*)?(m\d[-_\u2013][\w\u2013-]+)[ \t]*(:|$)?", re.I)


def sections(text: str) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text.split("\n"):
        heading = HEADING.match(line)
        if heading and (heading[1] or heading[3] is not None):
            lines = found.setdefault(word(heading[2]), [])
        else:
            lines.append(line.rstrip())
    return {name: "\n".join(lines) for name, lines in found.items()}


def without_comments(section: str) -> str:
    first, *rest = section.split("<!--")
    answer = (first + "".join(piece.split("-->", 1)[-1] for piece in rest)).strip("\n")
    return answer.rstrip() if re.search(r"\w", answer) else ""
