"""What mutation reports say about a package."""
