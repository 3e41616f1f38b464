"""Theme and pictures."""
