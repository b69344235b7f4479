"""What every reading shares: named patterns, and the small words that hold a statement together."""

import re
from collections.abc import Iterator
from functools import cached_property


class Cue:
    """A regular expression over lower-case text. Each line is one alternative, of whole words.

    `yes` is a text that it matches, and `no` one that it does not. A test tries both.
    """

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


THE = r"(?:the|an?|this|that|these|our|its|their|your|my)"
JOINING = r"(?:of|in|on|at|to|for|from|with|by|and|or)"
BEING = Cue(r"is|are|was|were|be|been|has|have|had", yes="it was cut", no="the cut")
SMALL = Cue(rf"{THE}|{JOINING}|{BEING}|it|which|we|utc|s", yes="of", no="after")
UNFINISHED = Cue(rf"(?:,|(?!this|that){THE}|{JOINING}|{BEING}|may|not)$", yes="up to", no="up")


def words(text: str) -> set[str]:
    """The words that say something, in the singular."""
    found = re.findall(r"\w+(?:[.:]\d+)*", SMALL.without(text))
    singular = {re.sub(r"(?<=\w[^su])s$", "", word) for word in found}
    return {word for word in singular if not SMALL.match(word)}


def unread(text: str, source: str) -> set[str]:
    """A word counts as read only if a source has it, or one with the same first six letters."""
    known = {word[:6] for word in words(source)}
    return {word for word in words(text) if word[:6] not in known}
