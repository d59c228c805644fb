"""ant-q: its pricer and its ants."""
