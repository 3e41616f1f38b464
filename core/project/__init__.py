"""What a project holds, how it is edited, and how it is stored."""
