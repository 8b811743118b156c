"""What the checkers of a package look at, what they let through, and whether their verdict counts."""
