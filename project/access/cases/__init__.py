"""The fixed requests that the full agent is tried on."""
