"""linksched: the benchmark for link scheduling in multi-hop wireless networks."""

from suite.caches import provide_caches

lazy from .answer import Answer
lazy from .benchmark import run
lazy from .checking import check
lazy from .conversion import convert
lazy from .export import export_family, export_split
lazy from .publishing import publish
lazy from .reports import write_report
lazy from .reproduction import reproduce
lazy from .scaffold import new_plugin
lazy from .solving import solve, verify_files
lazy from .training.rounds import train

provide_caches()  # before any kernel is defined, which is when numba looks for its cache

__all__ = [
    "Answer",
    "check",
    "convert",
    "export_family",
    "export_split",
    "new_plugin",
    "publish",
    "reproduce",
    "run",
    "solve",
    "train",
    "verify_files",
    "write_report",
]
