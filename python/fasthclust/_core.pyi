instruction_set: str
instruction_sets: list[str]
has_openmp: bool

class BadPair(ValueError):
    """Its args are the two observations and their unusable dissimilarity."""

def default_threads() -> int: ...
def require_memory(bytes: float) -> None: ...

# Distances

# Clustering

# Trees

# Judging
