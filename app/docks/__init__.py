"""The window's built-in docks."""
