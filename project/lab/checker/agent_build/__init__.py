"""The judge of the agent that a learner builds in Module 3."""
