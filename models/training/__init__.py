"""Training a policy on samples."""
