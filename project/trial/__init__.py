"""Module 5's judge. Read schedules, stages and rules; then play, which puts them together."""
