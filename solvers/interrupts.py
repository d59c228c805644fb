"""Ctrl-C while compiled kernels run."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def clean_interrupts() -> Iterator[None]:
    """Within it, Ctrl-C is always a KeyboardInterrupt.

    A signal that arrives during a kernel is handled while numba returns its arrays, and comes out as the
    cause of a SystemError.
    """
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise
