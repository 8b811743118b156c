"""Finds the repositories of a workspace, their packages, and the commits that those are compared with."""
