"""Duel, the bundled game: a two-lane card battler."""
