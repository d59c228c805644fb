"""What learned pricers share: the Gymnasium environment, features, graph layers, weights and trainers."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, which keeps torch out until it is needed.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
