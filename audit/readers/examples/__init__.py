"""Example code: where it stands in a document, and the names that it uses."""
