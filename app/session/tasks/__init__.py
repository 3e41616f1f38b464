"""The workflows that the window starts in the background, and what it does with their results."""
