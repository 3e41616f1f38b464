"""The two-head network that suggests the next move. Arrays in, dataclasses out."""
