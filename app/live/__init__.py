"""Suggestions over the running game."""
