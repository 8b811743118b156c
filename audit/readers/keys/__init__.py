"""String keys: the calls that take them and the files that declare them."""
