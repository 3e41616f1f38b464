"""Reading placement logs and card tables."""
