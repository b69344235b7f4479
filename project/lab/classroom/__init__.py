"""The instructor's side: a class's submissions, and what their verdicts add up to."""
