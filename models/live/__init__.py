"""Watching the screen: advising, recording, and labelling by playing."""
