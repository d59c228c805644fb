"""What learned pricers share: the Gymnasium environment, features, graph layers, weights and trainers."""
