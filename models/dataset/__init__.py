"""From recordings and labels to samples: cached crops, sample times, splits, label checks."""
