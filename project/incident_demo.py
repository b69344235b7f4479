"""Module 4's demo: six designs on the same incident, with the stand-in and a recorded model."""

from importlib.util import find_spec

if not __package__ and find_spec("_launch"):  # Started from inside project/: see _launch.py.
    __import__("_launch").join(__name__)

from project.incidents.fixtures import load
from project.incidents.runner import PATTERNS, run_pattern
from project.incidents.stand_in import respond
from project.lab.views.bundles import bundle_text
from project.lab.views.console import guarded, say
from project.lab.views.text import heading, paragraph, table
from project.models.offline import StandIn
from project.models.recording import Replay
from project.models.seam import STAND_IN_NOTICE


def main() -> None:
    incident = load("INC-001")
    say(paragraph(f"{STAND_IN_NOTICE}\n\n{incident.brief}"))
    results = [run_pattern(name, incident, StandIn(respond)) for name in PATTERNS]

    say(heading("1. What each design spent"))
    rows = [(r.pattern, r.status, r.model_calls, r.tool_calls, r.input_tokens) for r in results]
    say(table(["pattern", "status", "model calls", "tool calls", "tokens read"], rows))

    say(heading("2. Who chose each call (* marks the model's choices)"))
    paths = [
        (r.pattern, ", ".join(s.name + "*" * (s.chosen_by == "model") for s in r.trajectory))
        for r in results
    ]
    say(table([], paths))

    say(heading("3. What each concluded"))
    say(table([], [(r.pattern, (r.answer or "").splitlines()[-2]) for r in results]))

    model = Replay()
    real = [run_pattern(name, incident, model) for name in PATTERNS]
    say(f"{heading('4. The same designs with a real model')}\n{bundle_text(model.bundle)}\n")
    say(table([], [(r.pattern, f"{r.status}: {r.detail}" if r.detail else r.status) for r in real]))


if __name__ == "__main__":
    raise SystemExit(guarded(main))
