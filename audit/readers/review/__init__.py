"""The places in source code that a reviewer should look at when they change."""
