"""A run's scan of a recording, and its comparison with the labels."""
