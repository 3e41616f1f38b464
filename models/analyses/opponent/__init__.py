"""What the opponent will play next, and where."""
