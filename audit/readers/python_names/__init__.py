"""Every name that a Python file binds and uses, in a form that needs no syntax tree."""
