"""Turns a schedule into a TDMA frame of whole slots."""
