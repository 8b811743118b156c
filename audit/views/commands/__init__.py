"""What a repository's scripts, targets, sessions and CI jobs run."""
