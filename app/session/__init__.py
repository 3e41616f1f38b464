"""What the window is working on: the state that its widgets show and act on. No widgets."""
