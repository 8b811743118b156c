"""The candidate of a release, and the tags of earlier ones."""
