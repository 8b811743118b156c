"""A package's manifest, files and folders."""
