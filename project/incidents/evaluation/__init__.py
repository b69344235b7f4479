"""Five layers, each answering its own question about an answer. Start at layers.py."""
