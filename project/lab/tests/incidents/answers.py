"""How often the evaluator is right, wrong and silent, on answers that were labelled first.

python3 -m project.lab.tests.incidents.answers
"""

import csv
import json
from collections import Counter
from pathlib import Path

from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import load
from project.incidents.runner import run_pattern
from project.models.recording import Replay

DATA = Path(__file__).parents[1] / "data"
SILENCE = {"stance": "no_position", "cause": "none", "wrong_value": "no"}


def recorded():
    """The real model's finished answers, each with its labels."""
    model = Replay()
    for labels in csv.DictReader((DATA / "recorded-labels.csv").read_text("utf-8").splitlines()):
        repeat = model.for_repeat(int(labels["repeat"]))
        result = run_pattern(labels["pattern"], load(labels["incident"]), repeat)
        yield {**labels, "answer": result.answer}


def written():
    """Longer answers in many styles, which a large model wrote and labelled."""
    for answer in json.loads((DATA / "written-answers.json").read_text("utf-8"))["answers"]:
        yield {**answer, "wrong_value": "yes" if answer["error"] else "no"}


def outcomes(labelled):
    """Whether each of the three verdicts on one answer is right, wrong or silent."""
    found = evaluate(load(labelled["incident"]), labelled["answer"])
    wrong_value = "yes" if found.hard_failures else "no"
    verdicts = {"stance": found.stance, "cause": found.cause, "wrong_value": wrong_value}
    return {
        key: "silent" if said == SILENCE[key] else "right" if said == labelled[key] else "wrong"
        for key, said in verdicts.items()
    }


def report(title, answers):
    judged = [outcomes(answer) for answer in answers]
    mistaken = sum("wrong" in each.values() for each in judged)
    print(f"{title}: {mistaken} of {len(answers)} answers got a wrong verdict")
    for key in SILENCE:
        counts = Counter(each[key] for each in judged)
        print(f"  {key}:", ", ".join(f"{counts[o]} {o}" for o in ("right", "wrong", "silent")))
    print(f"  answers that have a wrong value: {sum(a['wrong_value'] == 'yes' for a in answers)}")


if __name__ == "__main__":
    real = list(recorded())
    report("Real, kept back", [answer for answer in real if answer["repeat"] == "3"])
    report("Real, seen", [answer for answer in real if answer["repeat"] != "3"])
    report("Written, seen", list(written()))
