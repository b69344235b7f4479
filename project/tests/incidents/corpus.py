"""Score `claim_strength` on a CSV of sentences that people labelled. The data is not in the lab.

python3 -m project.tests.incidents.corpus FILE
"""

import csv
import sys
from collections import Counter

from project.support.claim_strength import claim_strength

LABELS = {"0": "none", "1": "causal", "2": "hedged", "3": "correlational"}


def f1_scores(pairs):
    """F1 by label, from (true, predicted) pairs."""
    counts = Counter(pairs)
    scores = {}
    for label in LABELS.values():
        either = sum(count * pair.count(label) for pair, count in counts.items())
        scores[label] = 2 * counts[label, label] / either if either else 0.0
    return scores


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    scores = f1_scores((LABELS[row["label"]], claim_strength(row["sentence"])) for row in rows)
    for label, score in scores.items():
        print(f"{label:14} {score:.3f}")
    print(f"macro-F1 {sum(scores.values()) / len(scores):.3f} on {len(rows)} sentences")
