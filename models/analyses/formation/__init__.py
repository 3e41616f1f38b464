"""Density-peaks clustering, and naming formations with it."""
