"""Whole jobs on a project: what the window, the commands and notebooks call."""
