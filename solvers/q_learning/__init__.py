"""What the Q-learning pricers share: the update, exploration, replay, cheap rules, and their trainers."""
