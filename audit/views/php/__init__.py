"""PHP code as a whole: what a package autoloads, and how its types relate."""
