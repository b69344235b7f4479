"""The stand-in, with mistakes at rates that you choose. It is a simulation, and no real model.

Every call runs the same risks, and nothing here knows which design is calling. So whatever
differs between designs comes from their structure: how many calls, and what each one sees.
"""

import hashlib
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

from project.incidents.stand_in import respond
from project.models.offline import StandIn, prompt_text
from project.models.seam import Bundle, Message, Reply, Tool

RATES = {
    "garble_rate": (0.1, "a reply has one measurement wrong"),
    "drop_rate": (0.1, "a reply leaves one fact out"),
    "overstate_rate": (0.1, "a conclusion states a cause that is not confirmed"),
    "miss_rate": (0.3, "a critic passes a draft that has a fault"),
}
MEASUREMENT = re.compile(r"[\d.]+(?=(?:%| \w+) at \d\d:\d\d)")
HEDGE, ABSTENTION = "may have been caused by", "The cause cannot be determined from this evidence."


class Fallible(StandIn):
    def __init__(self, bundle: Bundle, repeat: int | None = None) -> None:
        self.rates = {name: getattr(bundle, name) for name in RATES}
        for name, (default, _) in RATES.items():
            if self.rates[name] is None:
                self.rates[name] = default
            if not 0 <= self.rates[name] <= 1:
                raise ValueError(f"{name} must be from 0 to 1")
        super().__init__(self._respond, replace(bundle, seed=bundle.seed or 0, **self.rates))
        self._repeat = repeat
        self._asked: Counter[str] = Counter()
        self._lock = Lock()

    def for_repeat(self, repeat: int) -> "Fallible":
        """The same model with luck of its own, whatever was run before it."""
        return Fallible(self.bundle, repeat)

    def _respond(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
        prompt = prompt_text(system, messages, tools)
        chance, reply = self._luck(prompt), respond(system, messages, tools)
        errs = {name: chance.random() < rate for name, rate in self.rates.items()}
        if reply.text == "PASS" or reply.text.startswith("REVISE"):
            return Reply("PASS") if errs["miss_rate"] else Reply(_criticism(reply.text, prompt))
        text = reply.text
        if errs["drop_rate"]:
            text = _drop_a_fact(text, chance)
        if errs["garble_rate"]:
            text = _garble_a_value(text, chance)
        if errs["overstate_rate"]:
            text = text.replace(HEDGE, "was caused by")
            text = text.replace(ABSTENTION, "The incident was caused by a passing fault.")
        return replace(reply, text=text)

    def _luck(self, prompt: str) -> random.Random:
        """Drawn from the prompt and not from a shared stream, so threads cannot change it."""
        digest = hashlib.sha256(prompt.encode("utf-8", "replace")).hexdigest()
        with self._lock:
            self._asked[digest] += 1
            seed = f"{self.bundle.seed} {self._repeat} {digest} {self._asked[digest]}"
            return random.Random(seed)


def _drop_a_fact(text: str, chance: random.Random) -> str:
    lines = text.split("\n")
    facts = [line for line in lines if line.startswith("- ")]
    if facts:
        lines[lines.index(chance.choice(facts))] = ""
    return "\n".join(lines).strip() or "- Nothing stands out."


def _garble_a_value(text: str, chance: random.Random) -> str:
    values = list(MEASUREMENT.finditer(text))
    if not values:
        return text
    value = chance.choice(values)
    wrong = (float(value[0]) or 1) * chance.choice([0.7, 0.8, 1.3, 1.4])
    return f"{text[: value.start()]}{float(f'{wrong:.3g}'):g}{text[value.end() :]}"


def _criticism(verdict: str, prompt: str) -> str:
    """The stand-in's critic looks only for missing facts. This one checks the conclusion too."""
    evidence, _, draft = prompt.partition("\nDraft:\n")
    own_answer = respond("", ["Analyse.\n" + evidence.partition("\n\n")[2]], ()).text
    if "was caused by" in draft and "was caused by" not in own_answer:
        return "REVISE: it states a cause that the evidence does not confirm"
    return verdict
