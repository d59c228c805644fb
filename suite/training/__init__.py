"""`suite train`: the rounds of a training, its instances, its checkpoint and its learning curve."""
