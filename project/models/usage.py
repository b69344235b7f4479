"""What a reply's token counts say: how much to charge, and whether the cap stopped it."""

from typing import Any

from project.models.seam import Usage, total

OVERSHOOT = 4  # A server that makes several tokens at a time can stop just past the cap.


def count(body: dict[str, Any], name: str) -> int | None:
    return _number(body.get("usage"), name)


def read_usage(body: dict[str, Any], input_name: str, output_name: str) -> Usage:
    """Hidden reasoning is billed as output, even where the output count leaves it out."""
    cached = [count(body, f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation")]
    read = count(body, input_name)
    if input_name == "input_tokens":  # Under this name, cached tokens are counted apart.
        read = total([read, *cached])
    written, in_all = count(body, output_name), count(body, "total_tokens")
    if read is not None and in_all is not None and in_all > read + (written or 0):
        return Usage(read, in_all - read)
    if written is not None:
        reasoning = _number(body["usage"].get(f"{output_name}_details"), "reasoning_tokens") or 0
        if reasoning > written:  # so it cannot have been counted as a part of the output
            written += reasoning
    return Usage(read, written)


def used_the_cap(cap: int, visible: int | None, billed: int | None, has_calls: bool) -> bool:
    """Servers report a normal end even when they stopped at the cap, so go by the counts.

    A count far past the cap shows a server that ignored it, and text from there is whole.
    A call gets no such benefit of the doubt, because it would be run.
    """
    if has_calls and (visible or 0) >= cap:
        return True
    return any(cap <= (tokens or 0) <= cap + OVERSHOOT for tokens in (visible, billed))


def _number(counts: object, name: str) -> int | None:
    value = counts.get(name) if isinstance(counts, dict) else None
    return value if type(value) is int and 0 <= value < 10**12 else None
