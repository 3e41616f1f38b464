"""The theme, and the widgets that the window, the docks and live all use."""
