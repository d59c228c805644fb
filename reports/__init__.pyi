from .report import write_report as write_report
from .solution_view import solution_page as solution_page
from .terminal import print_leaderboard as print_leaderboard
