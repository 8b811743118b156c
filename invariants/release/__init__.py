"""Tags, and what a release needs."""
