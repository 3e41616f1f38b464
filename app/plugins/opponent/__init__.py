"""The Opponent panel, its setting, and `kibitz opponent`."""
