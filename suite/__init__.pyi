from .export import export_family as export_family
from .export import export_split as export_split
