"""Projects, video and the bundled game. No Qt, no torch."""
