"""The rules that stand in for a model when there is none, and the phrases that they know."""
