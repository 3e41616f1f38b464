"""Reading players' positions from RoboCup logs and football tracking files."""
