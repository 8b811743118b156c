"""Pure functions from the bytes of a file to frozen facts. Snapshots call them, and remember the facts by blob."""
