"""The lab prints no header. This keeps their secrets out of what a user's programs print, too."""

import re
from collections.abc import Iterable

from project.support.environment import names_a_secret
from project.trial.crashtest.reading import names_a_key


class Secrets:
    def __init__(self) -> None:
        self._known: set[str] = set()

    def learn(self, named_values: Iterable[tuple[str, str]]) -> None:
        for name, value in named_values:
            if names_a_secret(name) and not names_a_key(name):
                parts = [value, *re.split(r"[\s;,=]+", value)]  # as in "Bearer TOKEN"
                self._known.update(part for part in parts if len(part) > len("Bearer"))

    def hide(self, text: str) -> str:
        for secret in sorted(self._known, key=len, reverse=True):
            text = text.replace(secret, "[hidden]")
        return text
