"""Exact hierarchical clustering: the tree that SciPy or R would give, many times faster."""
