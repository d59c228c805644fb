"""Instance and solution files."""
