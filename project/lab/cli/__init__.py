"""The `quay` command: one small file a command, for parsing and printing only."""
