"""The stand-in for a tool that the tests of Modules 1 and 2 share."""


class ScriptedCatalogue:
    """Answers each call with the next outcome: raised, called, or returned as it is."""

    version = "museum-fixture-v1"

    def __init__(self, *outcomes):
        self.outcomes = outcomes
        self.calls = 0

    def lookup(self, exhibit_id):
        outcome = self.outcomes[self.calls]
        self.calls += 1
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome() if callable(outcome) else outcome
