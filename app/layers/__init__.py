"""What is drawn over a frame. Layers paint on any QPainter: canvas, overlay or export."""
