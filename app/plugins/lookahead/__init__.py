"""The Lookahead panel, its setting, `kibitz lookahead` and `kibitz selfplay`."""
