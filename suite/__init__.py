"""linksched: the benchmark for link scheduling in multi-hop wireless networks."""

import lazy_loader

from suite.caches import provide_caches

provide_caches()  # before any kernel is defined, which is when numba looks for its cache

# The names are listed in __init__.pyi and load on first use, which keeps the command line quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
