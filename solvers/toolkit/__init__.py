"""Helpers for writing a pricer. `suite.solvers` exports them."""
