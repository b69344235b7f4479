"""Keep secrets out of all that the lab prints or saves.

    postgresql://app:hunter2@db/shop          postgresql://app:[hidden]@db/shop
    POST /bot81:AAFx9q2Lr/sendMessage         POST /*/sendMessage

A secret is known by its name, as in a header or a setting, or by its place in an address. Once it
is known, it is hidden wherever else it appears.
"""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from project.lab.crashtest.rows import names_a_key
from project.lab.environment import names_a_secret

# Any header may carry a secret, except those that only describe the message or its connection.
PLAIN = re.compile(
    r"accept.*|content-.*|connection|date|host|location|server|transfer-encoding|user-agent"
)
# An ordinary part of a path is a few words or short numbers: sendMessage, v1, TICKET-12.
WORD = r"(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15}){0,4}|[A-Z]{1,10})\d{0,2}|\d{1,6}"
ORDINARY = re.compile(rf"[_.$]?(?:(?:{WORD})(?:[-_.:@ ](?:{WORD})){{0,5}})?")
SAYS_SECRET = re.compile(r"(?i)secret|token|passw|^(sk|pk|rk|tok|key|whsec|xox.|gh.)[-_]")
PASSWORD = re.compile(r"(?i)://[^\s:/@]*:([^\s/]+)@|\b(?:password|pwd) ?= ?('[^']+'|[^\s;&'\"]+)")
PATH = re.compile(r"(?:://[^\s/]*|\}|\b(?:GET|POST|PUT|PATCH|DELETE|url:) )(/[^\s'\"<>]*)")
HIDDEN = "[hidden]"


class Secrets:
    def __init__(self) -> None:
        self._named: set[str] = set()  # as secrets, like Authorization
        self._in_addresses: set[str] = set()
        self._others: set[str] = set()

    def learn_settings(self, settings: Iterable[tuple[str, str]]) -> None:
        for name, value in settings:
            self._learn_addresses(value)
            if names_a_secret(name):
                self.learn([(name, value)])

    def learn(self, headers: Iterable[tuple[str, str]]) -> None:
        for name, value in headers:
            if not (PLAIN.fullmatch(name.lower()) or names_a_key(name)):
                parts = [value, *re.split(r"[\s;,=]+", value)]  # as in "Bearer TOKEN"
                known = self._named if names_a_secret(name) else self._others
                known.update(part for part in parts if len(part) > len("Bearer"))

    def hide(self, text: str) -> str:
        """For what a program prints, which may hold anything."""
        self._learn_addresses(text)
        text = PASSWORD.sub(lambda found: found[0].replace(found[1] or found[2], HIDDEN), text)
        return _without(self._named | self._in_addresses | self._others, text)

    def hide_in_a_row(self, value: str) -> str:
        """A word stays that a header merely repeats."""
        self._learn_addresses(value)
        return _without(self._named | self._in_addresses, value)

    def hide_in_a_path(self, target: str) -> str:
        """The query is left out."""
        self._learn_path(target)
        path = _without(self._named, target.partition("?")[0])
        return "/".join(p if p == HIDDEN or _is_ordinary(p) else "*" for p in path.split("/"))

    def _learn_addresses(self, text: str) -> None:
        for found in PASSWORD.finditer(text):
            password = (found[1] or found[2]).strip("'")
            if len(password) > 3:  # A shorter one is hidden only where it stands as a password.
                self._in_addresses |= {password, unquote(password)}
        for target in PATH.findall(text):
            self._learn_path(target.rstrip(".,:;)"))

    def _learn_path(self, target: str) -> None:
        path, _, query = target.partition("?")
        parts = [part for part in path.split("/") if not _is_ordinary(part)]
        for name, _, value in (pair.partition("=") for pair in query.split("&")):
            is_secret = names_a_secret(name) and not names_a_key(name)
            parts += [value] if is_secret or not _is_ordinary(value) else []
        parts += [piece for part in parts for piece in part.split(":") if not _is_ordinary(piece)]
        self._in_addresses.update(p for part in parts for p in (part, unquote(part)) if len(p) > 5)


def _is_ordinary(part: str) -> bool:
    text = unquote(part)
    is_named_a_secret = len(text) > 11 and SAYS_SECRET.search(text)
    return len(text) < 64 and ORDINARY.fullmatch(text) is not None and not is_named_a_secret


def _without(secrets: set[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return text
