"""The timeline under the canvas, and the buttons that play the video."""
