"""What was added since the base, and who should look at it."""
