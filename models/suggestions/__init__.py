"""What a policy sees and says, what goes on show, and its scorecard. No torch."""
