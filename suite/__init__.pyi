from .answer import Answer as Answer
from .conversion import convert as convert
from .export import export_family as export_family
from .export import export_split as export_split
from .reports import publish as publish
from .reports import write_report as write_report
from .solving import solve as solve
from .solving import verify_files as verify_files
