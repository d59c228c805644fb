"""The column generation loop that every pricer shares, and its master LP."""
