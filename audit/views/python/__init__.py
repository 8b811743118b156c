"""Python modules, and the names in them."""
