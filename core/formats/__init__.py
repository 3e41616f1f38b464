"""A module per outside format."""
