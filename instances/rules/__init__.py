"""The rules of the model: what a link carries, and which links cannot transmit together."""
