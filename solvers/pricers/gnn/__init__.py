"""gnn: its pricer, features, network and trainer."""
