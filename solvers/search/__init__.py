"""Searches for heavy sets: a local search, and exact ones by a decision diagram and by SCIP."""
