"""The lab prints no header. This keeps their values out of what a user's programs print, too."""

import re
from collections.abc import Iterable

from project.lab.crashtest.reading import names_a_key
from project.lab.environment import names_a_secret

# Any header may carry a secret, except those that only describe the message or its connection.
PLAIN = re.compile(r"accept.*|content-.*|connection|date|host|server|transfer-encoding|user-agent")


class Secrets:
    def __init__(self) -> None:
        self._named: set[str] = set()  # as secrets, like Authorization
        self._others: set[str] = set()

    def learn_settings(self, settings: Iterable[tuple[str, str]]) -> None:
        self.learn(pair for pair in settings if names_a_secret(pair[0]))

    def learn(self, headers: Iterable[tuple[str, str]]) -> None:
        for name, value in headers:
            if not (PLAIN.fullmatch(name.lower()) or names_a_key(name)):
                parts = [value, *re.split(r"[\s;,=]+", value)]  # as in "Bearer TOKEN"
                known = self._named if names_a_secret(name) else self._others
                known.update(part for part in parts if len(part) > len("Bearer"))

    def hide(self, text: str) -> str:
        return _without(self._named | self._others, text)

    def hide_in_a_path(self, target: str) -> str:
        """A path gives a fault its place, so a word stays that a header merely repeats."""
        return _without(self._named, target)


def _without(secrets: set[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return text
