"""Tree search over a game's rules, and the networks that guide it."""
