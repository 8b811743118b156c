"""A package's changelog, and how it compares with its tags and its source."""
