"""Isolated runs, their records, metrics and statistics."""

lazy from .entrant import SolverUnavailable
lazy from .protocol import Protocol
lazy from .record import Record
lazy from .store import Results

__all__ = ["Protocol", "Record", "Results", "SolverUnavailable"]
