"""The reports of mutation tools."""
