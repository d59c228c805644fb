"""Leaderboard pages, charts and tables."""

lazy from .report import write_report
lazy from .solution_view import solution_page
lazy from .terminal import print_leaderboard

__all__ = ["print_leaderboard", "solution_page", "write_report"]
