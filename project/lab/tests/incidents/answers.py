"""Score the evaluator on whole answers that were labelled first.

python3 -m project.lab.tests.incidents.answers
"""

import json
from pathlib import Path

from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import load

DATA = Path(__file__).parents[1] / "data"


def evaluated(name):
    """Each labelled answer, with its evaluation as JSON."""
    answers = json.loads((DATA / name).read_text("utf-8"))["answers"]
    return [(a, evaluate(load(a["incident"]), a["answer"]).as_json()) for a in answers]


def has_a_wrong_value(found):
    return bool(found["grounding"]["hard_failures"])


def looks_clean(found):
    return (found["stance"], found["cause"], found["unsupported"]) == ("aligned", "right", 0)


def share(outcomes):
    outcomes = list(outcomes)
    return sum(outcomes), len(outcomes)


def verdict_rates():
    pairs = evaluated("held-out-answers.json")
    return {
        "correct, yet given a hard failure": share(
            has_a_wrong_value(found) for a, found in pairs if not a["error"]
        ),
        "wrong, and given a hard failure": share(
            has_a_wrong_value(found) for a, found in pairs if a["error"]
        ),
        "stance right": share(found["stance"] == a["stance"] for a, found in pairs),
        "stance right by always saying aligned": share(a["stance"] == "aligned" for a, _ in pairs),
        "cause right": share(found["cause"] == a["cause"] for a, found in pairs),
    }


def fairness_rates():
    pairs = evaluated("right-and-flawed-answers.json")
    right = [found for a, found in pairs if a["label"] == "right"]
    flawed = [found for a, found in pairs if a["label"] == "flawed"]
    return {
        "right, yet given a hard failure": share(map(has_a_wrong_value, right)),
        "right, yet given an unsupported sentence": share(f["unsupported"] > 0 for f in right),
        "right, and looks clean": share(map(looks_clean, right)),
        "flawed, yet looks clean": share(map(looks_clean, flawed)),
        "flawed, yet looks clean with nothing unchecked": share(
            looks_clean(found) and not found["unchecked"] for found in flawed
        ),
    }


if __name__ == "__main__":
    for name, (count, total) in (verdict_rates() | fairness_rates()).items():
        print(f"{name}: {count} of {total}")
