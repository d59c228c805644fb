"""Finds, loads, identifies and checks solvers, whether they are built in or a user's."""
