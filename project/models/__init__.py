"""One small protocol for calling a model, and the providers behind it. Start at seam.py."""
