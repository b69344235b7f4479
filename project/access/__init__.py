"""Module 3, "Bound the agent loop and its tools". Start at contracts.py."""
