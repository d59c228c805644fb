"""dqn: its pricer and trainer."""
