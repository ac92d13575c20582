"""Tables and distances from files. The libraries that parse them are loaded on use."""

from fasthclust._files.distances import read_distances
from fasthclust._files.tables import read_table

__all__ = ["read_distances", "read_table"]
