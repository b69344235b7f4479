"""Evidence packs: run a matrix of cells, freeze it, and say what it does and does not show."""
