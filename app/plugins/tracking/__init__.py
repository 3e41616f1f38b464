"""`kibitz tracking`: converting football vendors' files."""
