"""Learning and analysis. No Qt."""
