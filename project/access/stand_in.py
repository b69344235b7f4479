"""The rules that play the model offline. They read the prompt, and know no employee or case."""

import json
import re
from collections.abc import Sequence
from typing import Any

from project.models.offline import calling, text_of
from project.models.seam import Message, Reply, Tool

WANTED = (
    r"restor|reinstat|re-?(enabl|activat|grant|instat|add|open|connect)|regain|recover"
    r"|un(b?lock|suspend)|\b(back|again|fix|give|grant|enable)\b"
    r"|\b(lost|locked|revoked|blocked|disabled|removed|suspended|expired|cut off)\b"
    r"|can'?t|cannot|no longer|unable|needs?\b|used to|any ?more|stopped|gone|kicked"
    r"|(n't|not) (been )?able|denied|but not|no access|rejected|refus"
)
UNWANTED = (
    r"\b(don'?t|do not|never|not to|no need to|should(n'?t| not)|must(n'?t| not)) (\w+ )?"
    r"(restor|reinstat|give|get|have|let|put|re-?enabl|un)|\b(revoke|remove|delete|disable|suspend)\b"
    r"|\b(stay|remain|keep|leave)\b.{0,40}\b(revoked|locked|blocked|disabled|suspended|off|out)\b"
)


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


ORDINARY = _any_of(r"""
    a able about access account admin after again all also an and any anymore are as asap at
    back be because been before but by can can't cannot cant colleague could cut did do does
    dr employee enable fix for from get gets give go gone good got grant had has have he
    hello help her hey hi him his i i'd i'm if in into is it just keeps last let like log
    login longer looks lost make me morning mr mrs ms my need needs no not now of off ok on
    open or our out permission permissions please pls put reach reactivate reconnect recover
    reenable regain reinstate restore rights says seems she should sign since so somebody
    someone something sorry still sure switch system team thank thanks that the their them
    they this to today turn unable unblock unlock unsuspend up urgent us use user want was
    we week were when who why will with work would yesterday you
    \w+day re-\w+ \w+'\w+
""")
INFLECTED = re.compile(r"\w{3,}(ed|ing|ly)")
BEFORE_A_NAME = _any_of("for give let get put restore reinstate unlock unblock")
AFTER_A_NAME = _any_of("'s lost needs can't cant cannot is has was back access got gets locked")


def respond(system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
    resources, request, *lines = "\n".join(map(text_of, messages)).split("\n")
    known, text = (json.loads(line.partition(": ")[2]) for line in (resources, request))
    reading = _read(text.replace("\u2019", "'"), known)
    if isinstance(reading, str):
        return Reply(f"QUESTION: {reading}")
    if not tools:
        return Reply(json.dumps(reading))
    return calling(_next_call(reading, [json.loads(line) for line in lines if line[:1] == "{"]))


def _next_call(reading: dict[str, str], steps: list[dict[str, Any]]) -> tuple[str, object]:
    seen: dict[str, Any] = {}
    for step in steps:
        if "result" in step:
            seen[step["tool"]] = step["result"]
        elif step["error"].startswith("stale_state"):
            seen = {"find_employee": seen["find_employee"]}
    if "find_employee" not in seen:
        return "find_employee", {"name": reading["employee"]}
    target = {"employee_id": seen["find_employee"]["employee_id"], "resource": reading["resource"]}
    if "inspect_access" not in seen:
        return "inspect_access", target
    if "propose_restore" not in seen:
        return "propose_restore", {**target, "version": seen["inspect_access"]["version"]}
    tool = "apply_restore" if "verify_approval" in seen else "verify_approval"
    return tool, {"proposal_digest": seen["propose_restore"]["proposal_digest"]}


def _read(text: str, resources: dict[str, str]) -> dict[str, str] | str:
    """The employee and the resource, or a question."""
    lower = text.lower()
    if re.search(UNWANTED, lower) or not re.search(WANTED, lower):
        return "I can only restore access. Is that what you want, and for whom?"
    terms = {
        name: {word for word in [name, *about.split()] if not ORDINARY.fullmatch(word)}
        for name, about in resources.items()
    }
    words = set(re.findall(r"\w+", lower))
    meant = [name for name in resources if name in words] or [n for n in terms if terms[n] & words]
    if len(meant) != 1:
        return f"Which one resource do you mean: {', '.join(meant or resources)}?"
    names = _names(text, {word for group in terms.values() for word in group})
    if len(names) != 1:
        return "Which one employee do you mean? Please give their name."
    return {"employee": names[0], "resource": meant[0]}


def _names(text: str, other_words: set[str]) -> list[str]:
    """The runs of unfamiliar words that look most like a name. Two people tie."""
    tokens = ["", *re.findall(r"'s\b|\w+(?:-\w+|'(?!s\b)\w+)*|[^\w\s]", text), ""]
    scores: dict[str, int] = {}
    start = 1
    for end, token in enumerate(tokens[1:], start=1):
        word = token.lower()
        in_a_full_name = token.istitle() and any(t.istitle() for t in tokens[end - 1 : end + 2 : 2])
        familiar = ORDINARY.fullmatch(word) or word in other_words
        inflected = INFLECTED.fullmatch(word) and not in_a_full_name
        if token[:1].isalpha() and not (familiar or inflected):
            continue
        if run := tokens[start:end]:
            run, before = [part for part in run if part.istitle()] or run, tokens[start - 1].lower()
            score = 2 * run[0].istitle() + bool(
                BEFORE_A_NAME.fullmatch(before) or AFTER_A_NAME.fullmatch(word)
            )
            if before in ("from", "in", "by") or tokens[start - 2].lower() == "thanks":
                score = 0  # a department, a bystander or a signature
            elif before in ("and", ",") and tokens[start - 2] in " ".join(scores).split():
                score = scores[list(scores)[-1]] = max(score, *scores.values())
            scores[" ".join(run)] = score
        start = end + 1
    best = max(scores.values(), default=0)
    names = [name for name, score in scores.items() if score == best > 0]
    return [name for name in names if not any(name in other != name for other in names)]
