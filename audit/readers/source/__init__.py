"""What source files declare, one reader for each language."""
