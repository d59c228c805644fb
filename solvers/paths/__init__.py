"""The kernels that find shortest paths, and that take flows apart into paths."""
