"""A module per command. Each imports its workflow when called, so that start-up is quick."""
