"""`kibitz duel`: the bundled game in a window."""
