"""q-table: its pricer and trainer."""
