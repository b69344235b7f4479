"""Every schedule of two callers on the real Engine. Read turns, rules, then search."""
