# Checks the workbook at every push. It stays red until every required exercise is done,
# so add --module N to the last line for the modules that have been set.
name: check
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python3 -m pip install pytest  # only for tests that use its fixtures
      - run: python3 -m project check
