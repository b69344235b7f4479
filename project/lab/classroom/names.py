"""Names that no two learners share: on a sheet, and for their pages."""

import re
from collections.abc import Callable, Iterable
from itertools import chain, count

DEVICES = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")  # names that Windows keeps for itself


def numbered(names: Iterable[str], pattern: str, key: Callable[[str], str] = str) -> list[str]:
    """The names, with a number on each whose key an earlier one has."""
    taken: dict[str, str] = {}
    for name in names:
        spellings = chain([name], (pattern.format(name, number) for number in count(2)))
        free = next(spelling for spelling in spellings if key(spelling) not in taken)
        taken[key(free)] = free
    return list(taken.values())


def page_names(labels: Iterable[str]) -> list[str]:
    """A name for each page that is safe on any system, and that no other page has."""
    stems = [re.sub(r"[^\w-]+", "-", label).strip("-")[:60] or "learner" for label in labels]
    stems = [f"{stem}-page" if DEVICES.fullmatch(stem) else stem for stem in stems]
    return [f"{name}.html" for name in numbered(stems, "{}-{}", str.casefold)]
