"""The small words that hold a statement together, and the others, which have to be read."""

import re

from project.incidents.evaluation.english.pattern import Cue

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
