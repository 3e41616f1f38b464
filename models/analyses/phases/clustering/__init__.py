"""TICC and the simpler methods beside it. Arrays in, a phase for each row out."""
