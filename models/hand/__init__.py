"""The hand and the gauge: reading them in a frame, following them in time, and learning both."""
