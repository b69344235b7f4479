"""Find a learner's files in whatever they handed in, and read them."""
