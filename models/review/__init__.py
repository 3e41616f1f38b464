"""A run over footage: its scan, its scores, and its comparison with the labels."""
