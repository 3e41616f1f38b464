"""Cutting a series into phases."""
