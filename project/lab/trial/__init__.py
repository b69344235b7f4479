"""Module 5's subject. Read services, rules and stages; trial.py puts them together."""
