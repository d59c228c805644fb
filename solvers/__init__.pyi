from .base import Pricer as Pricer
from .base import Proposal as Proposal
from .base import Report as Report
from .base import Solver as Solver
from .base import State as State
from .engine import Engine as Engine
from .engine import iterate as iterate
