"""The frozen cases, the trouble that they stage, and their saved results."""
