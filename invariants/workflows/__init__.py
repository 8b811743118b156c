"""CI workflows."""
