"""The machinery: the checker, the judges and the command line. A learner never has to open it."""


def load_tests(loader: object, tests: object, pattern: object) -> object:
    """`discover -s project` stops here, and runs the lessons' tests alone. Name this folder."""
    return tests
