"""What a proof of an upper bound holds, and its check, which uses no solver's code."""
