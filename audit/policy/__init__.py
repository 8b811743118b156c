"""The rules of a workspace: where they are read from, whether they are valid, and what they set for a package."""
