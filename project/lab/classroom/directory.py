"""Whom does a sheet mean? It may be older than the roster, and a spreadsheet has been at it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from project.lab.classroom.names import sheet_key
from project.lab.classroom.roster import is_one_name
from project.lab.classroom.stored import Entry
from project.lab.classroom.submissions import Learner

ROUNDED = re.compile(r"\d([.,]\d+)?e\+?\d+")  # what Excel leaves of a long number


class Directory:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._learners = [entry.learner for entry in entries]
        self._labels: dict[str, set[int]] = defaultdict(set)
        self._names: dict[str, set[int]] = defaultdict(set)  # which namesakes share
        self._ids: dict[str, set[int]] = defaultdict(set)
        for index, entry in enumerate(entries):
            learner = entry.learner
            self._names[sheet_key(learner.name)].add(index)
            for label, id_ in entry.known_as:
                self._labels[sheet_key(label)].add(index)
                if id_:
                    self._ids[sheet_key(id_)].add(index)

    def find(self, name: str, id_: str = "") -> Learner | None:
        """The one learner whom neither the name nor the ID speaks against."""
        name, id_ = sheet_key(name), sheet_key(id_)
        labelled, named, numbered = self._labels[name], self._names[name], self._ids[id_]
        if not numbered:
            says_nothing = not id_ or ROUNDED.fullmatch(id_)
            found = {i for i in labelled or named if says_nothing or not self._learners[i].id}
        elif labelled or named:
            found = (labelled & numbered) or (named & numbered)
        else:
            found = {index for index in numbered if _may_mean(name, self._learners[index])}
        return self._learners[min(found)] if len(found) == 1 else None


def _may_mean(name: str, learner: Learner) -> bool:
    """Saving in another encoding garbles any name that is not ASCII."""
    without_id = re.sub(r" \(.*\)$", "", name)
    return not name or not learner.name.isascii() or is_one_name(without_id, learner.name)
