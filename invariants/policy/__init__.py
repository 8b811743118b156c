"""The policy itself: changes to it, and its waivers. These cannot be configured."""
