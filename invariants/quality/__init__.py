"""The quality bar: what checkers demand, and what silences them."""
