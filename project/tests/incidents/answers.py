"""Score the evaluator on whole answers that were labelled first.

python3 -m project.tests.incidents.answers [FILE.json]
"""

import json
import sys
from pathlib import Path

from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import load

HELD_OUT = Path(__file__).parents[1] / "data/held-out-answers.json"


def rates(path=HELD_OUT):
    """Each measure as (how many, out of)."""
    answers = json.loads(Path(path).read_text("utf-8"))["answers"]
    pairs = [(a, evaluate(load(a["incident"]), a["answer"])) for a in answers]
    outcomes = {
        "correct, yet given a hard failure": [
            bool(found.hard_failures) for a, found in pairs if not a["error"]
        ],
        "wrong, and given a hard failure": [
            bool(found.hard_failures) for a, found in pairs if a["error"]
        ],
        "stance right": [found.stance == a["stance"] for a, found in pairs],
        "stance right by always saying aligned": [a["stance"] == "aligned" for a in answers],
        "cause right": [found.cause == a["cause"] for a, found in pairs],
    }
    return {name: (sum(each), len(each)) for name, each in outcomes.items()}


if __name__ == "__main__":
    for name, (count, total) in rates(*sys.argv[1:]).items():
        print(f"{name}: {count} of {total}")
