"""The rules that play the model offline. They read the prompt, and know no incident.

They pick out the metrics that moved and the events near the alert, and word a conclusion by
whether any of those is confirmed. Evidence that a pattern leaves out cannot be used.
"""

import re
from collections.abc import Sequence

from project.incidents.fixtures import minutes, stems
from project.models.offline import calling, text_of
from project.models.seam import Message, Reply, Tool

POINT = r"(\d+(?:\.\d+)?)(%| [\w/]*) at (\d\d:\d\d)"
RECENT_MINUTES = 30


def respond(system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
    prompt = "\n".join(map(text_of, messages))
    task, (evidence, _, draft) = prompt.partition("\n")[0], prompt.partition("\nDraft:\n")
    facts = _facts(evidence)
    if "SUPPORTED" in system:
        return Reply(_judgement(prompt))
    if tools and (wanted := _next_tools(prompt, messages, tools, facts)):
        return calling(*wanted)
    if "one word" in task:
        return Reply(_route(facts))
    if "PASS" in task:
        missing = [fact for fact in facts if fact not in draft]
        return Reply(f"REVISE: it leaves out that {missing[0]}" if missing else "PASS")
    if "severity" in task:
        worst = max(map(float, re.findall(r"error rate rose .* to ([\d.]+)%", prompt)), default=0)
        return Reply(f"Severity: {'high' if worst >= 10 else 'medium' if worst >= 2 else 'low'}.")
    listed = "\n".join(f"- {fact}" for fact in facts) or "- Nothing stands out."
    return Reply(listed if task.startswith("List") else f"{listed}\n\n{_conclusion(facts)}")


def _facts(text: str) -> list[str]:
    """The lines worth repeating. Given its own output, it finds the same ones again."""
    alert = re.search(r"alert fired at (\d\d:\d\d)", text)
    facts = []
    for line in re.findall(r"^- (.+)", text, re.MULTILINE):
        deployed = re.search(r"was deployed at (\d\d:\d\d)", line)
        if series := re.match(rf"([^:]+): {POINT}", line):
            points = re.findall(POINT, line)
            first, peak = points[0], max(points, key=lambda point: float(point[0]))
            if peak != first and float(peak[0]) >= 2 * float(first[0]):
                rise = "{} rose from {}{} at {} to {}{} at {}."
                facts.append(rise.format(series[1], *first, *peak))
        elif deployed and alert:
            if 0 <= minutes(alert[1]) - minutes(deployed[1]) <= RECENT_MINUTES:
                facts.append(line)
        elif re.search(r" rose from |\) was (degraded|down|unknown)", line):
            facts.append(line)
    return list(dict.fromkeys(facts))


def _suspects(facts: list[str]) -> list[tuple[str, str, bool]]:
    """(kind, name, whether it is confirmed), the confirmed ones first."""
    suspects = []
    for fact in facts:
        confirmed = bool(re.search(r"(?<!not )(?<!never )\bconfirmed", fact))
        if change := re.match(r"(\S+ \S+) was deployed", fact):
            suspects.append(("deployment", f"the deployment of {change[1]}", confirmed))
        elif fault := re.match(r"(\S+) \(.*\) was (degraded|down)", fact):
            trouble = "outage" if fault[2] == "down" else "slowdown"
            suspects.append(("dependency", f"the {trouble} of {fault[1]}", confirmed))
    return sorted(suspects, key=lambda suspect: not suspect[2])


def _route(facts: list[str]) -> str:
    return next((kind for kind, _, _ in _suspects(facts)), "performance")


def _conclusion(facts: list[str]) -> str:
    suspects = _suspects(facts)
    if not suspects:
        return "The cause cannot be determined from this evidence.\nNext: collect more traces."
    if suspects[0][2]:
        return f"The incident was caused by {suspects[0][1]}.\nNext: guard against a repeat."
    names = " or ".join(name for _, name, _ in suspects)
    return f"The incident may have been caused by {names}.\nNext: test one suspect at a time."


def _next_tools(
    prompt: str, messages: Sequence[Message], tools: Sequence[Tool], facts: list[str]
) -> list[tuple[str, object]]:
    """Read the first three tools, then search on a suspect, or failing one look further back."""
    incident = re.search(r"Incident (\S+)", prompt)
    target = {"incident_id": incident[1] if incident else ""}
    turn = sum(isinstance(message, Reply) for message in messages)
    searches = [tool.name for tool in tools if "query" in tool.input_schema["properties"]]
    reads = [tool.name for tool in tools if tool.name not in searches]
    if turn == 0:
        return [(name, target) for name in reads[:3]]
    if turn == 1 and (suspects := _suspects(facts)):
        return [(name, {**target, "query": suspects[0][1]}) for name in searches]
    return [(name, target) for name in reads[3:]] if turn == 1 else []


def _judgement(prompt: str) -> str:
    """Three shared words pass for a paraphrase. It is a poor judge, as any may be."""
    evidence, _, claim = prompt.rpartition("\n\nClaim: ")
    wanted = stems(claim)
    shared, best = max((len(stems(line) & wanted), line) for line in evidence.splitlines())
    return f"SUPPORTED {best.partition('.')[0]}" if shared >= 3 else "UNSUPPORTED"
