"""A cost cap is checked before a call, against the most that the call could cost."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import RLock
from typing import Any, Self

from project.models.offline import prompt_text
from project.models.seam import Bundle, Message, Model, ModelError, Reply, Tool, Usage

OVERHEAD_TOKENS = 1000  # for what a provider wraps around a prompt and its tools


@dataclass(frozen=True)
class Prices:
    """Per million tokens, in any currency. The user gives them; the lab knows none."""

    input: float
    output: float

    @classmethod
    def given(cls, price_in: Any, price_out: Any) -> Self | None:
        if price_in is None and price_out is None:
            return None
        if not all(type(p) in (int, float) and 0 <= p < 1e12 for p in (price_in, price_out)):
            raise ValueError("give both an input and an output price, as numbers from 0")
        return cls(price_in, price_out)

    def of(self, usage: Usage) -> float | None:
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1e6


class CostBudget:
    """Money spent against an optional cap. Threads and models may share one."""

    def __init__(self, cap: float | None = None, spent: float = 0.0) -> None:
        self.cap = cap
        self.spent = spent
        self.on_change: Callable[[float], None] = lambda spent: None
        self._lock = RLock()

    def charge(self, amount: float) -> None:
        with self._lock:
            self.spent += amount
            if amount:
                self.on_change(self.spent)

    def reserve(self, amount: float) -> None:
        with self._lock:
            if self.cap is not None and self.spent + amount > self.cap:
                detail = f"the next call could cost {amount:.4g}, with {self.spent:.4g} spent"
                raise ModelError("cost_budget_exhausted", f"{detail} and a cap of {self.cap:g}")
            self.charge(amount)


@dataclass
class Metered:
    """A model that pays for the worst case first, and is refunded once usage is known."""

    model: Model
    prices: Prices | None  # Without prices, calls are free.
    cost_budget: CostBudget
    before_call: Callable[[], None] = lambda: None  # the moment to save what was reserved

    @property
    def bundle(self) -> Bundle:
        return self.model.bundle

    def worst_cost(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> float:
        if self.prices is None:
            return 0.0
        # No tokenizer makes more tokens than there are bytes.
        replayed = [message.raw for message in messages if isinstance(message, Reply)]
        size = len(json.dumps([prompt_text(system, messages, tools), replayed]))
        return self.prices.of(Usage(size + OVERHEAD_TOKENS, self.bundle.max_output_tokens)) or 0.0

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        worst = self.worst_cost(system, messages, tools)
        self.cost_budget.reserve(worst)
        self.before_call()
        reply = self.model.complete(system, messages, tools)
        if self.prices and (actual := self.prices.of(reply.usage)) is not None:
            self.cost_budget.charge(actual - worst)
        return reply
