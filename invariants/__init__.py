"""The catalogue: one folder per family, and in it one file per invariant, named like the function that it declares."""
