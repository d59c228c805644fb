"""What clique-cg does on a large network, whose bottleneck can be too wide for its usual stages."""
