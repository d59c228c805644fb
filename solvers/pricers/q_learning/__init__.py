"""The four Q-learning pricers, with the update, exploration, replay and cheap rules that they share."""
