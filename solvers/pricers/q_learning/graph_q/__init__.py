"""graph-q: its pricer and trainer."""
