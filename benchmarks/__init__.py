"""The asv benchmarks (`bench_*.py`), and scripts that measure the figures of docs/performance.md."""

import os

# Before numpy loads: everything here is measured on one thread.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
