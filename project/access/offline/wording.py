"""What a request's own words say. A clause is understood whole, or not at all.

    "Hi, Priya can't open payroll. Please fix it."    is three clauses, and all are known.
    "Priya can't open payroll. Keep it that way."     has one that is not, so someone must ask.

A clause is reduced to its shape, such as "NAME cant open RESOURCE", and looked up in
phrases.toml. Nothing here looks for words to reject. The stand-in and one guard both use it.
"""

import re
import tomllib
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

FILLERS = {"the", "and", "or"}  # in a resource's description
KINDS = ("requests", "enquiries", "asides", "bystanders")


class Clause(NamedTuple):
    kind: str | None  # one of KINDS, or None if it is not understood
    names: list[str]


def understand(
    text: str, resources: dict[str, str], or_an_enquiry: bool = False
) -> tuple[str, str] | None:
    """The one employee and the one resource, if the whole text is a plain request."""
    clauses = [_read(clause, resources) for clause in _split(text)]
    kinds = {clause.kind for clause in clauses}
    asks = "requests" in kinds or (or_an_enquiry and "enquiries" in kinds)
    if None in kinds or not asks:
        return None
    names = [name for clause in clauses if clause.kind != "bystanders" for name in clause.names]
    fullest = max(names, key=len, default="")
    one_person = names and all(_words(name) <= _words(fullest) for name in names)
    meant = _mentioned(text, resources)
    return (fullest, meant[0]) if one_person and len(meant) == 1 else None


def _mentioned(text: str, resources: dict[str, str]) -> list[str]:
    words = _words(text) - FILLERS
    return [name for name, about in resources.items() if words & _words(f"{name} {about}")]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _split(text: str) -> list[str]:
    text = re.sub(r"(?i)(?:\(|, *)(e-\d+)[),]?", r" \1", text)  # "Noor (E-105)" is one name.
    text = re.sub(r"(?i)\b(thanks|thank you|cheers|regards)\W+(?=\w+\W*$)", r"\1 ", text)
    pieces = re.split(r"(?i)[.,;:!?()\n\u2013\u2014]| - |\b(?:and|but|so|because)\b", text)
    return [piece for piece in pieces if piece.strip()]


def _read(clause: str, resources: dict[str, str]) -> Clause:
    def role(word: str) -> str:
        plain = "'s" if word.lower() == "'s" else re.sub("['-]", "", word.lower())
        if plain in _vocabulary() or not word[0].isalpha():
            return plain
        if _mentioned(word, resources):
            return "RESOURCE"
        return "NAME" if word[0].isupper() else "name"  # "ask Priya" is not one name.

    words = re.findall(r"(?i)'s\b|\w+(?:-\w+|'(?!s\b)\w+)*|\S", clause.replace("\u2019", "'"))
    runs = [(key, " ".join(run)) for key, run in groupby(words, role)]
    shape = "".join(f"{key} " for key, _ in runs).replace("name ", "NAME ")
    for kind in KINDS:
        if any(_pattern(phrase).fullmatch(shape) for phrase in _phrases()[kind]):
            return Clause(kind, [run for key, run in runs if key in ("NAME", "name")])
    return Clause(None, [])


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    def expand(choices: list[str]) -> str:
        text = re.sub(r"(?<![<\w])[\w']+", r"\g<0>\\s", "|".join(choices))
        text = text.replace(" ", "").replace("(", "(?:").replace("[", "(?:").replace("]", ")?")
        return "(?:" + re.sub(r"<(\w+)>", lambda part: expand(_phrases()[part[1]]), text) + ")"

    return re.compile(expand([f"<opener>* ({phrase}) <closer>*"]))


@cache
def _vocabulary() -> set[str]:
    text = " ".join(phrase for choices in _phrases().values() for phrase in choices)
    return set(re.findall(r"(?<![<\w])[a-z']+", text))


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
