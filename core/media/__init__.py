"""Exact frames from video, and the state that the policy sees."""
