"""rl, the paper's pricer: its features, network and trainer."""
