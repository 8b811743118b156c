"""What packages depend on, and where each name comes from."""
