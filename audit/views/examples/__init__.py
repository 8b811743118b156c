"""Example files and README code: the names that they lack, and how to run them."""
