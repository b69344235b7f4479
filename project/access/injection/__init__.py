"""Prompt injection: a model that obeys planted text, and the guards that hold all the same."""
