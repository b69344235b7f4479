"""Plumbing, and whatever is kept only for earlier releases. No lesson depends on reading it."""
