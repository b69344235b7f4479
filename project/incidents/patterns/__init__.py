"""Six architectures, one file each. Every one is a function from a Run to an answer."""
