"""Isolated runs, their records, metrics and statistics."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, which keeps the command line quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
