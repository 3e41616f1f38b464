"""The plug-in API for panels and their settings."""
