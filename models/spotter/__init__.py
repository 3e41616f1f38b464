"""Spotting a move after it has happened. Arrays in, dataclasses out."""
