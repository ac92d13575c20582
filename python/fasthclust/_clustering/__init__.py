"""Builds trees: agglomerative and divisive clustering."""
