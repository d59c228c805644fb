"""Helpers for writing a solver. `suite.solvers` exports those for pricers."""
