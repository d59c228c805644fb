"""Generated networks, and the splits and streams that are made of them."""
