from .entrant import SolverUnavailable as SolverUnavailable
from .protocol import Protocol as Protocol
from .record import Record as Record
from .store import Results as Results
