"""A named pattern, with a text that it matches and one that it does not. A test tries both."""

import re
from collections.abc import Iterator
from functools import cached_property


class Cue:
    """A regular expression over lower-case text. Each line is one alternative, of whole words."""

    def __init__(self, lines: str, *, yes: str, no: str) -> None:
        self.pattern = "(?:" + "|".join(line.strip() for line in lines.strip().splitlines()) + ")"
        self.yes, self.no = yes, no

    def __str__(self) -> str:
        return self.pattern

    @cached_property
    def regex(self) -> re.Pattern[str]:
        edge = r"(?:(?<!\w)|(?!\w))"  # anywhere but inside a word
        return re.compile(edge + self.pattern + edge)

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text)

    def match(self, text: str) -> re.Match[str] | None:
        return self.regex.match(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.regex.finditer(text)

    def without(self, text: str) -> str:
        return self.regex.sub(" ", text)


def up_to(number: int) -> str:
    """That many words or fewer, each with its space."""
    return rf"(?:[\w.'-]+ ){{0,{number}}}?"
