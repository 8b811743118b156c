"""What a change does that its reviewer would want to be told."""
