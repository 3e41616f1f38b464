"""Reading the hand and the gauge, learnt from ordinary labels."""
