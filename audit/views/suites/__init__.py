"""What a change did to the tests. Only `files` is cheap to import."""
