"""Source code, its tests and its docs."""
