"""The analyses, a folder each, and what they share. Nothing else in `models` imports them."""
