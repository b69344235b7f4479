"""Every schedule of two callers on an engine. Read turns, rules, then search."""
