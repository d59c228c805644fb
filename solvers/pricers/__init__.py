"""The built-in pricers, one to a file."""
